package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"mugen/internal/chat"
)

// What lies past these bounds is left out of a query.
const (
	maxQueryChars  = 4000 // its start and its end
	maxTerms       = 64   // one bit each in a termSet
	maxPhraseWords = 32
)

// A term is one thing that a query looks for.
type term struct {
	stems []string // in order; none for a date
	match string   // as FTS5 writes it
	boost float64
	parts []term // of a name or path: what to look for if it occurs nowhere whole
}

// A question is a query, understood.
type question struct {
	terms  []term
	filter filter
	blank  bool // it has no text beside its filters
}

// A filter says which messages may be hits. The zero filter admits all.
type filter struct {
	kinds         []chat.Kind
	after, before time.Time
}

func (f filter) dated() bool { return !f.after.IsZero() || !f.before.IsZero() }

// ParseKind returns the kind with a name. Besides the log's spellings it takes
// reply, call and result.
func ParseKind(name string) (chat.Kind, error) {
	switch kind := chat.Kind(strings.ToLower(strings.TrimSpace(name))); {
	case slices.Contains(kinds, kind):
		return kind, nil
	case kind == "reply", kind == "assistant", kind == "ai":
		return chat.Reply, nil
	case kind == "call":
		return chat.Tool, nil
	case kind == "result":
		return chat.Echo, nil
	}
	return "", fmt.Errorf("%q is not a kind: use user, unii, tool, echo, work, note, task or piped", name)
}

// take applies a field such as kind:user, and reports whether it was a filter.
func (f *filter) take(field string) bool {
	name, value, _ := strings.Cut(field, ":")
	name = strings.ToLower(name)
	switch name {
	case "kind":
		wanted := slices.Clone(f.kinds)
		for part := range strings.SplitSeq(value, ",") {
			kind, err := ParseKind(part)
			if err != nil {
				return false
			}
			wanted = append(wanted, kind)
		}
		f.kinds = wanted
		return true
	case "after", "before":
		date, err := ParseDate(value)
		if err == nil && name == "after" {
			f.after = date
		} else if err == nil {
			f.before = date
		}
		return err == nil
	}
	return false
}

// field matches a quoted phrase, or else a run of other text.
var field = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`["“”]([^"“”]*)["“”]|[^\s"“”]+`)
})

// parse understands any text. Words of grammar count only if there are no others.
func parse(q Query) question {
	asked := question{filter: filter{q.Kinds, q.After, q.Before}}
	var fields []string
	for _, f := range field().FindAllString(bounded(q.Text), -1) {
		if !asked.filter.take(f) {
			fields = append(fields, f)
		}
	}
	asked.blank = len(fields) == 0
	asked.terms = append(dateTerms(strings.Join(fields, " ")), termsOf(fields, func(w string) bool { return grammar()[w] })...)
	if len(asked.terms) == 0 {
		asked.terms = termsOf(fields, func(string) bool { return false })
	}
	return asked
}

// parseMessage understands a message to recall for, which has no filters and
// may well be about nothing.
func parseMessage(text string) question {
	return question{terms: termsOf(field().FindAllString(bounded(text), -1), func(w string) bool {
		return grammar()[w] || chatter()[plainForm(w)]
	})}
}

func bounded(text string) string {
	head := chat.HeadChars(text, maxQueryChars/2)
	tail := chat.TailChars(text[len(head):], maxQueryChars/2)
	if len(head)+len(tail) == len(text) {
		return text
	}
	return head + " " + tail
}

// termsOf returns the distinct terms of fields, less the lone words to skip.
func termsOf(fields []string, skip func(word string) bool) []term {
	p := termList{stems: stems{}, skip: skip}
	for _, f := range fields {
		ws := slices.Collect(words(f))
		if strings.IndexAny(f, `"“”`) == 0 && len(ws) > 0 {
			p.add(p.phrase(ws, quoteBoost))
			continue
		}
		for len(ws) > 0 {
			n := 1
			for n < len(ws) && ws[n].unspaced() == ws[0].unspaced() && (!ws[n].unspaced() || ws[n].start == ws[n-1].end) {
				n++
			}
			p.addRun(ws[:n])
			ws = ws[n:]
		}
	}
	// A long paste has its question at one end or the other.
	if extra := len(p.terms) - maxTerms; extra > 0 {
		return slices.Delete(p.terms, maxTerms/2, maxTerms/2+extra)
	}
	return p.terms
}

type termList struct {
	terms []term
	stems stems
	skip  func(word string) bool
}

func (p *termList) add(t term) {
	if !slices.ContainsFunc(p.terms, func(old term) bool { return old.match == t.match }) {
		p.terms = append(p.terms, t)
	}
}

// addRun adds words that were written with no space between them. In a script
// without spaces, each pair of characters may be a word.
func (p *termList) addRun(ws []word) {
	switch {
	case len(ws) == 1:
		if !p.skip(ws[0].text) {
			p.add(p.phrase(ws, 1))
		}
	case ws[0].unspaced():
		for i := range len(ws) - 1 {
			p.add(p.phrase(ws[i:i+2], 1))
		}
	default:
		p.add(p.name(ws))
	}
}

// name returns the term of an identifier or a path, which also matches the
// spelling that runs its parts together: GitHub finds github.
func (p *termList) name(ws []word) term {
	t := p.phrase(ws, 1)
	var joined strings.Builder
	for _, w := range ws {
		joined.WriteString(w.text)
		if !p.skip(w.text) {
			t.parts = append(t.parts, p.phrase([]word{w}, 1))
		}
	}
	t.match += ` OR "` + p.stems.of(fold(joined.String())) + `"`
	return t
}

func (p *termList) phrase(ws []word, boost float64) term {
	t := term{boost: boost}
	for _, w := range ws[:min(len(ws), maxPhraseWords)] {
		t.stems = append(t.stems, p.stems.of(w.text))
	}
	t.match = `"` + strings.Join(t.stems, " ") + `"`
	return t
}
