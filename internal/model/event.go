package model

import (
	"time"

	"mugen/internal/chat"
)

// An Event is something that happened in a conversation.
type Event interface{ event() }

type (
	// Started says that a response has begun, so what its request wrote to the
	// cache can be read.
	Started struct{}

	// Delta is more of the text or thinking being written. It is only for show:
	// the whole follows as Said or Thought, or Void withdraws it.
	Delta struct {
		Text     string
		Thinking bool
	}

	// Void withdraws the deltas since the last Said or Thought.
	Void struct{}

	// Said is a finished run of reply text, never blank.
	Said struct{ Text string }

	// Thought is a finished run of summarized thinking, never blank.
	Thought struct{ Text string }

	// Searched is a web search that the service ran itself.
	Searched struct {
		Call   ToolCall
		Result ToolResult
	}

	// Used is what one request consumed, whether or not it went well.
	Used struct {
		Usage chat.Usage
		// Size is the length of the request's prompt in tokens. Usage can be many
		// times that, since it sums the calls that the service makes for a search.
		Size int
		// OnPlan says that a plan covered the request. Any other is billed.
		OnPlan bool
	}

	// Notice is something that the user should be told, once however often it
	// comes: a sentence or two.
	Notice struct{ Text string }

	// Retrying says that the service is busy, and will be asked again after Wait.
	Retrying struct{ Wait time.Duration }

	// Limited is news of the plan's limits.
	Limited struct{ Limits Limits }

	// Answered says that the model has ended its turn.
	Answered struct{}
)

func (Started) event()  {}
func (Delta) event()    {}
func (Void) event()     {}
func (Said) event()     {}
func (Thought) event()  {}
func (Searched) event() {}
func (Used) event()     {}
func (Notice) event()   {}
func (Retrying) event() {}
func (Limited) event()  {}
func (Answered) event() {}
