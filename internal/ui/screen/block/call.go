package block

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/sys/home"
	"mugen/internal/sys/safetext"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A Call is a tool call, or a "!command" of the user's, and what came of it.
type Call struct {
	Call    chat.Message
	Agent   string        // who made it, if it is shown outside of their own log
	Result  *chat.Message // nil if there is none
	Took    time.Duration // 0 if unknown
	Outcome chat.Outcome  // zero if the display file does not have it
	Running bool
	Output  string // the end of what it has printed while it runs
}

// Block returns the call's block. Folded, an agent's is only its header.
func (c Call) Block() *Block {
	h := header{agent: c.Agent, byUser: c.Call.Kind == chat.User}
	if h.byUser {
		h.tool, h.asked = "shell", c.Call.Text
	} else {
		var input string
		h.tool, input = c.Call.Call()
		h.device, h.asked = gjson.Get(input, "device").Str, Asked(c.Call)
	}
	h.asked = strings.TrimSpace(chat.Clip(h.asked, chat.PageChars))

	var body body
	if c.Result != nil {
		h.status, body = c.result(h.tool)
	} else if c.Running {
		h.status, body = status{running: true}, c.output(lastLines(c.Output, liveLines))
	}
	return &Block{head: h.rows, body: body, frame: outputFrame, terse: c.Agent != ""}
}

// liveLines is how much of a running command's output shows.
const liveLines = 12

func lastLines(s string, n int) string {
	lines := strings.Split(strings.TrimSuffix(s, "\n"), "\n")
	return strings.Join(lines[max(len(lines)-n, 0):], "\n")
}

func outputFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	bar := styled.Text("  │ ", t.Rule)
	return bar, bar, t.Plain
}

var quiet = flow.ByLine(func(s string, look flow.Look) []styled.Line { return styled.Text(s, look.Dim).Wrap(look.Width) })

// output returns text as a body, or nil if it says nothing. What the model
// asked for is quieter than what the user did.
func (c Call) output(text string) body {
	text = strings.TrimRight(safetext.Output(text), " \t\n")
	switch {
	case text == "":
		return nil
	case c.Call.Kind == chat.User:
		return flow.New(text, plain)
	}
	return flow.New(text, quiet)
}

// Asked returns what a tool call asks for, in the words that matter to a
// person: a shell's command, a file's path. It may have many lines.
func Asked(call chat.Message) string {
	tool, text := call.Call()
	input := gjson.Parse(text)
	var asked string
	switch tool {
	case "shell":
		asked = input.Get("command").Str
	case "read", "write":
		asked = home.Shorten(input.Get("path").Str)
	case "edit":
		asked = editedPaths(input)
	case "zoom":
		asked = input.Get("id").String()
		if input.Get("n").Int() > 1 {
			asked += "+" + input.Get("n").String()
		}
	case "tell":
		asked = input.Get("name").Str + ": " + input.Get("message").Str
	case "spawn":
		for _, task := range list(input.Get("tasks")) {
			asked += "• " + task.Str + "\n"
		}
	}
	if asked != "" {
		return asked
	}
	if !input.IsObject() {
		return text
	}
	return arguments(input)
}

// arguments lists an input's fields, or gives the value of its only one.
func arguments(input gjson.Result) string {
	var fields, values []string
	for name, value := range input.ForEach {
		fields, values = append(fields, name.Str+": "+value.String()), append(values, value.String())
	}
	if len(values) == 1 {
		return values[0]
	}
	return strings.Join(fields, " · ")
}

func editedPaths(input gjson.Result) string {
	var paths []string
	for _, edit := range append(list(input.Get("edits")), input) {
		if path := home.Shorten(edit.Get("path").Str); path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return strings.Join(paths, ", ")
}

// list returns the items of an argument that tools take for a list: also one
// item alone, or either of these in quotes.
func list(argument gjson.Result) []gjson.Result {
	if gjson.Valid(argument.Str) {
		argument = gjson.Parse(argument.Str)
	}
	return argument.Array()
}
