package hub

import (
	"context"
	"runtime/debug"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/sys/secret"
	"mugen/internal/tool"
)

// A host is a run's side of the model.Host interface. Its methods run on the
// backend's goroutines, do the slow work there, and leave decisions to the loop.
type host struct {
	hub *Hub
	c   *conversation
	run *run
}

func (o host) Observe(e model.Event) {
	if _, started := e.(model.Started); started {
		o.run.step.Begin()
	}
	o.hub.posts <- func() { o.hub.observe(o.c, e) }
}

func (o host) Steer() []model.Block {
	var ids []int
	o.hub.await(func() { ids = o.hub.steer(o.c) })
	if o.c.role() == model.Agent {
		return prompt.Told(o.c.messages(ids))
	}
	return prompt.Opening(o.hub.store, o.c.messages(ids))
}

// Call runs a tool once its call is in the log, however long the disk takes.
func (o host) Call(ctx context.Context, wish model.ToolCall) tool.Result {
	for ctx.Err() == nil && o.run.ctx.Err() == nil {
		var c *call
		var t tool.Tool
		o.hub.await(func() { c, t = o.hub.beginCall(ctx, o.c, wish) })
		if c != nil {
			result := safely(c.ctx, t, tool.Call{Input: wish.Input, Workspace: o.c.workspace(), Step: o.run.step.ID(), Output: o.hub.liveOutput(c)})
			result = o.run.step.Admit(result)
			result.Text = secret.Redact(result.Text)
			images := o.hub.keepImages(result.Images)
			o.hub.await(func() { o.hub.endCall(c, &o.run.calls, result, images) })
			return result
		}
		select {
		case <-time.After(diskRetry):
		case <-ctx.Done():
		}
	}
	return tool.Failf("interrupted: this call was not run.")
}

// safely runs a tool, so that a bug which one input provokes fails that call
// and not every start from then on.
func safely(ctx context.Context, t tool.Tool, call tool.Call) (result tool.Result) {
	defer func() {
		if bug := recover(); bug != nil {
			result = tool.Failf("%s failed through a bug in mugen: %v\n%s", t.Name, bug, debug.Stack())
		}
	}()
	return t.Run(ctx, call)
}

// liveOutput returns the func through which a call shows its output.
func (h *Hub) liveOutput(c *call) func(tail string) {
	return func(tail string) {
		select {
		case h.posts <- func() { h.outbox.put(Output{c.of.agent, c.Call.ID, tail}) }:
		case <-c.ctx.Done():
		}
	}
}

// keepImages stores a result's pictures for the log. The model has them anyway,
// so one that cannot be stored is left out.
func (h *Hub) keepImages(images []chat.Image) (names []string) {
	for _, image := range images {
		if name, err := h.store.AddImage(image.Data); err == nil {
			names = append(names, name)
		}
	}
	return names
}
