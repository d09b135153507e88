package api

import (
	"context"
	"slices"
	"sync"

	"mugen/internal/model"
	"mugen/internal/sys/rescue"
)

// maxPauses bounds how often in a row the service may pause its own tool loop.
const maxPauses = 10

// A conversation is one call of Converse.
type conversation struct {
	backend  *Backend
	request  model.Request
	host     model.Host
	body     *body
	searches searches
}

func (c *conversation) run(ctx context.Context) error {
	var input []block // the user's side of the next step
	for pauses := 0; ; {
		r, err := c.step(ctx, input)
		if err != nil {
			return err
		}
		if r.StopReason == "refusal" {
			c.host.Observe(model.Void{})
			return model.Failf(model.Stopped, "stopped: refusal")
		}
		r.report(c.searches)
		add(c.body, "assistant", r.replay())

		if pauses++; r.StopReason != "pause_turn" {
			pauses = 0
		}
		switch calls := r.calls(); {
		case r.StopReason == "tool_use" && len(calls) > 0:
			if input = c.runCalls(ctx, calls); ctx.Err() != nil {
				return ctx.Err() // without Steer, whose blocks could no longer be sent
			}
			input = append(input, blocksOf(c.host.Steer())...)
		case r.StopReason == "pause_turn" && pauses <= maxPauses:
			input = nil
		case r.StopReason == "model_context_window_exceeded":
			return model.Outgrown()
		case len(calls) == 0 && (r.StopReason == "end_turn" || r.StopReason == "stop_sequence"):
			c.host.Observe(model.Answered{})
			if input = blocksOf(c.host.Steer()); len(input) == 0 {
				return nil
			}
		default:
			return model.Failf(model.Stopped, "stopped: %s", r.StopReason)
		}
	}
}

// step adds input to the conversation and gets a whole response to it.
func (c *conversation) step(ctx context.Context, input []block) (*response, error) {
	before := len(c.body.json)
	add(c.body, "user", input)
	for retry := (model.Retry{Role: c.request.Role, Host: c.host}); ctx.Err() == nil; {
		r, failure := c.backend.ask(ctx, c.body.bytes(), c.host)
		if failure == nil {
			return r, nil
		}
		if ctx.Err() == nil {
			c.host.Observe(model.Void{})
		}
		if failure.Cause == model.Rejected && withoutImages(input, "(image left out: "+failure.Reason+")") {
			c.body.json = c.body.json[:before]
			add(c.body, "user", input)
		} else if err := retry.Wait(ctx, failure); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// runCalls runs neighbouring calls that only read side by side, and any other
// alone. It begins none once ctx has ended.
func (c *conversation) runCalls(ctx context.Context, calls []call) []block {
	results := make([]block, len(calls))
	var reading sync.WaitGroup
	for i, next := range calls {
		run := func() {
			defer rescue.Terminal()
			if ctx.Err() == nil {
				results[i] = resultBlock(next.id, c.host.Call(ctx, next.ToolCall))
			}
		}
		if slices.ContainsFunc(c.request.Tools, func(t model.ToolSpec) bool { return t.Name == next.Name && t.Overlaps }) {
			reading.Go(run)
		} else {
			reading.Wait()
			run()
		}
	}
	reading.Wait()
	return results
}
