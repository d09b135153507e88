package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/tool"
)

// A call is a tool call, or a command of the user's, that is logged and has no
// result yet.
type call struct {
	Running
	of     *conversation
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newCall(ctx context.Context, of *conversation, logged chat.Message) *call {
	c := &call{Running: Running{logged, time.Now()}, of: of}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	return c
}

// beginCall logs a call and returns what to run for it. If it cannot be logged
// there is no call.
func (h *Hub) beginCall(ctx context.Context, c *conversation, wish model.ToolCall) (*call, tool.Tool) {
	logged, err := h.logCall(c, wish)
	if err != nil {
		return nil, tool.Tool{}
	}
	begun := newCall(ctx, c, logged)
	c.run.calls, c.run.called = append(c.run.calls, begun), true
	h.goal.attempt(logged.Text)
	return begun, h.permit(c.run, wish)
}

func (h *Hub) logCall(c *conversation, wish model.ToolCall) (chat.Message, error) {
	logged, err := h.append(c, callMessage(wish))
	if err == nil && c.role() == model.Agent {
		h.show(&h.turn.conversation, chat.Aside{Kind: chat.AgentCall, Agent: c.agent, Call: logged.ID})
	}
	return logged, err
}

func callMessage(wish model.ToolCall) chat.Message {
	var input bytes.Buffer
	if json.Compact(&input, wish.Input) != nil {
		input.Write(wish.Input)
	}
	return chat.Message{Kind: chat.Tool, Text: wish.Name + " " + input.String()}
}

// permit returns the tool that a call names, or one that says why not.
func (h *Hub) permit(r *run, wish model.ToolCall) tool.Tool {
	refuse := func(why string) tool.Tool {
		return tool.Tool{Run: func(context.Context, tool.Call) tool.Result { return tool.Failf("%s", why) }}
	}
	i := slices.IndexFunc(r.tools, func(t tool.Tool) bool { return t.Name == wish.Name })
	switch {
	case r.ctx.Err() != nil:
		return refuse("interrupted: this call was not run.")
	case r.hurried:
		return refuse("interrupted: this call was not run, because the user cut in.")
	case i < 0:
		return refuse("No tool " + wish.Name + ".")
	case !json.Valid(wish.Input) || !bytes.HasPrefix(bytes.TrimSpace(wish.Input), []byte("{")):
		return refuse("The input is not a JSON object.")
	case h.plan && !r.tools[i].ReadOnly:
		return refuse("Plan mode is on, so " + wish.Name + " is refused. Only read, and propose; the user turns it off with /auto.")
	}
	return r.tools[i]
}

// endCall logs a call's result and takes it off a list of running calls.
func (h *Hub) endCall(c *call, running *[]*call, result tool.Result, images []string) {
	c.cancel(nil)
	*running = slices.DeleteFunc(*running, func(other *call) bool { return other == c })
	if result.Failed && h.ctx.Err() != nil {
		result.Outcome = chat.Outcome{Verdict: chat.Stopped}
		result.Text = "interrupted: mugen quit while this call ran.\n" + result.Text
	}
	h.show(c.of, chat.Aside{Kind: chat.Timing, Call: c.Call.ID, Took: time.Since(c.Since), Outcome: cmp.Or(result.Outcome, plainOutcome(result))})
	h.echo(c.of, c.Call.ID, result, images)
}

func plainOutcome(result tool.Result) chat.Outcome {
	if result.Failed {
		return chat.Outcome{Verdict: chat.Failed}
	}
	return chat.Outcome{Verdict: chat.Succeeded}
}

func (h *Hub) echo(c *conversation, of int, result tool.Result, images []string) {
	text := cmp.Or(result.Text, "(no output)")
	if result.Failed {
		text = chat.ErrorPrefix + text
	}
	h.record(entry{to: c, message: chat.Message{Kind: chat.Echo, Text: text, Of: of, Images: images}})
}

// searched logs a web search, which the service has already run.
func (h *Hub) searched(c *conversation, search model.Searched) {
	logged, err := h.logCall(c, search.Call)
	if err != nil {
		h.record(entry{to: c, message: callMessage(search.Call)})
	}
	h.goal.attempt(logged.Text)
	h.echo(c, logged.ID, search.Result, nil)
}

// cutCommands has the running shell commands among calls return at once, and
// reports whether there were any.
func cutCommands(calls []*call) (cut bool) {
	for _, c := range calls {
		if name, _ := c.Call.Call(); name == "shell" || c.Call.Kind == chat.User {
			c.cancel(tool.ErrCut)
			cut = true
		}
	}
	return cut
}

// runShell runs a command of the user's own.
func (h *Hub) runShell(command string) error {
	if err := checkText(strings.TrimSpace(command), "there is no command after the !"); err != nil {
		return err
	}
	if h.store.Count() == 0 { // no call may be message 0, which a result's Of cannot name
		h.note(&h.turn.conversation, "The chat begins.")
	}
	logged, err := h.append(&h.turn.conversation, chat.Message{Kind: chat.User, Text: "!" + command})
	if err != nil {
		return err
	}
	c := newCall(h.ctx, &h.turn.conversation, logged)
	h.shells = append(h.shells, c)
	h.work(func() func() {
		result := h.config.Shell(c.ctx, h.config.StartDir, command, h.liveOutput(c))
		return func() { h.endCall(c, &h.shells, result, nil) }
	})
	return nil
}
