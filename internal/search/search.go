// Package search finds what was said in the chat and in the agents' logs.
//
// A disposable SQLite FTS5 index says which messages hold which words, and the
// rest is done here: a query is parsed into terms, their posting lists are read
// rarest first up to a budget, each message is rated with its context, and the
// best are read from the log to be rated again and quoted. docs/search.md has
// the reasons.
package search

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
)

// How many hits a search returns.
const (
	DefaultLimit = 10
	MaxLimit     = 1000
)

// patience is how long a search waits for the index to catch up.
const patience = 5 * time.Second

var searchEffort = effort{sample: 1000, postings: 60_000, messages: 60, common: math.MaxFloat32}

// A Query is what to look for.
type Query struct {
	// Text is a question, words or "quoted phrases". It may also hold filters:
	// kind:user, after:2026-01-31, before:2026-02. No text is a syntax error.
	Text          string
	Kinds         []chat.Kind // empty: all
	After, Before time.Time   // After <= date < Before; zero: no bound
	Limit         int         // 0: DefaultLimit
}

// A Hit is a message that matches.
type Hit struct {
	ID       int       // of the page that matches
	Agent    string    // whose log; "" is the chat
	Kind     chat.Kind // of the part that matches, so also chat.Task or chat.Piped
	Imported bool
	Date     time.Time
	Snippet  string // one line around the best match
}

// String returns the hit as one line, such as "12 (2026-10-21 17:22)|user: …".
func (h Hit) String() string {
	where, when := fmt.Sprint(h.ID), h.Date.Local().Format("2006-01-02 15:04")
	if h.Agent != "" {
		where = h.Agent + " " + where
	}
	if h.Imported {
		when += ", imported"
	}
	return fmt.Sprintf("%s (%s)|%s", where, when, h.Quote())
}

// Quote returns the snippet under its label, escaped.
func (h Hit) Quote() string {
	return escape.Line(chat.Message{Kind: h.Kind, Imported: h.Imported, Text: h.Snippet}.Attributed())
}

// An IncompleteError comes with the hits from an index that is still being built.
type IncompleteError struct{ Done, Total int }

func (e *IncompleteError) Error() string {
	return fmt.Sprintf("only the oldest %d of %d messages are indexed so far: search again in a moment for the rest", e.Done, e.Total)
}

// Search returns the best hits first; filters alone give the newest messages.
// It first indexes what is new. If that takes more than a few seconds, or half
// the time that ctx has left, it returns what it finds and an *IncompleteError.
func (x *Index) Search(ctx context.Context, q Query) ([]Hit, error) {
	if x.absent() {
		return nil, nil
	}
	asked, limit := parse(q), min(cmp.Or(max(q.Limit, 0), DefaultLimit), MaxLimit)
	wanted := searchEffort
	wanted.messages = max(wanted.messages, limit)
	for retried := false; ; retried = true {
		late, err := x.catchUpBriefly(ctx)
		if err != nil {
			return nil, err
		}
		var found []match
		var done, total int
		err = x.scan(ctx, wanted, func(s *scan) (err error) {
			done, total = s.logs.progress()
			found, err = s.answer(ctx, asked)
			return err
		})
		switch {
		case err != nil:
			return nil, err
		case done == 0 && total > 0 && !late: // the scan met damage, and dropped the index
			if retried {
				return nil, x.db.explain(errors.New("it failed again once rebuilt"))
			}
			continue
		case late && done < total:
			err = &IncompleteError{done, total}
		}
		return hits(found[:min(limit, len(found))]), err
	}
}

// catchUpBriefly reports whether it gave up, to leave time for a query.
func (x *Index) catchUpBriefly(ctx context.Context) (late bool, err error) {
	wait := patience
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	brief, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err = x.CatchUp(brief, nil)
	if errors.Is(err, context.DeadlineExceeded) {
		return true, ctx.Err()
	}
	return false, err
}

func (x *Index) scan(ctx context.Context, e effort, f func(*scan) error) error {
	return x.db.transact(ctx, false, func(tx *sql.Tx) error {
		logs, err := loadMarks(tx, x.store)
		if err != nil {
			return err
		}
		total, _ := logs.progress()
		return f(&scan{tx: tx, store: x.store, logs: logs, total: total, effort: e, admits: "true"})
	})
}

// A match is a candidate that has been read.
type match struct {
	candidate
	hit   Hit
	close termSet // the terms around its snippet
}

// answer returns the matches of a question, best first.
func (s *scan) answer(ctx context.Context, asked question) ([]match, error) {
	if s.total == 0 {
		return nil, nil
	}
	if err := s.restrict(ctx, asked.filter); err != nil {
		return nil, err
	}
	if asked.blank && (asked.filter.dated() || len(asked.filter.kinds) > 0) {
		entries, err := s.newest(ctx, "", s.effort.messages)
		if err != nil {
			return nil, err
		}
		latest := make([]candidate, len(entries))
		for i, e := range entries {
			latest[i] = candidate{entry: e}
		}
		return s.examine(ctx, latest, nil)
	}
	lists, err := s.gather(ctx, asked.terms)
	if err != nil {
		return nil, err
	}
	return s.examine(ctx, shortlist(merge(lists), lists, s.effort.messages), lists)
}

// examine reads candidates from the log, and returns them best first.
func (s *scan) examine(ctx context.Context, candidates []candidate, lists []postings) ([]match, error) {
	r := newReader(lists)
	var found []match
	for _, c := range candidates {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		log, known := s.logs.of(c.entry)
		if !known {
			return nil, errStale
		}
		page, err := log.page(s.store, c.id())
		if err != nil {
			continue // an agent's log that has been deleted
		}
		for _, part := range page.Parts() {
			if c.is(part.Kind) {
				got := r.read(part)
				c.rerate(lists, got)
				found = append(found, match{c, Hit{c.id(), log.agent, part.Kind, part.Imported, part.Date, got.snippet()}, got.close})
			}
		}
	}
	slices.SortFunc(found, func(a, b match) int { return byScore(a.candidate, b.candidate) })
	return repeatsLast(found), nil
}

// repeatsLast moves a match behind the others if a better one shows the same
// text, as a file that was read many times does.
func repeatsLast(found []match) []match {
	var firsts, repeats []match
	seen := map[string]bool{}
	for _, m := range found {
		if seen[m.hit.Snippet] && m.score > 0 {
			repeats = append(repeats, m)
		} else {
			firsts = append(firsts, m)
		}
		seen[m.hit.Snippet] = true
	}
	return append(firsts, repeats...)
}

func hits(found []match) []Hit {
	var list []Hit
	for _, m := range found {
		list = append(list, m.hit)
	}
	return list
}
