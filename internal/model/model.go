// Package model is the one interface to a language model: a request goes in,
// events stream out, tools are called back and steering messages handed in.
// Packages api and claudecode implement it, and nothing above knows which.
package model

import (
	"context"
	"encoding/json"

	"mugen/internal/chat"
)

// A Backend runs conversations. It is safe for concurrent use.
type Backend interface {
	// Converse runs req until the model has answered and host has nothing more
	// to hand in. It returns nil, the context's error or a *Failure, and makes
	// no call to host after that.
	Converse(ctx context.Context, req Request, host Host) error
	// Warm prepares for a request like req, whose Blocks are not known yet.
	// It does not block, and is cheap to repeat.
	Warm(req Request)
	// Account says who pays. It spends nothing, and fails with a *Failure if no
	// conversation could run.
	Account(ctx context.Context) (Account, error)
	// Close releases what the backend keeps between conversations.
	Close() error
}

// A Host is the other side of a conversation.
type Host interface {
	// Observe is told what happens, in order.
	Observe(Event)
	// Call runs a tool. The text before a call is observed before it. Calls of
	// tools that state Overlaps may overlap; any other runs alone, in the model's order.
	Call(ctx context.Context, call ToolCall) ToolResult
	// Steer is asked when tool results are about to go to the model, and after
	// each Answered. Blocks that it returns go to the model as the user's next
	// message and must not be dropped; after Answered, none ends the conversation.
	Steer() []Block
}

// Role is what a request is for.
type Role string

// The roles of a request.
const (
	Turn      Role = "turn"
	Agent     Role = "agent"
	GoalCheck Role = "goal"
	Summary   Role = "summary" // is not retried: the summariser has its own pace
)

// A Request opens a conversation.
type Request struct {
	Role      Role
	Pick      chat.Pick
	System    string
	Tools     []ToolSpec
	WebSearch bool
	Dir       string  // the work dir, which names Claude Code's transcript; the backend creates it
	Blocks    []Block // the first user message
}

// A Block is a text that is not blank, or an image.
type Block struct {
	Text  string
	Image *chat.Image
	// Mark asks that everything up to here be cached for an hour. At most one
	// block of a request has it, and no steering block does.
	Mark bool
}

// A ToolSpec describes a tool to the model.
type ToolSpec struct {
	Name        string
	Description string
	Schema      json.RawMessage // of the input
	Overlaps    bool            // its calls may run beside others
}

// A ToolCall is the model's request to run a tool. Neither field can be trusted.
type ToolCall struct {
	Name  string
	Input json.RawMessage
}

// A ToolResult answers a ToolCall.
type ToolResult struct {
	Text   string
	Images []chat.Image
	Failed bool
	// Outcome is for the screen. Where it is zero, Failed says all.
	Outcome chat.Outcome
}
