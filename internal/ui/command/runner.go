// Package command carries out what the user types, the same for every front
// end: a message, a slash command or a "!command".
package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mugen/internal/chat"
	"mugen/internal/hub"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/tool"
)

// A Runner carries out input. It is safe for concurrent use.
type Runner struct {
	Hub              *hub.Hub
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
	Text        string // to show; columns are two or more spaces apart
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
	if command, ok := strings.CutPrefix(line, "!"); ok {
		return Outcome{}, r.Hub.Do(hub.RunShell{Command: command})
	}
	if bare := strings.TrimRightFunc(line, unicode.IsSpace); bare == "/" || bare == "/?" {
		return r.help(ctx, "commands")
	}
	name, arg, ok := split(line)
	if !ok {
		return Outcome{}, r.send(line)
	}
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

func (r *Runner) send(text string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.Hub.Do(hub.Send{Text: text, Images: r.attached})
	if err == nil {
		r.attached = nil
	}
	return err
}

// Attached returns the images that will go with the next message.
func (r *Runner) Attached() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attached)
}

// TakeBack attaches again the images of a message that was taken back.
func (r *Runner) TakeBack(m hub.Send) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attached = slices.Concat(m.Images, r.attached)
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
