package importer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// codexFrames are what Codex writes in the user's name.
var codexFrames = newFrames(
	elements(
		"environment_context", "INSTRUCTIONS", "user_instructions", "turn_aborted", "skill", "subagent_notification",
		"user_shell_command", "user_action", "recommended_plugins", "codex_internal_context", "goal_context",
		"hook_prompt", "codex_delegation", "agent_message_board_notification",
	),
	`# AGENTS\.md instructions(?: for [^\n]*)?(?:\r?\n.*|$)`,
	`Warning: apply_patch was requested via .*`,
	`Warning: The maximum number of unified exec processes you can keep open is.*`,
	`Warning: Your account was flagged for potentially high-risk cyber activity.*`,
	`Another language model started to solve this problem and produced a summary of its thinking process\..*`,
)

// codexWrappers are what Codex's front ends put around the user's words. Codex
// records them as the user's, so they go whatever the record says.
var codexWrappers = newFrames(
	`# (?:Context from my IDE setup|Files mentioned by the user|In app browser):.*\n## My request(?: for Codex)?:[^\S\n]*`,
	`<image(?: name=[^>]*)?>$`,
	`</image>$`,
)

// anyElement matches a text that is all tags on the outside, as most of Codex's own are.
var anyElement = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^<[a-zA-Z][^>]*>.*</[^>]+>$`) })

// A codexBlock is a part of a message that has the user's role.
type codexBlock struct {
	text   string
	author author
}

// codexBlocks returns the blocks of a message. Newer versions record the kind of each.
func codexBlocks(item fields) []codexBlock {
	kinds := item[codexMetadata].Get("content_item_kinds").Array()
	content := item["content"].Array()
	blocks := make([]codexBlock, len(content))
	for i, block := range content {
		blocks[i].text = strings.TrimSpace(textOf(block))
		if len(kinds) != len(content) {
			continue
		}
		switch kinds[i].Str {
		case "user.text", "user.image", "user.audio":
			blocks[i].author = byUser
		case "", "unknown":
		default:
			blocks[i].author = byHarness
		}
	}
	return blocks
}

// A codexWitness holds what Codex's events say that the user sent. It is a
// second record of who wrote a block, which only some versions keep.
type codexWitness struct {
	present bool     // this rollout has such events
	texts   []string // since the assistant last spoke
}

// read takes the payload of an event.
func (w *codexWitness) read(event fields) {
	switch kind := event["type"].Str; {
	case kind == "user_message" && slices.Contains([]string{"", "plain"}, event["kind"].Str):
		w.texts = append(w.texts, event["message"].Str)
	case kind == "item_completed" && event["item"].Get("type").Str == "UserMessage":
		w.texts = append(w.texts, textOf(event["item"].Get("content")))
	default:
		return
	}
	w.present = true
}

// author returns who wrote a block. The events miss some of the user's
// messages, so their silence counts only against a text that is all tags.
func (w *codexWitness) author(block codexBlock) author {
	switch {
	case block.author != unrecorded:
		return block.author
	case slices.ContainsFunc(w.texts, func(sent string) bool { return strings.Contains(sent, block.text) }):
		return byUser
	case w.present && anyElement().MatchString(block.text):
		return byHarness
	}
	return unrecorded
}

// codexCommand returns the command that the user typed, if text is what Codex writes for one.
func codexCommand(text string) (line string, ok bool) {
	if strings.HasPrefix(text, "<user_shell_command>\n<command>\n") {
		return "!" + strings.TrimSpace(inside(text, "command")), true
	}
	if goal, ok := strings.CutPrefix(text, "<codex_internal_context source=\"user_goal\">\nUser set the goal: "); ok {
		return "/goal " + gjson.Parse(goal).Str, true
	}
	return "", false
}

// initPrompt opens the text that /init sends as the user's.
const initPrompt = "Generate a file named AGENTS.md that serves as a contributor guide for this repository.\n"

// codexWords returns what the user wrote of a block.
func codexWords(text string, recorded author) string {
	if strings.HasPrefix(text, initPrompt) {
		return "/init"
	}
	return usersWords(usersWords(text, recorded, codexFrames), unrecorded, codexWrappers)
}

// codexAskTool puts questions to the user.
const codexAskTool = "request_user_input"

// codexAnswers spells the user's answers, given the arguments and the output of a call to codexAskTool.
func codexAnswers(arguments, output string) string {
	var texts []string
	answers := gjson.Get(output, "answers").Map()
	for _, question := range gjson.Get(arguments, "questions").Array() {
		chosen := textsOf(answers[question.Get("id").Str].Get("answers"))
		for i := range chosen {
			chosen[i] = strings.TrimPrefix(chosen[i], "user_note: ")
		}
		texts = append(texts, answerText(question.Get("question").Str, chosen...))
	}
	return paragraphs(texts)
}
