// Package prompt lays out every request that mugen makes: a turn, an agent's
// work, a goal check and a summary.
//
// Each opens with a view. What will be the same next time comes before the
// cache mark, and whatever changes comes after it.
package prompt

import (
	_ "embed"
	"strings"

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

// sections are the tags that give a request its structure.
var sections = []string{"chat", "exchange", "recall", "latest", "task", "log", "call", "input"}

// inert keeps stored text from closing the section that it stands in.
func inert(text string) string {
	if !strings.Contains(text, "</") {
		return text
	}
	parts := strings.Split(text, "</")
	for i, part := range parts[1:] {
		for _, tag := range sections {
			if len(part) > len(tag) && part[len(tag)] == '>' && strings.EqualFold(part[:len(tag)], tag) {
				parts[i+1] = `\` + part
			}
		}
	}
	return strings.Join(parts, "</")
}

// section wraps body in a tag, under a sentence that says what it is.
// An empty body gives nothing.
func section(about, tag, body string) string {
	if body == "" {
		return ""
	}
	return about + "\n<" + tag + ">\n" + inert(strings.TrimSuffix(body, "\n")) + "\n</" + tag + ">\n\n"
}

func text(s string) model.Block { return model.Block{Text: s} }
