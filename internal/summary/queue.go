// Package summary writes the lines of the tree. A Queue decides which come
// next, and a Writer gets one from the model.
package summary

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/store"
)

// RetryEvery is how long a line waits after the service has failed it.
const RetryEvery = time.Minute

// importContext is how many lines before it explain an imported message.
const importContext = 4

// A Job is a line that needs the model.
type Job = prompt.Summary

// A Queue decides what to summarize. The tree itself says what is left, so a
// Queue only tracks the jobs in hand. It is for one goroutine.
type Queue struct {
	store *store.Store
	limit int
	jobs  map[chat.Span]*entry
}

type entry struct {
	job      Job
	imported bool
	running  bool
	fault    error // of the last attempt
	retry    time.Time
}

// NewQueue returns a queue that has at most limit jobs running.
func NewQueue(st *store.Store, limit int) *Queue {
	return &Queue{store: st, limit: limit, jobs: make(map[chat.Span]*entry)}
}

// Survey looks at the nodes that are next in line. It takes in hand those that
// need the model, and returns the short ones, which only need storing. Once
// they are stored, or any other node is, survey again.
func (q *Queue) Survey() (verbatim []chat.Node, err error) {
	tree := q.store.Tree()
	for _, span := range q.next(tree) {
		if q.jobs[span] != nil {
			continue
		}
		source, job, err := prepare(q.store, tree, span)
		if err := cmp.Or(tree.Err(), err); err != nil { // what could not be read looks unbuilt
			return nil, err
		}
		if len(source) <= chat.MaxLineBytes {
			verbatim = append(verbatim, chat.Node{Span: span, Text: source, Origin: chat.Verbatim})
		} else {
			q.jobs[span] = &entry{job: job, imported: q.imports().Hold(span)}
		}
	}
	return verbatim, tree.Err()
}

// next lists the first few nodes that can be built: the chat's own, then those
// that a repair asked for, then the imports'.
func (q *Queue) next(tree *store.Tree) (spans []chat.Span) {
	take := func(roots []chat.Span, skipped memory.Imports) {
		most := len(spans) + q.limit
		for span := range memory.Ready(tree, roots, skipped) {
			spans = append(spans, span)
			if len(spans) == most {
				return
			}
		}
	}
	take(chat.Cover(0, q.store.Count()), q.imports())
	if rewrites := q.store.Rewrites(); len(rewrites) > 0 && !slices.Contains(spans, rewrites[0]) {
		spans = append(spans, rewrites[0]) // one at a time, since a parent needs its new halves
	}
	var imported []chat.Span
	for _, im := range q.imports() {
		imported = append(imported, chat.Cover(im.From, im.To)...)
	}
	take(imported, nil)
	return spans
}

func (q *Queue) imports() memory.Imports { return q.store.Imports() }

// Start returns the jobs to run now, oldest first. Imports come last and take
// at most half the places, so that the chat's own lines never wait long.
func (q *Queue) Start(seen *memory.View, now time.Time) (jobs []Job) {
	waiting := slices.SortedFunc(maps.Values(q.jobs), func(a, b *entry) int { return a.job.Span.ID - b.job.Span.ID })
	running := 0
	for _, e := range waiting {
		if e.running {
			running++
		}
	}
	for _, imported := range []bool{false, true} {
		places := q.limit
		if imported {
			places = (q.limit + 1) / 2
		}
		for _, e := range waiting {
			if running < places && e.imported == imported && !e.running && !now.Before(e.retry) {
				e.running, running = true, running+1
				job := e.job
				job.Context = q.context(seen, e)
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

// context returns the lines that lead up to a job's node.
func (q *Queue) context(seen *memory.View, e *entry) (nodes []chat.Node) {
	span := e.job.Span
	if im, ok := q.imports().At(span.ID); ok && e.imported {
		before := chat.Cover(im.From, span.ID)
		for _, s := range before[max(len(before)-importContext, 0):] {
			if node, built := q.store.Node(s); built {
				nodes = append(nodes, memory.Explain(q.store, node))
			}
		}
		return nodes
	}
	position := span.End()
	if span.N == 1 {
		position = span.ID
	}
	for _, line := range seen.Lines() {
		if line.State == memory.Built && line.End() <= position {
			nodes = append(nodes, memory.Explain(q.store, line.Node))
		}
	}
	return nodes
}

// Done ends a job whose node is now in the tree.
func (q *Queue) Done(span chat.Span) { delete(q.jobs, span) }

// Fail puts a job back, to be started again in a minute or when a limit resets.
func (q *Queue) Fail(span chat.Span, err error, now time.Time) {
	e := q.jobs[span]
	e.running, e.fault, e.retry = false, err, now.Add(RetryEvery)
	if until := model.Until(err); until.After(e.retry) {
		e.retry = until
	}
}

// Fault returns why the oldest failing job fails, or nil if none does.
func (q *Queue) Fault() error {
	var oldest *entry
	for _, e := range q.jobs {
		if e.fault != nil && (oldest == nil || e.job.Span.ID < oldest.job.Span.ID) {
			oldest = e
		}
	}
	if oldest == nil {
		return nil
	}
	return oldest.fault
}

// NextRetry returns the first time after now that a failed job is due, or zero.
func (q *Queue) NextRetry(now time.Time) (next time.Time) {
	for _, e := range q.jobs {
		if e.retry.After(now) && (next.IsZero() || e.retry.Before(next)) {
			next = e.retry
		}
	}
	return next
}

// Working reports whether the chat's own lines are being written, with no failure.
func (q *Queue) Working() bool {
	working := false
	for _, e := range q.jobs {
		if !e.imported && e.fault != nil {
			return false
		}
		working = working || !e.imported
	}
	return working
}

// ImportLeft returns about how many imported messages have no line yet.
func (q *Queue) ImportLeft() int {
	left := 0
	for _, im := range q.imports() {
		for span := range memory.Ready(q.store, chat.Cover(im.From, im.To), nil) {
			left += im.To - span.ID
			break
		}
	}
	return left
}
