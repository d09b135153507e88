package hub

import (
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// An Event is news for a front end. Where it has an Agent, that names whose log
// it concerns, and is empty for the chat's.
type Event interface{ event() }

type (
	// Logged is a whole message that is now safely in a log. A reply replaces the
	// deltas that led to it.
	Logged struct {
		Agent   string
		Message chat.Message
	}

	// Shown is an aside that went to a log's display file. A thought replaces the
	// deltas that led to it.
	Shown struct {
		Agent string
		Aside chat.Aside
	}

	// Delta is more of the reply or the thinking being written.
	Delta struct {
		Agent    string
		Text     string
		Thinking bool
	}

	// Void withdraws the deltas that nothing has replaced.
	Void struct{ Agent string }

	// Output is the end of what a running command has printed so far.
	Output struct {
		Agent string
		Call  int // the id of the call, or of the user's "!command"
		Tail  string
	}

	// TakenBack answers TakeBack.
	TakenBack struct{ Message Send }

	// Notice is for the user now, and is not kept.
	Notice struct{ Text string }

	// GaveUp says that work ends at a plan's limit, which only a Person waits out.
	GaveUp struct{ Text string }

	// TurnEnded follows the last message of a turn.
	TurnEnded struct {
		Reply string // the final reply; empty if there was none
		Err   error  // why it got no answer; nil if it did, or the user stopped it
	}
)

// Status is the state of the hub. It is sent first, and again when it changes.
type Status struct {
	Version int // counts the changes

	Pick       chat.Pick
	Plan       bool
	Goal       string
	GoalPaused bool
	Account    model.Account // zero until the sign-in check has answered

	Messages     int // ids in the log
	ViewLines    int
	ViewBytes    int
	ContextLeft  int // percent of the view that is free before it folds
	Unsummarized int // the chat's own messages that have no line yet
	ImportLeft   int // imported messages that have no line yet
	// Summarizing is set while the chat's own lines are being written and none fails.
	Summarizing bool
	// SummaryFault is why the summariser is waiting to try again, if it is.
	SummaryFault string
	// DiskFault is why the log cannot be written, if it cannot.
	DiskFault string

	Turn    Activity   // the turn, or what stands between two turns
	Agents  []Activity // those at work or queued, oldest first
	Shells  []Running  // the user's own commands
	Waiting []string   // messages not yet handed over, oldest first
}

// Busy reports whether a turn, an agent or a command is under way.
func (s Status) Busy() bool { return s.Turn.Phase != Idle || len(s.Agents) > 0 || len(s.Shells) > 0 }

// Activity is what the chat's turn or an agent is doing.
type Activity struct {
	Agent string
	Phase Phase
	Since time.Time
	Until time.Time // when Retrying or AwaitingLimit ends
	Calls []Running
}

// Phase is a stage of an Activity.
type Phase int

// The phases of an activity.
const (
	Idle              Phase = iota
	Working                 // the model writes, or its calls run
	AwaitingSummaries       // too much is unsummarized; lasts a few seconds at most
	Retrying                // the service is busy
	AwaitingLimit           // the plan's limit is reached
	CheckingGoal
	Queued // about to start, or an agent that waits for a place
)

// Running is a tool call, or a command of the user's, that has no result yet.
type Running struct {
	Call  chat.Message
	Since time.Time
}

func (Logged) event()    {}
func (Shown) event()     {}
func (Delta) event()     {}
func (Void) event()      {}
func (Output) event()    {}
func (TakenBack) event() {}
func (Notice) event()    {}
func (GaveUp) event()    {}
func (TurnEnded) event() {}
func (Status) event()    {}
