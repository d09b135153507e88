package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mugen/internal/ui/screen/styled"
)

// reach is how many bytes around an offset are searched for the ends of a character.
const reach = 128

// characterSize returns the size of the grapheme or token that s starts with.
func characterSize(s string) int {
	switch {
	case s[0] == chipMark[0]:
		return tokenSize
	case s[0] < ' ':
		return 1
	}
	cluster, _ := styled.Grapheme(s)
	if i := strings.Index(cluster, chipMark); i > 0 {
		return i
	}
	return len(cluster)
}

// lastCharacterSize is characterSize for the end of s, which may be empty.
func lastCharacterSize(s string) int {
	size := 0
	for s != "" {
		size = characterSize(s)
		s = s[size:]
	}
	return size
}

// align returns the first offset from at on that is not inside a rune or a token.
func (e *Editor) align(at int) int {
	at = min(max(at, 0), e.text.len())
	for _, b := range []byte(e.text.slice(at, at+utf8.UTFMax)) {
		if utf8.RuneStart(b) {
			break
		}
		at++
	}
	return at
}

// next returns the end of the character that starts at an offset.
func (e *Editor) next(at int) int {
	if at == e.text.len() {
		return at
	}
	return at + characterSize(e.text.slice(at, e.align(at+reach)))
}

// previous returns the start of the character that ends at an offset.
func (e *Editor) previous(at int) int {
	return at - lastCharacterSize(e.text.slice(e.align(at-reach), at))
}

// A class says whether a character, given its first rune, is part of a word. A
// chip's token decodes as RuneError.
type class func(rune) bool

func inWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == utf8.RuneError }
func inField(r rune) bool { return !unicode.IsSpace(r) }

func (e *Editor) is(in class, at int) bool {
	r, _ := utf8.DecodeRuneInString(e.text.slice(at, at+utf8.UTFMax))
	return in(r)
}

// longestWord bounds the work of a word's motion in text that has no spaces.
const longestWord = 1024

// wordStart returns the start of the word before the cursor.
func (e *Editor) wordStart(in class) int {
	at := e.cursor
	for _, inside := range []bool{false, true} {
		for at > max(e.cursor-longestWord, 0) && e.is(in, e.previous(at)) == inside {
			at = e.previous(at)
		}
	}
	return at
}

// wordEnd returns the end of the word after the cursor.
func (e *Editor) wordEnd() int {
	at := e.cursor
	for _, inside := range []bool{false, true} {
		for at < min(e.cursor+longestWord, e.text.len()) && e.is(inWord, at) == inside {
			at = e.next(at)
		}
	}
	return at
}

func (e *Editor) lineStart() int { return e.text.lineStart(0, e.cursor) }
func (e *Editor) lineEnd() int   { return e.text.lineEnd(e.cursor, e.text.len()) }
