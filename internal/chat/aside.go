package chat

import "time"

// An Aside is something that was shown but is no part of the log. Asides are
// kept in a display file beside each log, which may be lost without harm.
type Aside struct {
	At   int       `json:"at"` // how many ids the log had: the aside stands before this one
	Kind AsideKind `json:"kind"`

	Text    string        `json:"text,omitempty"`
	Usage   Usage         `json:"usage,omitzero"`
	Agent   string        `json:"agent,omitempty"`
	Call    int           `json:"call,omitempty"`
	Took    time.Duration `json:"took,omitempty"`
	Outcome Outcome       `json:"outcome,omitzero"`
}

// AsideKind says which fields of an Aside are set.
type AsideKind string

// The kinds of aside.
const (
	Thought   AsideKind = "thought" // Text is the model's summarized thinking
	CacheLine AsideKind = "cache"   // Usage is what the reply before it consumed
	Timing    AsideKind = "timing"  // the call with id Call ran for Took and had Outcome; its echo follows
	AgentCall AsideKind = "agent"   // in the chat's file: here Agent made the call with id Call in its own log
)
