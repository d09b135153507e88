package importer

import (
	"regexp"
	"strings"
	"sync"
)

// Who spoke
//
// A harness, such as Claude Code or Codex, files much under the role "user"
// that no person wrote, and files some of what the user wrote as a tool's
// result. One rule tells them apart:
//
//  1. The harness's own record of who wrote a text decides.
//  2. Where it kept none, the text is the user's, but for the harness's frames
//     at its start. A frame counts only when it is whole, so words about one stay.
//  3. A tool's result holds the user's words only where the harness made that
//     result from a dialog. What the result itself says is never enough.

// An author is who wrote a text, by the harness's record.
type author uint8

const (
	unrecorded author = iota
	byUser
	byHarness
)

// frames match what a harness writes at the start of a text in the user's name.
type frames func() *regexp.Regexp

// newFrames compiles patterns when they are first needed. In them, a dot
// matches a line break too. The first pattern that matches wins.
func newFrames(patterns ...string) frames {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(?:` + strings.Join(patterns, "|") + `)`)
	})
}

// elements returns the pattern of an element with any of the tags. It runs to
// the last closing tag, since the output that it holds may have one as well.
func elements(tags ...string) string {
	patterns := make([]string, len(tags))
	for i, tag := range tags {
		patterns[i] = `<` + tag + `(?:>| [^>]*>).*</` + tag + `>`
	}
	return strings.Join(patterns, "|")
}

// usersWords returns what the user wrote of a text that has the user's role.
func usersWords(text string, recorded author, harness frames) string {
	if recorded == byHarness {
		return ""
	}
	text = strings.TrimSpace(text)
	for recorded == unrecorded {
		frame := harness().FindString(text)
		rest := text[len(frame):]
		inSentence := strings.HasPrefix(rest, " ")
		if frame == "" || inSentence {
			break
		}
		text = strings.TrimSpace(rest)
	}
	return text
}

// answerText spells the user's answer to a question. The question is the
// assistant's, so it is quoted.
func answerText(question string, answers ...string) string {
	answer := paragraphs(answers)
	if answer == "" || question == "" {
		return answer
	}
	return "> " + strings.ReplaceAll(question, "\n", "\n> ") + "\n\n" + answer
}

// documentText spells a document that the assistant wrote beside its reply.
func documentText(label, title, content string) string {
	if strings.TrimSpace(content) == "" {
		return ""
	}
	return "[" + strings.TrimSpace(label+" "+title) + "]\n" + content
}
