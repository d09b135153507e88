package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mugen/internal/chat"
)

// maxWordBytes is how much of a word counts. What is longer is a hash or a
// blob, which its start identifies.
const maxWordBytes = 64

// A word is a run of letters or of digits, a part of a camelCase name, or one
// character of a script that is written without spaces.
type word struct {
	text       string // in lower case, without accents
	start, end int    // in the source
}

type class uint8

const (
	gap class = iota
	lower
	upper
	digit
	unspaced
)

func classify(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	case r < utf8.RuneSelf, unicode.Is(unicode.Variation_Selector, r):
		return gap
	case r >= 0x1F300 && unicode.IsSymbol(r): // emoji
		return unspaced
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r) && !unicode.IsMark(r):
		return gap
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	}
	return lower
}

func classAt(s string, i int) (c class, size int) {
	r, size := utf8.DecodeRuneInString(s[i:])
	return classify(r), size
}

// words yields the words of s. The index, queries, ranking and snippets all
// read text through it, so they agree on what a word is.
func words(s string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for i := 0; i < len(s); {
			first, size := classAt(s, i)
			if first == gap {
				i += size
				continue
			}
			end := wordEnd(s, i+size, first)
			w := word{fold(s[i:end]), i, end}
			ending, size := contraction(s[end:])
			if ending == "t" { // "won't" has nothing to do with winning
				w.text = "not"
			}
			if w.text != "" && !yield(w) {
				return
			}
			i = end + size
		}
	}
}

// wordEnd returns where a word ends, given the class of the character before i.
func wordEnd(s string, i int, last class) int {
	for last != unspaced && i < len(s) {
		c, size := classAt(s, i)
		if c == gap || c == unspaced || c == upper && last == lower {
			break
		}
		if c == upper && startsPart(s[i+size:]) { // the R of HTTPRequest
			break
		}
		i, last = i+size, c
	}
	return i
}

// startsPart reports whether two small letters open s. One would also split
// a plural such as URLs.
func startsPart(s string) bool {
	first, size := classAt(s, 0)
	second, _ := classAt(s, size)
	return first == lower && second == lower
}

// contraction returns the ending, such as the ll of "we'll", that s opens with,
// and the bytes that it takes with its apostrophe.
func contraction(s string) (ending string, size int) {
	r, size := utf8.DecodeRuneInString(s)
	if r != '\'' && r != '’' {
		return "", 0
	}
	for _, ending := range [...]string{"s", "t", "d", "m", "re", "ll", "ve"} {
		if end := size + len(ending); end <= len(s) && strings.EqualFold(s[size:end], ending) {
			if next, _ := classAt(s, end); next == gap {
				return ending, end
			}
		}
	}
	return "", 0
}

// fold returns the spelling of a word that ignores case, accents and width.
func fold(s string) string {
	s = chat.HeadBytes(s, maxWordBytes)
	if !isASCII(s) {
		s = norm.NFC.String(strings.Map(func(r rune) rune {
			if 0x300 <= r && r <= 0x36F || classify(r) == gap {
				return -1
			}
			return unicode.ToUpper(r) // so that both Greek sigmas meet
		}, norm.NFKD.String(s)))
	}
	return strings.ToLower(s)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func (w word) unspaced() bool {
	c, _ := classAt(w.text, 0)
	return c == unspaced
}

// continues reports whether w is the next part of the camelCase name that
// before belongs to.
func (w word) continues(before word) bool {
	return before.text != "" && before.end == w.start && !w.unspaced() && !before.unspaced()
}
