// Package safetext makes text from users, models and tools harmless to print
// on a terminal, and reduces a command's output to what a terminal would show.
package safetext

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Clean returns s with nothing in it that a terminal would obey, apart from
// line feeds and tabs. Colour codes are dropped and CRLF becomes LF. Every other
// control character, and those that reorder text, are made visible (␛, ␍,
// <U+202E>), so that no text can hide another. Invalid UTF-8 becomes U+FFFD.
func Clean(s string) string {
	var b strings.Builder
	done := 0 // s[:done] is in b
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\t' {
			i++
			continue
		}
		shown, size := first(s[i:])
		if shown != s[i:i+size] {
			b.WriteString(s[done:i])
			b.WriteString(shown)
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

// Output is Clean for what a command printed: only what a Terminal is left
// showing remains.
func Output(s string) string {
	var shown strings.Builder
	terminal := NewTerminal(func(text []byte) { shown.Write(text) })
	terminal.Print([]byte(s))
	terminal.Close()
	return Clean(shown.String())
}

// first returns how to show the character or code that s starts with, and its
// size in s.
func first(s string) (shown string, size int) {
	if n := cosmeticCode(s); n > 0 {
		return "", n
	}
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case strings.HasPrefix(s, "\r\n"):
		return "", 1
	case r < ' ':
		return string('␀' + r), size
	case r == 0x7f:
		return "␡", size
	case r == utf8.RuneError:
		return "\uFFFD", size
	case 0x80 <= r && r <= 0x9f, 0x2028 <= r && r <= 0x202e, 0x2066 <= r && r <= 0x2069:
		return fmt.Sprintf("<%U>", r), size
	}
	return s[:size], size
}

// cosmeticCode returns the length of the colour code that s starts with, or of
// one of the two codes that programs send along with colours: erase in line, and
// tput's reset of the character set. It is 0 if there is none.
func cosmeticCode(s string) int {
	if strings.HasPrefix(s, "\x1b(B") {
		return 3
	}
	if rest, ok := strings.CutPrefix(s, "\x1b["); ok {
		rest = strings.TrimLeft(rest, "0123456789;:")
		if rest != "" && (rest[0] == 'm' || rest[0] == 'K') {
			return len(s) - len(rest) + 1
		}
	}
	return 0
}
