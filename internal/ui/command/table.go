package command

import (
	"context"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
)

// A Slash is a slash command.
type Slash struct {
	Name string
	Args string // "TEXT" if required, "[TEXT]" if optional
	Help string

	run     func(r *Runner, ctx context.Context, arg string) (Outcome, error)
	choices func(r *Runner) []string // for the argument
	slow    bool
}

// Usage returns the command as it is typed.
func (s Slash) Usage() string {
	if s.Args == "" {
		return "/" + s.Name
	}
	return "/" + s.Name + " " + s.Args
}

// Table returns every slash command. It feeds dispatch, completion, /help and
// the test of the manual.
func Table() []Slash {
	return []Slash{
		{Name: "help", Args: "[TOPIC]", Help: "Show the commands and keys", run: (*Runner).help, choices: helpTopics},
		{Name: "status", Help: "Show the account, the chat and the models", run: (*Runner).status},
		{Name: "usage", Help: "Show tokens and dollars by day", run: (*Runner).usage, slow: true},
		{Name: "model", Args: "[MODEL]", Help: "Switch model, by label or id", run: (*Runner).model, choices: models},
		{Name: "effort", Args: "[LEVEL]", Help: "Set how hard the model thinks", run: (*Runner).effort, choices: efforts},
		{Name: "plan", Help: "Only read and propose", run: do(proto.SetPlan{On: true}, "Plan mode: mugen only reads and proposes.")},
		{Name: "auto", Help: "Act without asking (the default)", run: do(proto.SetPlan{}, "Auto mode: mugen acts.")},
		{Name: "goal", Args: "[TEXT]", Help: "Work until a check finds the goal met", run: (*Runner).goal},
		{Name: "halt", Help: "Drop the goal", run: do(proto.Halt{}, "")},
		{Name: "now", Help: "Send the waiting messages now", run: do(proto.SendNow{}, "")},
		{Name: "stop", Args: "[AGENT]", Help: "Stop the turn and the agents, or one agent", run: (*Runner).stop, choices: agents},
		{Name: "find", Args: "WORDS", Help: "Search all that was ever said", run: (*Runner).find, slow: true},
		{Name: "remember", Args: "TEXT", Help: "Add a line to your rules", run: (*Runner).remember},
		{Name: "image", Args: "[PATH]", Help: "Attach an image, or the clipboard's; none detaches", run: (*Runner).image, slow: true},
		{Name: "copy", Help: "Copy the last reply", run: (*Runner).copyReply},
		{Name: "mouse", Help: "Hand the mouse to the terminal, or take it back", run: just(Outcome{ToggleMouse: true})},
		{Name: "tree", Help: "Write the tree as a page to browse", run: (*Runner).tree, slow: true},
		{Name: "export", Help: "Write the memory to ./mugen-memory.json", run: (*Runner).export, slow: true},
		{Name: "quit", Help: "Leave; what runs carries on at the next start", run: just(Outcome{Quit: true})},
	}
}

// do returns a command that only tells the hub something.
func do(command proto.Command, done string) func(*Runner, context.Context, string) (Outcome, error) {
	return func(r *Runner, _ context.Context, _ string) (Outcome, error) { return r.do(command, done) }
}

func just(outcome Outcome) func(*Runner, context.Context, string) (Outcome, error) {
	return func(*Runner, context.Context, string) (Outcome, error) { return outcome, nil }
}

func models(*Runner) []string { return chat.ModelLabels() }

func efforts(*Runner) (names []string) {
	for _, effort := range chat.Efforts {
		names = append(names, string(effort))
	}
	return names
}

func agents(r *Runner) (names []string) {
	for _, a := range r.Hub.Status().Agents {
		names = append(names, a.Agent)
	}
	return names
}
