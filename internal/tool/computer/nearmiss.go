package computer

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	nearMissBytes = 8000 // of the file that are shown
	leastLikeness = 0.6  // the share of old's trigrams that a near miss has
	maxUnlike     = 5    // characters that are named
)

// notFound says that text does not have old.
type notFound struct{ text, old string }

func (notFound) Error() string { return errNotFound.Error() }

// nearest returns words that show the lines most like old, or "" if none come near.
func (n notFound) nearest() string {
	match, ok := mostAlike(n.text, n.old)
	if !ok {
		return ""
	}
	from := strings.LastIndexByte(n.text[:match.from], '\n') + 1
	lines := strings.TrimRight(n.text[from:match.to]+firstLines(n.text[match.to:], 1), "\r\n")
	lines = around(lines, match.from-from, nearMissBytes)
	var note string
	if unlike := hardToSee(n.text[from:match.to], n.old); len(unlike) > 0 {
		note = ", has " + strings.Join(unlike, ", ") + ", which old does not"
	}
	return fmt.Sprintf(" The nearest text, from line %d%s:\n%s", strings.Count(n.text[:from], "\n")+1, note, lines)
}

// hardToSee names the tabs, and the spaces, marks and punctuation beyond ASCII,
// that text has and old lacks.
func hardToSee(text, old string) (names []string) {
	for _, r := range text {
		subtle := r == '\t' || r > unicode.MaxASCII && !unicode.IsLetter(r)
		if !subtle || strings.ContainsRune(old, r) {
			continue
		}
		if name := fmt.Sprintf("%q (%U)", r, r); len(names) < maxUnlike && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// mostAlike slides a window of old's length over text, and returns the place
// where the two have the most trigrams in common.
func mostAlike(text, old string) (best span, ok bool) {
	lacking := make([]int32, 1<<16) // by hash: how many more old has than the window
	size := 0
	for t := range trigrams(old) {
		lacking[t.hash]++
		size++
	}
	if size == 0 {
		return span{}, false
	}
	inOld := slices.Clone(lacking)
	window := make([]trigram, size) // a ring
	count, shared, most := 0, 0, 0
	for t := range trigrams(text) {
		if leaving := window[count%size]; count >= size {
			lacking[leaving.hash]++
			if lacking[leaving.hash] > 0 {
				shared--
			}
		}
		if lacking[t.hash] > 0 {
			shared++
		}
		lacking[t.hash]--
		window[count%size] = t
		count++
		if shared > most {
			most = shared
			best = span{window[max(count-size, 0)%size].from, t.to}
		}
	}
	for t := range trigrams(text[best.from:best.to]) { // the window may start with others
		if inOld[t.hash] > 0 {
			best.from += t.from
			break
		}
	}
	return best, float64(most) >= leastLikeness*float64(size)
}

// A trigram is three characters in a row, not counting those that are often
// mistaken: white space, quotes, dashes and all else but letters beyond ASCII.
type trigram struct {
	span
	hash uint16
}

func trigrams(text string) iter.Seq[trigram] {
	return func(yield func(trigram) bool) {
		var runes [3]rune
		var starts [3]int
		for at, r := range text {
			if r <= ' ' || strings.ContainsRune("'\"`-", r) || r > unicode.MaxASCII && !unicode.IsLetter(r) {
				continue
			}
			runes = [3]rune{runes[1], runes[2], plainLetter(r)}
			starts = [3]int{starts[1], starts[2], at}
			hash := uint16(runes[0]*1681 + runes[1]*41 + runes[2])
			if runes[0] != 0 && !yield(trigram{span{starts[0], at + utf8.RuneLen(r)}, hash}) {
				return
			}
		}
	}
}

// plainLetter returns r in lower case, and without its accents.
func plainLetter(r rune) rune {
	if r > unicode.MaxASCII {
		r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
	}
	return unicode.ToLower(r)
}
