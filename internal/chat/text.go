package chat

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// PageChars is the most text in one record of the log, and in one tool result.
const PageChars = 30_000

// Chars counts s in UTF-16 code units, the unit of the chat format's limits.
func Chars(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// HeadChars returns the longest prefix of s that has at most n chars.
func HeadChars(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i, r := range s {
		n -= utf16.RuneLen(r)
		if n < 0 {
			return s[:i]
		}
	}
	return s
}

// TailChars returns the longest suffix of s that has at most n chars.
func TailChars(s string, n int) string {
	for i := len(s); i > 0; {
		r, size := utf8.DecodeLastRuneInString(s[:i])
		n -= utf16.RuneLen(r)
		if n < 0 {
			return s[i:]
		}
		i -= size
	}
	return s
}

// HeadBytes returns at most n bytes from the start of s, in whole characters.
func HeadBytes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// FirstPage returns the start of s that fits in a page, up to the last line
// end if there is one.
func FirstPage(s string) string {
	page := HeadChars(s, PageChars)
	if i := strings.LastIndexByte(page, '\n'); i >= 0 && len(page) < len(s) {
		return page[:i+1]
	}
	return page
}

// Pages splits s as the log does. Joined, the pages are s; there is at least one.
func Pages(s string) []string {
	var pages []string
	for {
		page := FirstPage(s)
		pages = append(pages, page)
		s = s[len(page):]
		if s == "" {
			return pages
		}
	}
}

// cutNoticeChars is the room that Clip keeps for its notice.
const cutNoticeChars = 64

// Clip returns s if it has at most limit chars, and otherwise its start and
// end around a notice of how much is missing. The limit must be at least 128.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	total := Chars(s)
	if total <= limit {
		return s
	}
	head, tail := HeadChars(s, limit/2), TailChars(s, limit/2-cutNoticeChars)
	return head + CutNotice(total-Chars(head)-Chars(tail)) + tail
}

// CutNotice returns the line that stands for chars left out of a text.
func CutNotice(chars int) string { return fmt.Sprintf("\n[... %d characters cut ...]\n", chars) }

// Flatten puts s on one line: each run of white space that holds a line feed
// becomes one space, and nothing else changes.
func Flatten(s string) string {
	if !strings.Contains(s, "\n") {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for {
		line, rest, found := strings.Cut(s, "\n")
		if !found {
			b.WriteString(line)
			return b.String()
		}
		b.WriteString(strings.TrimRightFunc(line, isSpace))
		b.WriteByte(' ')
		s = strings.TrimLeftFunc(rest, isSpace)
	}
}

// isSpace is JavaScript's white space, which the chat format was defined with.
func isSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }
