package search

import (
	"context"
	"errors"
	"math"
	"slices"
)

const (
	recallBytes    = 2000
	recallHeadroom = 40 // for the id, date and kind that go with a snippet
)

var recallEffort = effort{sample: 200, postings: 4000, messages: 24, common: 0.1}

// Prefetch starts Recall's work for a text that is still being typed. It never
// blocks, and of texts that arrive while it works, it takes only the last.
func (x *Index) Prefetch(text string) { x.recaller.prefetch(text) }

// Recall returns about 2 KB of the strong matches for a message, which is
// mostly none. It leaves out the chat's messages for which shown is true.
//
// If ctx has no deadline, it gives up after a few milliseconds. A deadline gives
// it that long to bring the index up to date, and then it finishes its search.
func (x *Index) Recall(ctx context.Context, text string, shown func(id int) bool) []Hit {
	var recalled []Hit
	room := recallBytes
	find := x.recaller.recall
	if _, patient := ctx.Deadline(); patient {
		find = x.recallPatiently
	}
	for _, hit := range find(ctx, text) {
		repeats := slices.ContainsFunc(recalled, func(h Hit) bool { return h.Snippet == hit.Snippet })
		size := len(hit.Snippet) + recallHeadroom
		if !repeats && size <= room && (hit.Agent != "" || shown == nil || !shown(hit.ID)) {
			recalled = append(recalled, hit)
			room -= size
		}
	}
	return recalled
}

// recallPatiently finds the same on a busy machine as on an idle one. The search
// does a bounded amount of work, so its time limit only guards against a hang.
func (x *Index) recallPatiently(ctx context.Context, text string) []Hit {
	_, _ = x.catchUpBriefly(ctx) // whatever is indexed will do
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return x.strongMatches(ctx, text)
}

// strongMatches returns the matches that chance cannot explain. Recall is only
// a courtesy, so a failure is no match.
func (x *Index) strongMatches(ctx context.Context, text string) []Hit {
	asked := parseMessage(text)
	if len(asked.terms) == 0 || x.absent() {
		return nil
	}
	var found []match
	err := x.scan(ctx, recallEffort, func(s *scan) (err error) {
		found, err = s.recall(ctx, asked)
		return err
	})
	if err != nil {
		return nil
	}
	return hits(found)
}

func (s *scan) recall(ctx context.Context, asked question) ([]match, error) {
	if s.total == 0 {
		return nil, nil
	}
	lists, err := s.gather(ctx, asked.terms)
	if err != nil {
		return nil, err
	}
	isStrong := s.strength(lists)
	// A message with a scarce term is worth reading for the terms that were only sampled.
	scarce := those(lists, func(p postings) bool { return p.count < float64(s.effort.messages) })
	sampled := those(lists, func(p postings) bool { return !p.whole })
	var candidates []holder
	for _, h := range merge(lists) {
		if isStrong(h.terms) || h.terms&scarce != 0 && isStrong(h.terms|sampled) {
			candidates = append(candidates, h)
		}
	}
	found, err := s.examine(ctx, shortlist(candidates, lists, s.effort.messages), lists)
	found = slices.DeleteFunc(found, func(m match) bool { return !isStrong(m.close) })
	if len(found) == s.effort.messages { // so many that the words are a stock phrase of this chat
		return nil, err
	}
	return found, err
}

// strength returns the test of whether some terms, found together, are a strong
// match. A weight is the logarithm of a term's rarity, so a sum of them says how
// few messages would hold them all by chance.
func (s *scan) strength(lists []postings) func(termSet) bool {
	const (
		coverage = 0.4 // of the message's weight is enough
		decisive = 1.5 // and so is this many times the weight of a word that occurs once
	)
	total := float64(s.total)
	telling := those(lists, func(p postings) bool { return !s.isCommon(p) })
	names := those(lists, func(p postings) bool { return len(p.parts) > 0 && p.count <= few })
	unlikely := math.Log(total / min(max(total/100, few), 20))
	enough := min(coverage*telling.weight(lists), decisive*math.Log(total))
	return func(terms termSet) bool {
		weight := (terms & telling).weight(lists)
		return terms&names != 0 || weight > 0 && weight >= max(unlikely, enough)
	}
}
