// Package modeltest has what the tests of model backends share: a host that
// takes down what it is told, requests, and the real Claude Code on the fake API.
package modeltest

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"mugen/internal/model"
)

// Output is what a Host's tools answer, unless it has an OnCall.
const Output = "the output"

// A Host is a model.Host for tests. Its zero value is ready for use.
type Host struct {
	OnCall  func(context.Context, model.ToolCall) model.ToolResult
	OnEvent func(model.Event)

	mu      sync.Mutex
	events  []model.Event
	story   []string
	waiting []model.Block
}

// Type has the user send a message, which the next Steer hands in.
func (h *Host) Type(blocks ...model.Block) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting = append(h.waiting, blocks...)
}

// Observe implements model.Host.
func (h *Host) Observe(e model.Event) {
	h.mu.Lock()
	h.events = append(h.events, e)
	h.mu.Unlock()
	switch e := e.(type) {
	case model.Thought:
		h.tell("thought: %s", e.Text)
	case model.Said:
		h.tell("said: %s", e.Text)
	case model.Searched:
		h.tell("searched: %s", e.Call.Input)
	case model.Answered:
		h.tell("answered")
	}
	if h.OnEvent != nil {
		h.OnEvent(e)
	}
}

// Call implements model.Host.
func (h *Host) Call(ctx context.Context, call model.ToolCall) model.ToolResult {
	h.tell("%s: %s", call.Name, call.Input)
	if h.OnCall != nil {
		return h.OnCall(ctx, call)
	}
	return model.ToolResult{Text: Output}
}

// Steer implements model.Host.
func (h *Host) Steer() (blocks []model.Block) {
	h.mu.Lock()
	blocks, h.waiting = h.waiting, nil
	h.mu.Unlock()
	for _, b := range blocks {
		h.tell("user: %s", b.Text)
	}
	return blocks
}

func (h *Host) tell(format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.story = append(h.story, fmt.Sprintf(format, args...))
}

// Story returns what a chat would keep of the conversation so far, such as
// "said: Hello.", "shell: {}", "user: Stop." and "answered".
func (h *Host) Story() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.story)
}

// Seen returns the events of a type that h has observed.
func Seen[E model.Event](h *Host) (found []E) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}
