package claudecode

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"mugen/internal/model"
	"mugen/internal/sys/rescue"
)

// calls follows the tool calls that the model has made and has no result for.
//
// Claude Code asks for a tool while the response is still streaming. Its request
// is queued until that has ended: then the text has been observed, a refusal is
// known, and it is clear which result is the step's last.
type calls struct {
	host    model.Host
	tools   []model.ToolSpec
	open    []*call // in the model's order
	queued  []event
	running int
	done    chan outcome
}

type call struct {
	model.ToolCall
	id      string
	started bool
}

type outcome struct {
	call    *call
	request event
	result  model.ToolResult
}

// made notes the calls in a message of the model's.
func (cs *calls) made(m message) {
	for _, b := range m.Content {
		if b.Type != "tool_use" {
			continue
		}
		if b.Input == nil {
			b.Input = json.RawMessage("{}")
		}
		cs.open = append(cs.open, &call{id: b.ID, ToolCall: model.ToolCall{Name: strings.TrimPrefix(b.Name, toolPrefix), Input: b.Input}})
	}
}

// request takes Claude Code's request for a tool, or its withdrawal of one.
func (cs *calls) request(e event) {
	if e.Request.Message.Method == "tools/call" {
		cs.queued = append(cs.queued, e)
		return
	}
	cs.queued = slices.DeleteFunc(cs.queued, func(request event) bool {
		return bytes.Equal(request.Request.Message.ID, e.Request.Message.Params.RequestID)
	})
}

// release runs the queued requests whose calls are known. Claude Code asks for
// several at once only if they overlap.
func (cs *calls) release(ctx context.Context) {
	cs.queued = slices.DeleteFunc(cs.queued, func(e event) bool {
		params := e.Request.Message.Params
		i := slices.IndexFunc(cs.open, func(c *call) bool {
			return !c.started && (c.id == params.Meta.ToolUseID || params.Meta.ToolUseID == "" && c.Name == params.Name)
		})
		if i < 0 {
			return false
		}
		c := cs.open[i]
		if params.Arguments != nil {
			c.Input = params.Arguments // a hook of the user's may have changed them
		}
		c.started = true
		cs.running++
		go func() {
			defer rescue.Terminal()
			cs.done <- outcome{c, e, cs.host.Call(ctx, c.ToolCall)}
		}()
		return true
	})
}

func (cs *calls) finished(o outcome) {
	cs.running--
	cs.open = slices.DeleteFunc(cs.open, func(c *call) bool { return c == o.call })
}

// wait returns when no call is running.
func (cs *calls) wait() {
	for cs.running > 0 {
		cs.finished(<-cs.done)
	}
}

// answered reports the results in m that Claude Code gave by itself: for a web
// search, an unknown tool, broken input, or a call that a hook forbade.
func (cs *calls) answered(m message) {
	for _, b := range m.Content {
		i := slices.IndexFunc(cs.open, func(c *call) bool { return c.id == b.ToolUseID && !c.started })
		if b.Type == "tool_result" && i >= 0 {
			cs.host.Observe(model.Searched{Call: cs.open[i].ToolCall, Result: model.ToolResult{Text: b.resultText(), Failed: b.IsError}})
			cs.open = slices.Delete(cs.open, i, i+1)
		}
	}
}

// owed reports whether the model waits for a result from one of mugen's tools.
func (cs *calls) owed() bool {
	return slices.ContainsFunc(cs.open, func(c *call) bool {
		return slices.ContainsFunc(cs.tools, func(tool model.ToolSpec) bool { return tool.Name == c.Name })
	})
}
