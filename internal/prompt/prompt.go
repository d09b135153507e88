// Package prompt lays out every request that mugen makes: a turn, an agent's
// work, a goal check and a summary.
//
// Each opens with a view. What will be the same next time comes before the
// cache mark, and whatever changes comes after it. All stored text in a request
// has passed through package escape.
package prompt

import (
	_ "embed"
	"fmt"
	"strings"

	"mugen/internal/chat/escape"
	"mugen/internal/model"
)

var (
	//go:embed turn.md
	turnPrompt string
	//go:embed agent.md
	agentPrompt string
	//go:embed memory.md
	memoryPrompt string
	//go:embed conduct.md
	conductPrompt string
	//go:embed goal.md
	goalPrompt string
	//go:embed summary.md
	summaryPrompt string
)

// System returns the system prompt of a role. Only those who act get the
// user's rules.
func System(role model.Role, rules string) string {
	if rules != "" {
		rules = "\n# The user's rules\n\n" + rules
	}
	switch role {
	case model.Turn:
		return turnPrompt + "\n" + memoryPrompt + "\n" + conductPrompt + rules
	case model.Agent:
		return agentPrompt + "\n" + memoryPrompt + rules
	case model.GoalCheck:
		return goalPrompt
	default:
		return summaryPrompt
	}
}

// section wraps a body, which is escaped already, in a tag under a sentence that
// says what it is. An empty body gives nothing.
func section(about string, tag escape.Tag, body string) string {
	if body == "" {
		return ""
	}
	return fmt.Sprintf("%s\n<%s>\n%s\n</%[2]s>\n\n", about, tag, strings.TrimSuffix(body, "\n"))
}

// disowned returns a text that is not the user's, fully escaped.
func disowned(text string) string { return escape.Frame(escape.Disown(text)) }

func text(s string) model.Block { return model.Block{Text: s} }
