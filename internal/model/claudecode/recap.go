package claudecode

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"
	"sync"

	"mugen/internal/model"
)

//go:embed recap.md
var recapPrompt string

// A recap is a host that remembers what passes through it. A new process cannot
// be given another's history, but it can be told of it, so that the model does
// not repeat a call or lose a message that was handed in.
type recap struct {
	model.Host

	mu    sync.Mutex
	steps []step
}

// A step is one thing that happened. As JSON, no text in it can pass for another step.
type step struct {
	Said   string          `json:"you_said,omitempty"`
	Tool   string          `json:"you_called,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	Result string          `json:"result,omitempty"`
	Failed bool            `json:"failed,omitempty"`

	steering []model.Block // stands for itself, as the user's words
}

func (r *recap) Observe(e model.Event) {
	switch e := e.(type) {
	case model.Said:
		r.add(step{Said: e.Text})
	case model.Searched:
		r.addCall(e.Call, e.Result)
	}
	r.Host.Observe(e)
}

func (r *recap) Call(ctx context.Context, call model.ToolCall) model.ToolResult {
	result := r.Host.Call(ctx, call)
	r.addCall(call, result)
	return result
}

func (r *recap) Steer() []model.Block {
	blocks := r.Host.Steer()
	if len(blocks) > 0 {
		r.add(step{steering: blocks})
	}
	return blocks
}

func (r *recap) addCall(call model.ToolCall, result model.ToolResult) {
	r.add(step{Tool: call.Name, Input: call.Input, Result: result.Text, Failed: result.Failed})
}

func (r *recap) add(s step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steps = append(r.steps, s)
}

// blocks returns what to add to the first message; nothing, if nothing has
// happened. No call may be running.
func (r *recap) blocks() []model.Block {
	if len(r.steps) == 0 {
		return nil
	}
	blocks := []model.Block{{Text: recapPrompt}}
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for i, s := range r.steps {
		if s.steering != nil {
			blocks = append(blocks, s.steering...)
			continue
		}
		_ = encoder.Encode(s) // Input was parsed as JSON
		if i+1 == len(r.steps) || r.steps[i+1].steering != nil {
			blocks = append(blocks, model.Block{Text: lines.String()})
			lines.Reset()
		}
	}
	return blocks
}
