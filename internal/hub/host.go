package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"runtime/debug"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/journal"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/sys/secret"
	"mugen/internal/tool"
)

// A host is a run's side of the model.Host interface. Its exported methods run
// on the backend's goroutines, do the slow work there, and leave decisions to
// the loop.
type host struct {
	c   *conversation
	run *run
}

func (h host) Observe(e model.Event) {
	if _, started := e.(model.Started); started {
		h.run.step.Begin()
	}
	h.c.workers.posts <- func() { h.c.observe(e) }
}

func (h host) Steer() []model.Block {
	var messages []chat.Message
	h.c.workers.await(func() { messages = h.c.betweenSteps() })
	if h.c.role == model.Agent {
		return prompt.Told(messages)
	}
	return prompt.Opening(h.c.store, messages)
}

// Call runs a tool once its call is in the log, however long the disk takes.
func (h host) Call(ctx context.Context, asked model.ToolCall) tool.Result {
	for ctx.Err() == nil && h.run.ctx.Err() == nil {
		var begun *call
		var t tool.Tool
		h.c.workers.await(func() { begun, t = h.begin(ctx, asked) })
		if begun != nil {
			return h.runTool(begun, t, asked.Input)
		}
		select {
		case <-time.After(journal.RetryEvery):
		case <-ctx.Done():
		}
	}
	return notRun()
}

// begin logs a call, on the loop, and returns what to run for it. The call is
// nil if it cannot be logged.
func (h host) begin(ctx context.Context, asked model.ToolCall) (*call, tool.Tool) {
	t := h.permit(asked)
	begun, err := h.run.calls.begin(ctx, callMessage(asked), t.Cuttable)
	if err == nil {
		h.run.called = true
	}
	return begun, t
}

// permit returns the tool that a call names, or one that only says why not.
func (h host) permit(asked model.ToolCall) tool.Tool {
	refuse := func(result tool.Result) tool.Tool {
		return tool.Tool{Run: func(context.Context, tool.Call) tool.Result { return result }}
	}
	r := h.run
	i := slices.IndexFunc(r.tools, func(t tool.Tool) bool { return t.Name == asked.Name })
	switch {
	case r.ctx.Err() != nil:
		return refuse(notRun())
	case r.hurried:
		return refuse(interrupted("this call was not run, because the user cut in."))
	case i < 0:
		return refuse(noSuchTool(asked.Name, r.tools))
	case !json.Valid(asked.Input) || !bytes.HasPrefix(bytes.TrimSpace(asked.Input), []byte("{")):
		return refuse(tool.Failf("The input is not a JSON object."))
	case h.c.plan && !r.tools[i].ReadOnly:
		return refuse(tool.Failf("Plan mode is on, so %s is refused. Only read, and propose; the user turns it off with /auto.", asked.Name))
	}
	return r.tools[i]
}

func noSuchTool(name string, tools []tool.Tool) tool.Result {
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return tool.Failf("No tool %s.%s", name, didYouMean(name, names))
}

// didYouMean returns a sentence to add about a wrong name, or "" if none is near.
func didYouMean(wrong string, names []string) string {
	if near, ok := tool.Nearest(wrong, names); ok {
		return " Did you mean " + near + "?"
	}
	return ""
}

func (h host) runTool(c *call, t tool.Tool, input json.RawMessage) tool.Result {
	result := safely(c.ctx, t, tool.Call{Input: input, Workspace: h.c.workspace(), Step: h.run.step.ID(), Output: h.run.calls.showOutput(c)})
	result = h.run.step.Admit(result)
	result.Text = secret.Redact(result.Text)

	// The model has the pictures anyway, so one that cannot be stored is left out of the log.
	var images []string
	for _, image := range result.Images {
		if name, err := h.c.store.AddImage(image.Data); err == nil {
			images = append(images, name)
		}
	}
	h.c.workers.await(func() { h.run.calls.end(c, result, images) })
	return result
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
