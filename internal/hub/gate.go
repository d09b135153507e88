package hub

import (
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/journal"
)

// The gate is the one place that says whether work may start.
//
// Nothing starts unless it can be paid for and logged. Beyond that, what a stop
// has paused starts nothing until a message of the user's is logged: the goal,
// and each item that was in the inbox then. Pauses are saved, so a restart ends none.
type gate struct {
	workers *workers
	journal *journal.Journal
	oneOff  bool

	ready      bool // the sign-in check has answered
	goalPaused bool
	skipGoal   bool // a one-off leaves alone a goal that it did not set
}

func newGate(w *workers, j *journal.Journal, attendance Attendance) *gate {
	oneOff := attendance == OneOff
	return &gate{workers: w, journal: j, oneOff: oneOff, skipGoal: oneOff}
}

// isOpen reports whether any work at all may start now.
func (g *gate) isOpen() bool { return g.ready && !g.workers.closing() && g.journal.Fault() == nil }

// mayAnswer reports whether a run may start for what is in an inbox.
func (g *gate) mayAnswer(b *inbox.Inbox) bool { return g.isOpen() && b.Due() }

// mayCheckGoal reports whether a check of the goal may start.
func (g *gate) mayCheckGoal() bool { return g.isOpen() && g.goalInForce() }

// maySummarize reports whether summaries may start. A one-off that is not busy
// is about to exit, and would pay for lines that it never gets.
func (g *gate) maySummarize(busy bool) bool { return g.isOpen() && (busy || !g.oneOff) }

// goalInForce reports whether the goal, if there is one, is to be worked on.
func (g *gate) goalInForce() bool { return !g.goalPaused && !g.skipGoal }

func (g *gate) pauseGoal() { g.goalPaused = true }

func (g *gate) unpauseGoal() { g.goalPaused, g.skipGoal = false, false }
