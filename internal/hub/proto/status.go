package proto

import (
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// Status is the state of the hub. It is sent first, and again when it changes.
type Status struct {
	Version int `json:"version"` // counts the changes

	Ready      bool          `json:"ready"`   // the sign-in check has answered, so turns can start
	Account    model.Account `json:"account"` // zero until Ready
	Pick       chat.Pick     `json:"pick"`
	Plan       bool          `json:"plan,omitempty"`
	Goal       string        `json:"goal,omitempty"`
	GoalPaused bool          `json:"goal_paused,omitempty"`

	Messages     int `json:"messages"` // ids in the log
	ViewLines    int `json:"view_lines"`
	ViewBytes    int `json:"view_bytes"`
	ContextLeft  int `json:"context_left"` // percent of the view that is free before it folds
	Unsummarized int `json:"unsummarized"` // the chat's own messages that have no line yet
	ImportLeft   int `json:"import_left"`  // imported messages that have no line yet
	// Summarizing is set while the chat's own lines are being written and none fails.
	Summarizing bool `json:"summarizing,omitempty"`
	// SummaryFault is why the summariser is waiting to try again, if it is.
	SummaryFault string `json:"summary_fault,omitempty"`
	// DiskFault is why the log cannot be written, if it cannot.
	DiskFault string `json:"disk_fault,omitempty"`

	Turn    Activity   `json:"turn,omitzero"`     // the turn, or the goal's check between two turns
	Agents  []Activity `json:"agents,omitempty"`  // those at work or queued, oldest first
	Shells  []Running  `json:"shells,omitempty"`  // the user's own commands
	Waiting []string   `json:"waiting,omitempty"` // messages that can still be taken back, oldest first
}

// Busy reports whether a turn, an agent or a command is under way.
func (s Status) Busy() bool { return s.Turn.Phase != Idle || len(s.Agents) > 0 || len(s.Shells) > 0 }

// Activity is what the chat's turn or an agent is doing.
type Activity struct {
	Agent string    `json:"agent,omitempty"`
	Phase Phase     `json:"phase"`
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"` // the end of a phase that waits for a time
	Calls []Running `json:"calls,omitempty"`
}

// Phase is a stage of an Activity.
type Phase string

// The phases of an activity.
const (
	Idle              Phase = ""
	Queued            Phase = "queued"    // about to start, or an agent that waits for a place
	AwaitingSummaries Phase = "summaries" // too much is unsummarized; lasts a few seconds at most
	Working           Phase = "working"   // the model writes, or its calls run
	Retrying          Phase = "retrying"  // the service is busy
	AwaitingLimit     Phase = "limit"     // the plan's limit is reached
	CheckingGoal      Phase = "goal"
)

// Running is a tool call, or a command of the user's, that has no result yet.
type Running struct {
	Call  chat.Message `json:"call"`
	Since time.Time    `json:"since"`
}
