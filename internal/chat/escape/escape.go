// Package escape keeps stored text from passing for the frame that mugen puts
// around it when a model is to read it.
//
// Whatever could be taken for a part of that frame gets a backslash in it, and
// nothing else changes. Escaping twice is the same as once. A look-alike counts
// in any letter case, in full-width forms, and with spaces, emphasis or
// invisible characters in between.
//
// Cut a text before escaping it, since a cut can make a look-alike.
package escape

import (
	"slices"
	"strings"
)

// A Tag names a section of a request.
type Tag string

// The sections.
const (
	Chat     Tag = "chat"
	Exchange Tag = "exchange"
	Recall   Tag = "recall"
	Latest   Tag = "latest"
	Task     Tag = "task"
	Log      Tag = "log"
	Call     Tag = "call"
	Input    Tag = "input"
	Piped    Tag = "piped"
)

var (
	tags   = []Tag{Chat, Exchange, Recall, Latest, Task, Log, Call, Input, Piped}
	labels = []string{"user", "unii", "tool", "echo", "work", "note", "ai", "task", "piped"}
	// headerOpenings are the words that can follow "Turn:" in a real header.
	headerOpenings = []string{"the", "a", "an", "do", "user"}
)

// Separator stands between the messages that share a line.
const Separator = " ¦ "

// Frame escapes what could end a section, head a message or open a turn:
//
//	<\/chat>    8+4\|    3\|echo:    Turn\:
//
// Every stored text needs it, the user's own too.
func Frame(text string) string {
	return escapeMarks(text, func(before string, mark rune, after string) bool {
		switch mark {
		case '/':
			return isClosingTag(before, after)
		case '|':
			return endsWithSpan(before) || startsWithLabel(after)
		case ':':
			return !opensOperator(after) && isTurnHeader(before, after)
		}
		return false
	})
}

// Disown escapes the label that marks the user's words, as `user\:`. A text that
// is not the user's needs it before it is joined with others, since nothing can
// tell afterwards whose it was.
func Disown(text string) string {
	return escapeMarks(text, func(before string, mark rune, after string) bool {
		if mark != ':' || opensOperator(after) {
			return false
		}
		before, found := cutLastWord(before, "user")
		isStopNote := strings.HasSuffix(before, "Stopped by the ") // as the log's format words it
		return found && !isStopNote && !endsInsideName(before)
	})
}

// Line is Frame for a text that has to stay within one line. It also escapes
// the Separator, and makes every kind of line break a space.
func Line(text string) string {
	for _, lineBreak := range lineBreaks { // several times faster than decoding the text
		text = strings.ReplaceAll(text, string(lineBreak), " ")
	}
	text = strings.ReplaceAll(text, `\¦`, "¦")
	return Frame(strings.ReplaceAll(text, "¦", `\¦`))
}

// escapeMarks puts a backslash before each slash, bar or colon that needs one and
// has none. Every request passes through here, so it looks at bytes.
func escapeMarks(text string, needsOne func(before string, mark rune, after string) bool) string {
	const fullWidth = 0xEF // the first byte of those forms
	var escaped strings.Builder
	copied := 0
	for i := range len(text) {
		if b := text[i]; b != '/' && b != '|' && b != ':' && b != fullWidth {
			continue
		}
		before := text[:i]
		mark, after := firstRune(text[i:])
		if !strings.HasSuffix(before, `\`) && needsOne(before, mark, after) {
			escaped.WriteString(text[copied:i])
			escaped.WriteByte('\\')
			copied = i
		}
	}
	if escaped.Len() == 0 {
		return text
	}
	escaped.WriteString(text[copied:])
	return escaped.String()
}

// opensOperator reports whether the colon before s is code's, as in user := x
// and User::find.
func opensOperator(s string) bool {
	return strings.HasPrefix(s, "=") || strings.HasPrefix(s, ":") && trimFillerLeft(s[1:]) == s[1:]
}

// endsInsideName reports whether the word after s belongs to a longer name, as
// in remote_user:, db-user: and postgres://user:secret@host.
func endsInsideName(s string) bool {
	s, joint := lastRune(s)
	_, previous := lastRune(s)
	return joint == '/' && previous == '/' || (joint == '_' || joint == '-') && inWord(previous)
}

// endsWithSpan reports whether s ends like "8+4".
func endsWithSpan(s string) bool {
	s, n := lastWord(s)
	s, mark := lastRune(trimFillerRight(s))
	if mark != '+' {
		return false
	}
	_, lastDigit := lastRune(trimFillerRight(s))
	return isDigit(lastDigit) && n != "" && strings.TrimFunc(n, isDigit) == ""
}

func startsWithLabel(s string) bool {
	word, s := firstWord(s)
	mark, _ := firstRune(trimFillerLeft(s))
	return mark == ':' && slices.Contains(labels, word)
}

// isTurnHeader judges a colon by its two sides. Within a line "turn:" is
// ordinary prose or code, unless it goes on as a header would.
func isTurnHeader(before, after string) bool {
	before, found := cutLastWord(before, "turn")
	if !found {
		return false
	}
	_, previous := lastRune(before)
	next, _ := firstWord(after)
	return before == "" || strings.ContainsRune(lineBreaks, previous) || slices.Contains(headerOpenings, next)
}

// isClosingTag judges a slash by its two sides.
func isClosingTag(before, after string) bool {
	if _, bracket := lastRune(trimFillerRight(before)); bracket != '<' {
		return false
	}
	name, rest := firstWord(after)
	next, _ := firstRune(rest)
	return slices.Contains(tags, Tag(name)) && next != '-' // </task-list> is another tag
}
