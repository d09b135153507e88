package proto

import (
	"time"

	"mugen/internal/chat"
)

// An Event is news for a front end. Where it has an Agent, that names whose log
// it concerns, and is empty for the chat's.
type Event interface{ event() }

type (
	// Logged is a whole message that is now safely in a log. A reply replaces the
	// deltas that led to it.
	Logged struct {
		Agent   string       `json:"agent,omitempty"`
		Message chat.Message `json:"message"`
	}

	// Shown is an aside that went to a log's display file. A thought replaces the
	// deltas that led to it.
	Shown struct {
		Agent string     `json:"agent,omitempty"`
		Aside chat.Aside `json:"aside"`
	}

	// Delta is more of the reply or the thinking being written.
	Delta struct {
		Agent    string `json:"agent,omitempty"`
		Text     string `json:"text"`
		Thinking bool   `json:"thinking,omitempty"`
	}

	// Void withdraws the deltas that nothing has replaced.
	Void struct {
		Agent string `json:"agent,omitempty"`
	}

	// Output is the end of what a running command has printed so far.
	Output struct {
		Agent string `json:"agent,omitempty"`
		Call  int    `json:"call"` // the id of the call, or of the user's "!command"
		Tail  string `json:"tail"`
	}

	// Notice is for the user now, and is not kept.
	Notice struct {
		Text string `json:"text"`
	}

	// GaveUp says that work ends at a plan's limit, which a script does not wait out.
	GaveUp struct {
		Text   string    `json:"text"`
		Resets time.Time `json:"resets,omitzero"`
	}

	// TurnEnded follows the last message of a turn.
	TurnEnded struct {
		// Tickets names the messages that the turn answered. A turn that a report
		// or a goal started names the message that led to that.
		Tickets []Ticket `json:"tickets,omitempty"`
		Reason  Reason   `json:"reason"`
		Reply   string   `json:"reply,omitempty"`   // the final reply, if there was any
		Failure string   `json:"failure,omitempty"` // for the user, if Reason.Failed
	}

	// Missed stands for the events that a reader was too slow to take. It should
	// drop its deltas and read from the logs what it lacks: the chat's had
	// Messages ids. The status, the deltas and the output of the moment follow.
	Missed struct {
		Messages int `json:"messages"`
	}
)

// A Reason is why a turn ended.
type Reason string

// The reasons. All but the first two are failures.
const (
	Answered    Reason = "answered"
	Stopped     Reason = "stopped"      // by the user
	Silent      Reason = "silent"       // the model said nothing
	Declined    Reason = "declined"     // the model refused, or was cut short
	Unavailable Reason = "unavailable"  // the service is busy, unreachable or broken
	UsageLimit  Reason = "usage_limit"  // the plan's limit is reached
	Unusable    Reason = "unusable"     // the user must sign in, pay or pick another model
	Rejected    Reason = "rejected"     // the service will not take the request
	ContextFull Reason = "context_full" // it does not fit the model's window
)

// Failed reports whether a turn that ended so has left its message unanswered
// against the user's will.
func (r Reason) Failed() bool { return r != Answered && r != Stopped }

func (Logged) event()    {}
func (Shown) event()     {}
func (Delta) event()     {}
func (Void) event()      {}
func (Output) event()    {}
func (Notice) event()    {}
func (GaveUp) event()    {}
func (TurnEnded) event() {}
func (Missed) event()    {}
func (Status) event()    {}
