package search

import (
	"cmp"
	"math"
	"slices"

	"mugen/internal/chat"
)

// The weights of ranking. A term's own weight is the logarithm of its rarity.
const (
	quoteBoost = 2 // multiplies that of a quoted phrase

	// What a term counts for when a message lacks it but its context has it.
	answerShare  = 0.8 // the message before, if that asks a question
	nearShare    = 0.5 // within nearReach
	stretchShare = 0.3 // within stretchReach

	// What is added.
	topicShare  = 0.4 // of the mean weight of the stretch's messages
	closeShare  = 0.2 // of the terms that stand close together
	repeatShare = 0.1 // of a term, when its count reaches two and again at four

	// What the sum is multiplied by.
	askingFactor = 0.9  // a message that asks, rather than tells
	toolFactor   = 0.8  // a call or its result
	labelFactor  = 1.3  // a message whose leading "label:" is a term
	sizeStep     = 0.03 // lost for each step of size past longSize
)

const (
	nearReach    = 2 // messages to either side
	stretchReach = 8
	longSize     = 13 // about a hundred words; longer texts begin to match by chance
)

// A candidate is a message that holds some of the terms.
type candidate struct {
	entry
	terms termSet
	// The terms in its context: in a question just before it, near it, and in
	// its stretch. Each set includes the one before.
	asked, near, stretch termSet
	topic                float64 // the mean weight of the stretch's messages
	score                float64
}

// shortlist returns the best candidates that the posting lists alone can name.
func shortlist(all []holder, lists []postings, most int) []candidate {
	var best []candidate
	floor := 0.0
	for i, m := range all {
		c := inContext(all, i)
		c.score = c.rate(lists, m.weight)
		if c.score <= floor {
			continue
		}
		best = append(best, c)
		if len(best) == 2*most {
			slices.SortFunc(best, byScore)
			best, floor = best[:most], best[most-1].score
		}
	}
	slices.SortFunc(best, byScore)
	return best[:min(most, len(best))]
}

// byScore puts the best first, and of equals the newest.
func byScore(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.entry, a.entry))
}

// A holder is a message with the terms that it is known to hold.
type holder struct {
	entry
	terms  termSet
	weight float64 // of those terms
}

// merge returns every message of the lists once, in descending order.
func merge(lists []postings) []holder {
	var all, spare []holder
	for i, list := range lists {
		old := all
		all = slices.Grow(spare[:0], len(old)+len(list.entries))
		spare = old
		for _, e := range list.entries {
			for len(old) > 0 && old[0].entry > e {
				all, old = append(all, old[0]), old[1:]
			}
			h := holder{e, 1 << i, list.weight}
			if len(old) > 0 && old[0].entry == e {
				h.terms, h.weight = h.terms|old[0].terms, h.weight+old[0].weight
				old = old[1:]
			}
			all = append(all, h)
		}
		all = append(all, old...)
	}
	return all
}

func inContext(all []holder, i int) candidate {
	c := candidate{entry: all[i].entry, terms: all[i].terms}
	for _, other := range all[max(i-stretchReach, 0):min(i+stretchReach+1, len(all))] {
		back := c.place() - other.place()
		distance := max(back, -back)
		if distance <= stretchReach {
			c.stretch |= other.terms
			c.topic += other.weight / (2 * stretchReach)
		}
		if distance <= nearReach {
			c.near |= other.terms
		}
		if back == 1 && other.asks() {
			c.asked = other.terms
		}
	}
	return c
}

// rate scores c, given what its own text is worth. Each term counts once, where
// it stands nearest, so covering the question beats repeating a part of it.
func (c candidate) rate(lists []postings, own float64) float64 {
	score := own +
		answerShare*(c.asked&^c.terms).weight(lists) +
		nearShare*(c.near&^c.asked&^c.terms).weight(lists) +
		stretchShare*(c.stretch&^c.near&^c.terms).weight(lists) +
		topicShare*c.topic
	score *= 1 - sizeStep*float64(max(c.size()-longSize, 0))
	if c.asks() {
		score *= askingFactor
	}
	if c.is(chat.Tool) || c.is(chat.Echo) {
		score *= toolFactor
	}
	return score
}

// rerate scores c again now that its text has been read.
func (c *candidate) rerate(lists []postings, r reading) {
	c.terms |= r.terms
	own := c.terms.weight(lists) + closeShare*r.close.weight(lists)
	for i, count := range r.counts {
		own += repeatShare * math.Log2(float64(min(max(count, 1), 4))) * lists[i].weight
	}
	c.score = c.rate(lists, own)
	if r.labelled {
		c.score *= labelFactor
	}
}
