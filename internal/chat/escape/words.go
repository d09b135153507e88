package escape

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const lineBreaks = "\n\v\f\r\u0085\u2028\u2029"

// plain returns the ASCII character that a full-width one stands for.
func plain(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// lower goes by way of the capital, which makes ſ an s.
func lower(r rune) rune { return unicode.ToLower(unicode.ToUpper(plain(r))) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isInvisible(r rune) bool {
	return unicode.IsControl(r) && !unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
}

// isFiller reports whether a reader would skip r between a word and a mark.
func isFiller(r rune) bool {
	return unicode.IsSpace(r) || r == '*' || r == '_' || r == '`' || isInvisible(r)
}

// inWord reports whether r can be part of one of the frame's words, all of
// which are ASCII. A word also ends where another script begins.
func inWord(r rune) bool {
	r = lower(r)
	return 'a' <= r && r <= 'z' || isDigit(r) || isInvisible(r)
}

func trimFillerLeft(s string) string  { return strings.TrimLeftFunc(s, isFiller) }
func trimFillerRight(s string) string { return strings.TrimRightFunc(s, isFiller) }

func firstRune(s string) (r rune, rest string) {
	r, size := utf8.DecodeRuneInString(s)
	return plain(r), s[size:]
}

func lastRune(s string) (rest string, r rune) {
	r, size := utf8.DecodeLastRuneInString(s)
	return s[:len(s)-size], plain(r)
}

// firstWord returns the word that s starts with, after any filler, in plain form.
func firstWord(s string) (word, rest string) {
	s = trimFillerLeft(s)
	rest = strings.TrimLeftFunc(s, inWord)
	return plainWord(s[:len(s)-len(rest)]), rest
}

// lastWord is firstWord from the other end.
func lastWord(s string) (rest, word string) {
	s = trimFillerRight(s)
	rest = strings.TrimRightFunc(s, inWord)
	return rest, plainWord(s[len(rest):])
}

// cutLastWord returns what comes before s's last word, if that is the wanted one.
// It may follow a line end as JSON spells it, which is how calls are logged.
func cutLastWord(s, wanted string) (rest string, found bool) {
	rest, word := lastWord(s)
	if strings.HasSuffix(rest, `\`) && (word == "n"+wanted || word == "r"+wanted) {
		return rest, true
	}
	return rest, word == wanted
}

func plainWord(word string) string {
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return lower(r)
	}, word)
}
