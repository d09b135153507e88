// Package command carries out what the user types, the same for every front
// end: a message, a slash command or a "!command".
package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/tool"
)

// A Runner carries out input. It is safe for concurrent use.
type Runner struct {
	Hub              proto.Conn
	Store            *store.Store
	Index            *search.Index
	Devices, Servers func() []tool.Link
	Compactor        chat.Pick
	RulesPath        string
	WorkDir          string
	StartDir         string

	mu       sync.Mutex
	attached []string
}

// An Outcome is what is left for the front end to do.
type Outcome struct {
	Ticket      proto.Ticket // of the command that went to the hub, if one did
	Text        string       // to show; columns are two or more spaces apart
	Hits        []search.Hit
	Copy        string // for the clipboard
	ToggleMouse bool
	Quit        bool
}

// habits answers the commands that people bring from other agents.
var habits = map[string]string{
	"exit":    "/quit leaves",
	"cost":    "see /usage",
	"login":   "run mugen login in another window",
	"clear":   "the chat never fills up, so just go on",
	"compact": "the chat never fills up, so just go on",
	"resume":  "all that was said is in this one chat, and /find searches it",
}

// Run carries out one input. After an error nothing has happened, and the front
// end should keep the text.
func (r *Runner) Run(ctx context.Context, line string) (Outcome, error) {
	return r.RunPiped(ctx, line, "")
}

// RunPiped is Run for a line that comes with piped data. The line alone decides
// what is done, and only a message or a goal can take data along.
func (r *Runner) RunPiped(ctx context.Context, line, piped string) (Outcome, error) {
	if bare := strings.TrimRightFunc(line, unicode.IsSpace); bare == "/" || bare == "/?" {
		line = "/help commands"
	}
	name, arg, isSlash := split(line)
	command, isShell := strings.CutPrefix(line, "!")
	hasData := strings.TrimSpace(piped) != ""
	switch {
	case !isSlash && !isShell:
		return r.send(line, piped)
	case hasData && name == "goal" && arg != "" && !dropsGoal(arg):
		return r.do(proto.SetGoal{Text: arg, Piped: piped}, "")
	case hasData:
		return Outcome{}, errors.New("piped input can only go with a message or a goal, so nothing was done: leave it out, or add </dev/null")
	case isShell:
		return r.do(proto.RunShell{Command: command}, "")
	}
	return r.runSlash(ctx, name, arg)
}

func (r *Runner) runSlash(ctx context.Context, name, arg string) (Outcome, error) {
	slash, known := lookUp(name)
	switch {
	case !known && habits[name] != "":
		return Outcome{}, fmt.Errorf("there is no command /%s: %s", name, habits[name])
	case !known:
		return Outcome{}, fmt.Errorf("there is no command /%s: see /help, or put a space in front to send this as a message", name)
	case arg != "" && slash.Args == "":
		return Outcome{}, fmt.Errorf("/%s takes nothing after it", name)
	case arg == "" && slash.Args != "" && !strings.HasPrefix(slash.Args, "["):
		return Outcome{}, fmt.Errorf("type %s", slash.Usage())
	}
	return slash.run(r, ctx, arg)
}

// Slow reports whether running line may take long enough to be felt.
func Slow(line string) bool {
	name, _, _ := split(line)
	slash, _ := lookUp(name)
	return slash.slow
}

// split takes a slash command apart. A line that opens with a path is none.
func split(line string) (name, arg string, ok bool) {
	rest, ok := strings.CutPrefix(line, "/")
	end := strings.IndexFunc(rest, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
	if end < 0 {
		end = len(rest)
	}
	name, arg = rest[:end], rest[end:]
	if !ok || name == "" || arg != "" && strings.TrimLeftFunc(arg, unicode.IsSpace) == arg {
		return "", "", false
	}
	return strings.ToLower(name), strings.TrimSpace(arg), true
}

func lookUp(name string) (Slash, bool) {
	for _, slash := range Table() {
		if slash.Name == name {
			return slash, true
		}
	}
	return Slash{}, false
}

// do gives the hub a command, and has the front end show a text if that works.
func (r *Runner) do(command proto.Command, done string) (Outcome, error) {
	receipt, err := r.Hub.Do(command)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Ticket: receipt.Ticket, Text: done}, nil
}

func (r *Runner) send(text, piped string) (Outcome, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	outcome, err := r.do(proto.Send{Text: text, Images: r.attached, Piped: piped}, "")
	if err == nil {
		r.attached = nil
	}
	return outcome, err
}

// Attached returns the images that will go with the next message.
func (r *Runner) Attached() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attached)
}

// TakeBack withdraws the newest waiting message. It returns the text, and
// attaches the images again.
func (r *Runner) TakeBack() (text string, err error) {
	receipt, err := r.Hub.Do(proto.TakeBack{})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attached = slices.Concat(receipt.TakenBack.Images, r.attached)
	return receipt.TakenBack.Text, err
}

// A Completion is a way to go on with a line.
type Completion struct {
	Text string // replaces the whole line
	Help string
}

// Complete returns the commands, or a command's arguments, that line could become.
func (r *Runner) Complete(line string) (completions []Completion) {
	rest, ok := strings.CutPrefix(line, "/")
	if !ok {
		return nil
	}
	name, arg, hasArg := strings.Cut(rest, " ")
	for _, slash := range Table() {
		switch {
		case !hasArg && hasPrefixFold(slash.Name, name):
			completions = append(completions, Completion{"/" + slash.Name, slash.Help})
		case hasArg && strings.EqualFold(slash.Name, name) && slash.choices != nil:
			for _, choice := range slash.choices(r) {
				if hasPrefixFold(choice, arg) {
					completions = append(completions, Completion{Text: "/" + slash.Name + " " + choice})
				}
			}
		}
	}
	return completions
}

func hasPrefixFold(s, prefix string) bool {
	return len(prefix) <= len(s) && strings.EqualFold(s[:len(prefix)], prefix)
}
