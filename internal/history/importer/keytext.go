package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// A message's key is made from its id and its key text, which this file spells.
// Logs hold those keys, so nothing here may change what it returns: the message
// would come in a second time. The text that is logged is spelled elsewhere,
// and is free to change.

// claudeKeyText returns the key text of a prompt to Claude Code, given the texts of its blocks.
func claudeKeyText(texts []string) string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = withoutInjections(texts[i])
	}
	text := paragraphs(texts)
	switch {
	case strings.HasPrefix(text, "<command-"):
		return "/" + strings.TrimPrefix(inside(text, "command-name"), "/") + " " + inside(text, "command-args")
	case strings.HasPrefix(text, "<bash-input>"):
		return "!" + inside(text, "bash-input")
	}
	return text
}

var injectedTags = []string{
	"system-reminder", "task-notification", "local-command-stdout", "local-command-stderr", "local-command-caveat",
	"bash-stdout", "bash-stderr", "user-prompt-submit-hook", "ide_opened_file", "ide_selection", "ide_diagnostics",
}

// withoutInjections takes the elements with injectedTags out of a text, wherever they stand.
func withoutInjections(text string) string {
	if strings.HasPrefix(text, "[Request interrupted by user") {
		_, text, _ = strings.Cut(text, "]")
	}
	if !strings.Contains(text, "</") {
		return strings.TrimSpace(text)
	}
	for _, tag := range injectedTags {
		var kept []string
		for {
			before, rest, opened := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed {
				break
			}
			kept, text = append(kept, before), after
		}
		text = strings.Join(append(kept, text), "")
	}
	return strings.TrimSpace(text)
}

// inside returns what the first element of a tag holds.
func inside(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}

// chatGPTMark matches a citation, or any other mark in a reply.
var chatGPTMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`【[^【】]*†[^【】]*】|\x{E200}[^\x{E201}]*\x{E201}`)
})

// chatGPTKeyText returns the key text of a reply by ChatGPT.
func chatGPTKeyText(text string) string {
	return replaceMarks(text, func(string) string { return "" })
}

func replaceMarks(text string, replace func(mark string) string) string {
	if !strings.Contains(text, "†") && !strings.Contains(text, "\uE200") {
		return text
	}
	return chatGPTMark().ReplaceAllStringFunc(text, replace)
}

var codexUnkeyedOpenings = []string{
	"<environment_context>", "# AGENTS.md", "<INSTRUCTIONS>", "<user_instructions>", "<turn_aborted>", "<skill>",
	"<subagent_notification>", "<user_shell_command>", "<user_action>", "<image>", "<image name=", "</image>",
}

// codexKeyText returns the key text of a prompt to Codex, given the texts of its blocks.
func codexKeyText(texts []string) string {
	return paragraphs(slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		text = strings.TrimSpace(text)
		return slices.ContainsFunc(codexUnkeyedOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) })
	}))
}

// codexIDs makes the ids of a rollout's messages. They mostly have none, and a
// fork copies them with new times. So each is known by a hash of its turn's id,
// or else the first session's, and of all key texts since.
type codexIDs struct {
	family, turn string
	chain        key
	sideChain    key // of the messages without a key text, since chain last grew
}

// uniqueIDBytes tells a turn id that is a UUID from one that merely counts.
const uniqueIDBytes = 16

func (ids *codexIDs) enterSession(meta fields) {
	if ids.chain == 0 {
		ids.family = cmp.Or(meta["forked_from_id"].Str, meta["id"].Str)
	}
}

func (ids *codexIDs) enterTurn(turn string) {
	if len(turn) >= uniqueIDBytes && turn != ids.turn {
		ids.turn, ids.chain, ids.sideChain = turn, keyOf(turn), 0
	}
}

// next returns the id of the next message, whoever wrote it.
func (ids *codexIDs) next(keyText string, date time.Time) string {
	if keyText == "" {
		return ids.nextAside("")
	}
	if ids.chain == 0 {
		ids.chain = keyOf(cmp.Or(ids.family, date.UTC().String()))
	}
	ids.chain, ids.sideChain = keyOf(ids.chain.String(), keyText), 0
	return ids.chain.String()
}

// nextAside returns an id that has no bearing on those of the messages with a key text.
func (ids *codexIDs) nextAside(text string) string {
	place := ids.chain.String()
	if ids.chain == 0 {
		place = ids.family
	}
	ids.sideChain = keyOf(place, ids.sideChain.String(), text)
	return ids.sideChain.String()
}

// ofCall returns the id of a tool call and of its result.
func (ids *codexIDs) ofCall(callID string) string { return ids.chain.String() + callID }
