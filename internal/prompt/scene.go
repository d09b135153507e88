package prompt

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat/escape"
)

// A Scene is the state of the world as a conversation opens.
type Scene struct {
	Now          time.Time
	StartDir     string
	Instructions []string // the project's AGENTS.md and the like
	Devices      []string // host names, this computer's first
	Agents       []string
	Goal         string
	Plan         bool
}

func (s Scene) String() string {
	var b strings.Builder
	b.WriteString("Devices open now:\n")
	for _, device := range s.Devices {
		fmt.Fprintf(&b, "- %s\n", escape.Line(device))
	}
	fmt.Fprintf(&b, "\nAgents at work now: %s.\n\n", cmp.Or(strings.Join(s.Agents, ", "), "none"))
	fmt.Fprintf(&b, "It is %s. mugen was started in %q.\n", s.Now.Format("Monday 2006-01-02 15:04 MST"), s.StartDir)
	for _, path := range s.Instructions {
		fmt.Fprintf(&b, "Before you work there, read the project's instructions: %q.\n", path)
	}
	if s.Goal != "" {
		fmt.Fprintf(&b, "The user's standing goal: %s\n", escape.Line(s.Goal))
	}
	if s.Plan {
		b.WriteString("Plan mode is on: only read and propose. Tools that change anything, and spawn, will be refused until the user types /auto.\n")
	}
	return escape.Frame(b.String()) + "\n"
}
