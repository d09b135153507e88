// Package proto is all that passes between the hub and a front end: commands
// one way, events and the status the other. It is plain data, and each piece
// comes back from JSON as it went in.
package proto

import "errors"

// A Conn is a front end's connection to the hub. It is safe for concurrent use.
type Conn interface {
	// Do carries out a command. After an error, which is an *Error, nothing has
	// happened. After success Status shows the outcome. That is saved too, unless
	// the status has a DiskFault.
	Do(Command) (Receipt, error)
	// Typing says that the user is writing a message, so that its turn starts
	// sooner. It does not block.
	Typing(text string)
	// Status returns the latest status, which Events may not have reached yet.
	Status() Status
	// Events returns the hub's news in order, starting with a Status. The hub
	// never waits for the reader: see Missed. The channel is closed after the
	// last event.
	Events() <-chan Event
}

// A Ticket names a command that the hub has carried out. Zero names none.
type Ticket int

// A Receipt is the hub's answer to a command.
type Receipt struct {
	Ticket    Ticket `json:"ticket"`
	TakenBack Send   `json:"taken_back,omitzero"` // the answer to TakeBack
}

// An Error is why the hub refused a command.
type Error struct {
	Code Code   `json:"code"`
	Text string `json:"text"` // for the user
}

func (e *Error) Error() string { return e.Text }

// Is reports whether target is an Error with the same code.
func (e *Error) Is(target error) bool {
	other, ok := errors.AsType[*Error](target)
	return ok && other.Code == e.Code
}

// A Code sorts errors by what can be done about them.
type Code string

// The codes of an Error.
const (
	Invalid   Code = "invalid"   // the command will never work as it is
	NotFound  Code = "not_found" // there is no such agent, goal or waiting message
	DiskFault Code = "disk"      // it could not be saved, and may work later
	Closed    Code = "closed"    // the hub has ended
)

// ErrClosed is what Do returns once the hub is ending.
var ErrClosed = &Error{Closed, "mugen is closing"}
