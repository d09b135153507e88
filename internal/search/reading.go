package search

import (
	"slices"
	"strings"
	"unicode"

	"mugen/internal/chat"
)

const (
	closeWords   = 24  // how near each other terms must be to count as close
	snippetBytes = 320 // about how much of a message a hit shows
)

// A reading is what a message's own text says about a query.
type reading struct {
	text     string
	terms    termSet
	counts   []int   // of each term
	close    termSet // the weightiest terms that stand close together
	from, to int     // where they do
	labelled bool    // the text opens with a term and a colon: a speaker, a level, a file
}

// A sighting is one place where a term occurs.
type sighting struct {
	list       int // which term
	nth        int // the number of its last word
	start, end int
}

// A reader reads messages for one query.
type reader struct {
	lists    []postings
	stems    stems
	endingIn map[string][]int // the terms that end with a stem
	initials [256]bool        // of their stems, which spares stemming most words
}

func newReader(lists []postings) *reader {
	r := &reader{lists: lists, stems: stems{}, endingIn: map[string][]int{}}
	for i, list := range lists {
		for n, stem := range list.stems {
			r.initials[stem[0]] = true
			if n == len(list.stems)-1 {
				r.endingIn[stem] = append(r.endingIn[stem], i)
			}
		}
	}
	return r
}

func (r *reader) read(m chat.Message) reading {
	got := reading{text: readable(m), counts: make([]int, len(r.lists))}
	seen := r.sightings(got.text)
	first := 0
	for i, s := range seen {
		got.terms |= 1 << s.list
		got.counts[s.list]++
		if s.start == 0 && strings.HasPrefix(got.text[s.end:], ":") {
			got.labelled = true
		}
		for s.nth-seen[first].nth > closeWords {
			first++
		}
		var together termSet
		from := s.start
		for _, other := range slices.Backward(seen[first : i+1]) {
			if together&(1<<other.list) == 0 {
				together |= 1 << other.list
				from = min(from, other.start)
			}
		}
		if together != got.close && together.weight(r.lists) > got.close.weight(r.lists) {
			got.close, got.from, got.to = together, from, s.end
		}
	}
	return got
}

// sightings returns where the terms occur in text, in order.
func (r *reader) sightings(text string) []sighting {
	var seen []sighting
	var recent [maxPhraseWords]word // a ring, stemmed
	var last word
	nth, name, nameStart := 0, "", 0
	for w := range words(text) {
		if !w.continues(last) {
			name, nameStart = w.text, w.start
		} else if len(name) < maxWordBytes {
			name += w.text
			for _, i := range r.endingIn[r.stem(name)] {
				if len(r.lists[i].stems) == 1 {
					seen = append(seen, sighting{i, nth, nameStart, w.end})
				}
			}
		}
		last = w
		w.text = r.stem(w.text)
		recent[nth%len(recent)] = w
		for _, i := range r.endingIn[w.text] {
			if start, ok := phraseStart(r.lists[i].stems, &recent, nth); ok {
				seen = append(seen, sighting{i, nth, start, w.end})
			}
		}
		nth++
	}
	return seen
}

// stem returns a word's stem, or nothing if no term can have it.
func (r *reader) stem(word string) string {
	if !r.initials[plainForm(word)[0]] {
		return ""
	}
	return r.stems.of(word)
}

// phraseStart reports whether the words up to the nth spell a phrase, and from where.
func phraseStart(phrase []string, recent *[maxPhraseWords]word, nth int) (start int, ok bool) {
	first := nth + 1 - len(phrase)
	for i, stem := range phrase {
		if first < 0 || recent[(first+i)%len(recent)].text != stem {
			return 0, false
		}
	}
	return recent[first%len(recent)].start, true
}

// snippet returns one line of the text, centred on the best match.
func (r reading) snippet() string {
	margin := max(snippetBytes-(r.to-r.from), 0)
	start := max(min(r.from-margin/2, len(r.text)-snippetBytes), 0)
	start = len(chat.HeadBytes(r.text, start))
	line := chat.HeadBytes(r.text[start:], snippetBytes)
	// Drop a word that was cut, unless that loses much or a part of the match.
	const longWord = 24
	if start+len(line) < len(r.text) {
		if i := strings.LastIndexFunc(line, unicode.IsSpace); start+i >= r.to && len(line)-i < longWord {
			line = line[:i]
		}
		line += "…"
	}
	if start > 0 {
		if i := strings.IndexFunc(line, unicode.IsSpace); i >= 0 && i < min(longWord, r.from-start) {
			line = line[i:]
		}
		line = "…" + strings.TrimSpace(line)
	}
	return strings.Join(strings.Fields(line), " ")
}
