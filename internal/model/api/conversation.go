package api

import (
	"context"
	"slices"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/sys/rescue"
)

// maxPauses bounds how often in a row the service may pause its own tool loop.
const maxPauses = 10

// A conversation is one call of Converse.
type conversation struct {
	backend  *Backend
	request  model.Request
	model    chat.Model // less what the service has refused
	host     model.Host
	body     *body
	searches openSearches
}

func (c *conversation) run(ctx context.Context) error {
	input := blocksOf(c.request.Blocks) // the user's side of the next step
	pauses := 0                         // in a row
	for {
		r, err := c.step(ctx, input)
		if err != nil {
			return err
		}
		if r.StopReason == "refusal" {
			c.host.Observe(model.Void{})
			return r.stopped()
		}
		r.report(c.searches)
		add(c.body, "assistant", r.replay())

		if r.StopReason == "pause_turn" {
			pauses++
		} else {
			pauses = 0
		}
		switch calls := r.calls(); {
		case r.StopReason == "tool_use" && len(calls) > 0:
			input = c.runCalls(ctx, calls)
			if ctx.Err() != nil {
				return ctx.Err() // without Steer, whose blocks could no longer be sent
			}
			if len(c.searches) == 0 { // until a search has its result, the API takes only tool results
				input = append(input, blocksOf(c.host.Steer())...)
			}
		case r.StopReason == "pause_turn" && pauses <= maxPauses:
			input = nil
		case r.StopReason == "model_context_window_exceeded":
			return model.Outgrown()
		case len(calls) == 0 && (r.StopReason == "end_turn" || r.StopReason == "stop_sequence"):
			c.host.Observe(model.Answered{})
			input = blocksOf(c.host.Steer())
			if len(input) == 0 {
				return nil
			}
		default:
			return r.stopped()
		}
	}
}

// step adds input to the conversation and gets a whole response to it. After a
// refusal it asks again without the option that was named, or without input's images.
func (c *conversation) step(ctx context.Context, input []block) (*response, error) {
	before := len(c.body.messages)
	c.body.addInput(input)
	retry := model.Retry{Role: c.request.Role, Host: c.host}
	var notices []string
	for ctx.Err() == nil {
		r, failure := c.backend.ask(ctx, c.body.bytes(), c.host)
		if failure == nil {
			for _, notice := range notices { // only now is it known that the concessions helped
				c.backend.models.remember(c.model)
				c.host.Observe(model.Notice{Text: notice})
			}
			return r, nil
		}
		if ctx.Err() == nil {
			c.host.Observe(model.Void{})
		}
		if notice := c.concede(failure); notice != "" {
			notices = append(notices, notice)
			continue
		}
		if failure.Cause == model.Rejected {
			if found := replaceImages(input, "(image left out: "+failure.Reason+")"); found {
				c.body.messages = c.body.messages[:before]
				c.body.addInput(input)
				continue
			}
		}
		if err := retry.Wait(ctx, failure); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// runCalls runs neighbouring calls that may overlap side by side, and any other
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
