package hub

import (
	"slices"

	"mugen/internal/hub/inbox"
	"mugen/internal/hub/journal"
)

// The gate is the one place that says whether work may start.
//
// Nothing starts unless it can be paid for and logged. Beyond that, a source of
// work can be paused: what it has put in an inbox stays there, and starts
// nothing. A message from the user resumes every source, and anything else that
// is new resumes its own. The pauses are saved, so a restart resumes none.
type gate struct {
	workers *workers
	journal *journal.Journal
	oneOff  bool

	ready  bool           // the sign-in check has answered
	paused []inbox.Source // sorted
	// skipGoal is set while a one-off leaves alone a goal that it did not set.
	skipGoal bool
}

func newGate(w *workers, j *journal.Journal, attendance Attendance) *gate {
	oneOff := attendance == OneOff
	return &gate{workers: w, journal: j, oneOff: oneOff, skipGoal: oneOff}
}

// open reports whether any work can start now.
func (g *gate) open() bool { return g.ready && !g.workers.closing() && g.journal.Fault() == nil }

// allows reports whether one of the sources may start work, now or as soon as
// the gate is open.
func (g *gate) allows(sources ...inbox.Source) bool {
	return slices.ContainsFunc(sources, func(source inbox.Source) bool {
		skipped := source == inbox.Goal && g.skipGoal
		return !skipped && !g.isPaused(source)
	})
}

// admits reports whether one of the sources may start work now.
func (g *gate) admits(sources ...inbox.Source) bool { return g.open() && g.allows(sources...) }

// admitsSummaries reports whether summaries may start now. A one-off that is not
// busy is about to exit, and would pay for lines that it never gets.
func (g *gate) admitsSummaries(busy bool) bool { return g.open() && (busy || !g.oneOff) }

func (g *gate) isPaused(source inbox.Source) bool { return slices.Contains(g.paused, source) }

func (g *gate) pause(sources ...inbox.Source) {
	all := slices.Concat(g.paused, sources)
	slices.Sort(all)
	g.paused = slices.Compact(all)
}

func (g *gate) resume(source inbox.Source) {
	g.paused = slices.DeleteFunc(slices.Clone(g.paused), func(s inbox.Source) bool { return s == source })
	if source == inbox.Goal {
		g.skipGoal = false
	}
}

// resumeAll returns the sources that were paused.
func (g *gate) resumeAll() []inbox.Source {
	paused := g.paused
	g.paused = nil
	return paused
}
