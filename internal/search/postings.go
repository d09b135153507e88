package search

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"mugen/internal/store"
)

// An effort bounds what one query reads, whatever the size of the chat.
type effort struct {
	sample   int     // newest entries of each term, which tell how common it is
	postings int     // further entries in all, spent on the rarest terms first
	messages int     // candidates that are read from the log
	common   float64 // a term in a greater share of the messages is only sampled
}

// few is the count up to which a term is as good as unique: a fact, the reply
// that repeats it and the question about it are already three.
const few = 4

// postings is a term with the messages known to hold it.
type postings struct {
	term
	entries []entry // descending
	whole   bool    // no other message holds it
	count   float64 // of all that do; an estimate unless whole
	weight  float64
}

// A termSet has a bit for each of a query's posting lists.
type termSet uint64

func those(lists []postings, chosen func(postings) bool) (s termSet) {
	for i, list := range lists {
		if chosen(list) {
			s |= 1 << i
		}
	}
	return s
}

func (s termSet) weight(lists []postings) (sum float64) {
	for ; s != 0; s &= s - 1 {
		sum += lists[bits.TrailingZeros64(uint64(s))].weight
	}
	return sum
}

// A scan reads the index for one query, as it stood at one moment.
type scan struct {
	tx     *sql.Tx
	store  *store.Store
	logs   marks
	total  int // messages indexed
	effort effort
	admits string // the filter, as an SQL condition on rowid
}

// restrict makes the scan heed a filter.
func (s *scan) restrict(ctx context.Context, f filter) error {
	s.admits = "true"
	if len(f.kinds) > 0 {
		set := 0
		for _, kind := range f.kinds {
			set |= 1 << kindNumber(kind)
		}
		s.admits += fmt.Sprintf(" AND %d >> (rowid >> %d & %d) & 1", set, kindShift, kindMask)
	}
	if !f.dated() {
		return nil
	}
	during := "true"
	if !f.after.IsZero() {
		during += fmt.Sprintf(" AND date >= %d", f.after.UnixMilli())
	}
	if !f.before.IsZero() {
		during += fmt.Sprintf(" AND date < %d", f.before.UnixMilli())
	}
	// Dates mostly rise with ids, so the range spares most of the look-ups.
	var first, last entry
	err := s.tx.QueryRowContext(ctx, `SELECT ifnull(min(entry), 1), ifnull(max(entry), 0) FROM dates WHERE `+during).Scan(&first, &last)
	s.admits += fmt.Sprintf(" AND rowid BETWEEN %d AND %d AND (SELECT %s FROM dates WHERE entry = found.rowid)", first, last, during)
	return err
}

// newest returns up to limit entries that the filter admits, in descending
// order: those that match, or with no match all.
func (s *scan) newest(ctx context.Context, match string, limit int) ([]entry, error) {
	from, args := "dates found WHERE", []any{}
	if match != "" {
		from, args = "words found WHERE words MATCH ? AND", []any{match}
	}
	// One string crosses from SQLite several times faster than a row each.
	var list sql.NullString
	err := s.tx.QueryRowContext(ctx, fmt.Sprintf(`SELECT group_concat(e) FROM (SELECT rowid e FROM %s %s ORDER BY rowid DESC LIMIT %d)`,
		from, s.admits, limit), args...).Scan(&list)
	if err != nil || !list.Valid {
		return nil, err
	}
	entries := make([]entry, 0, strings.Count(list.String, ",")+1)
	for number := range strings.SplitSeq(list.String, ",") {
		e, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry(e))
	}
	return entries, nil
}

// gather returns the posting lists of terms, rarest first.
func (s *scan) gather(ctx context.Context, terms []term) ([]postings, error) {
	var lists []postings
	for queue := slices.Clone(terms); len(queue) > 0 && len(lists) < maxTerms; queue = queue[1:] {
		list := postings{term: queue[0]}
		if slices.ContainsFunc(lists, func(p postings) bool { return p.match == list.match }) {
			continue
		}
		if err := s.read(ctx, &list, s.effort.sample); err != nil {
			return nil, err
		}
		if len(list.entries) == 0 {
			queue = append(queue, list.parts...)
		}
		lists = append(lists, list)
	}
	slices.SortStableFunc(lists, func(a, b postings) int { return cmp.Compare(a.count, b.count) })
	budget := s.effort.postings
	for i := range lists {
		list := &lists[i]
		if !list.whole && !s.isCommon(*list) && list.count < float64(budget) {
			if err := s.read(ctx, list, budget); err != nil {
				return nil, err
			}
			budget -= len(list.entries)
		}
	}
	return lists, s.intersect(ctx, lists)
}

// read fills a list with up to limit entries, and weighs it by its rarity.
func (s *scan) read(ctx context.Context, list *postings, limit int) (err error) {
	list.entries, err = s.newest(ctx, list.match, limit)
	if err != nil {
		return err
	}
	list.count, list.whole = float64(len(list.entries)), len(list.entries) < limit
	if !list.whole {
		if oldest := list.entries[limit-1]; oldest.log() == 0 {
			list.count *= float64(s.total) / float64(s.logs[0].next-oldest.id())
		}
	}
	list.weight = list.boost * math.Log(float64(s.total+1)/max(list.count, 1))
	return nil
}

func (s *scan) isCommon(list postings) bool {
	return list.count > max(few, s.effort.common*float64(s.total))
}

// intersect adds, to lists that were too long to read, the messages that hold
// the rarest of the terms together. That finds an old message made of common words.
func (s *scan) intersect(ctx context.Context, lists []postings) error {
	const most = 4 // more terms would more likely include one that the message lacks
	var rarest []*postings
	var matches []string
	for i := range lists {
		// A unique term needs no help, and may well occur only in the question.
		if lists[i].count > few && !s.isCommon(lists[i]) && len(rarest) < most {
			rarest, matches = append(rarest, &lists[i]), append(matches, "("+lists[i].match+")")
		}
	}
	if len(rarest) < 2 || !slices.ContainsFunc(rarest, func(p *postings) bool { return !p.whole }) {
		return nil
	}
	together, err := s.newest(ctx, strings.Join(matches, " AND "), s.effort.sample)
	for _, list := range rarest {
		list.entries = append(list.entries, together...)
		slices.SortFunc(list.entries, func(a, b entry) int { return cmp.Compare(b, a) })
		list.entries = slices.Compact(list.entries)
	}
	return err
}
