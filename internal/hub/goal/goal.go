// Package goal decides when a standing goal is checked, and what follows from a
// check's answer. It is a state machine, and touches no file, clock or model.
//
//	Set --> working -----MakeDue----> due --BeginCheck--> checking --Judge--> dropped
//	           ^                                             |
//	           +---------------- Judge: not met -------------+
//
// A turn that starts in any state puts the goal back to working.
package goal

import (
	"fmt"
	"hash/maphash"

	"mugen/internal/chat"
)

const (
	// maxIdleTurns is how many turns in a row may bring a goal no closer.
	maxIdleTurns  = 4
	reminderChars = 8000
)

// A Goal keeps turns coming until a check finds it met. Its zero value is no goal.
type Goal struct {
	text  string
	state state

	// A turn makes progress if it tries a call that none has tried before, and
	// the check does not find it stuck.
	tried     map[uint64]bool
	triedNew  bool // since the last check
	idleTurns int
}

type state int

const (
	working state = iota
	due
	checking
)

// Set replaces the goal. An empty text drops it.
func (g *Goal) Set(text string) { *g = Goal{text: text, tried: make(map[uint64]bool)} }

// Text returns the goal, or "" if there is none.
func (g *Goal) Text() string { return g.text }

// Reminder returns as much of the goal as a model is told with each request.
func (g *Goal) Reminder() string { return chat.Clip(g.text, reminderChars) }

// TurnStarted makes a check that is due or running pointless.
func (g *Goal) TurnStarted() { g.state = working }

// MakeDue asks for a check: a turn has answered, or mugen has started.
func (g *Goal) MakeDue() {
	if g.text != "" {
		g.state = due
	}
}

// UserSpoke gives the goal a fresh chance to make progress.
func (g *Goal) UserSpoke() { g.idleTurns = 0 }

var callSeed = maphash.MakeSeed()

// Tried takes note of a tool call.
func (g *Goal) Tried(call string) {
	key := maphash.String(callSeed, call)
	if g.text != "" && !g.tried[key] {
		g.tried[key] = true
		g.triedNew = true
	}
}

// Due reports whether a check should begin.
func (g *Goal) Due() bool { return g.state == due }

// BeginCheck says that a check has begun.
func (g *Goal) BeginCheck() { g.state = checking }

// Checking reports whether the check that has begun is still wanted.
func (g *Goal) Checking() bool { return g.state == checking }

// AbandonCheck says that the check will give no answer, so that one is due again.
func (g *Goal) AbandonCheck() {
	if g.state == checking {
		g.state = due
	}
}

// A Decision is what follows from a check.
type Decision struct {
	Next Next
	Note string // for the log
}

// Next is a kind of Decision.
type Next int

// The kinds of decision.
const (
	Met      Next = iota // the goal has been dropped
	Continue             // the note starts a turn
	Pause                // nothing happens until the user speaks
)

// Judge ends a check with its answer.
func (g *Goal) Judge(answer string) Decision {
	verdict, reason := parse(answer)
	g.idleTurns++
	if g.triedNew && verdict != stuck {
		g.idleTurns = 0
	}
	g.state, g.triedNew = working, false
	switch {
	case verdict == met:
		g.Set("")
		return Decision{Met, "Goal met."}
	case verdict == waits:
		return Decision{Pause, "The goal waits for the user: " + reason}
	case g.idleTurns >= maxIdleTurns:
		return Decision{Pause, fmt.Sprintf("Goal paused after %d turns without progress: %s Send a message to go on, or /halt.", g.idleTurns, reason)}
	}
	return Decision{Continue, "Goal not met yet: " + reason + " Keep working."}
}
