package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/tool"
)

// calls are the tool calls of a run, or the user's own commands, that are logged
// and have no result yet.
type calls struct {
	*shared
	agent   string // whose log they are in
	pending []*call
}

type call struct {
	proto.Running
	ctx      context.Context
	cancel   context.CancelCauseFunc
	cuttable bool
}

// begin logs a call, so that it may run. If that fails there is no call.
func (cs *calls) begin(ctx context.Context, m chat.Message, cuttable bool) (*call, error) {
	logged, err := cs.journal.Append(cs.agent, m)
	if err != nil {
		return nil, err
	}
	cs.showInChat(logged)
	c := &call{Running: proto.Running{Call: logged, Since: time.Now()}, cuttable: cuttable}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	cs.pending = append(cs.pending, c)
	return c, nil
}

// showInChat has an agent's call appear in the chat too.
func (cs *calls) showInChat(logged chat.Message) {
	if cs.agent != "" {
		cs.journal.Show("", chat.Aside{Kind: chat.AgentCall, Agent: cs.agent, Call: logged.ID})
	}
}

// showOutput returns the func through which a call's worker shows its output.
func (cs *calls) showOutput(c *call) func(tail string) {
	return func(tail string) {
		show := func() {
			if slices.Contains(cs.pending, c) {
				cs.outbox.put(proto.Output{Agent: cs.agent, Call: c.Call.ID, Tail: tail})
			}
		}
		select {
		case cs.workers.posts <- show:
		case <-c.ctx.Done():
		}
	}
}

// end logs a call's result, with the names of its stored images.
func (cs *calls) end(c *call, result tool.Result, images []string) {
	c.cancel(nil)
	cs.pending = slices.DeleteFunc(cs.pending, func(other *call) bool { return other == c })
	if result.Failed && cs.workers.closing() {
		result = interrupted("mugen quit while this call ran.\n" + result.Text)
	}
	cs.recordResult(c.Call.ID, time.Since(c.Since), result, images)
}

// recordSearch logs a web search, which the service has already run.
func (cs *calls) recordSearch(search model.Searched) {
	cs.journal.Record(cs.agent, callMessage(search.Call), func(logged chat.Message) {
		cs.showInChat(logged)
		cs.recordResult(logged.ID, 0, search.Result, nil)
	})
}

func (cs *calls) recordResult(call int, took time.Duration, result tool.Result, images []string) {
	echo := chat.Message{Kind: chat.Echo, Text: cmp.Or(result.Text, "(no output)"), Of: call, Images: images}
	outcome := chat.Outcome{Verdict: chat.Succeeded}
	if result.Failed {
		echo.Text = chat.ErrorPrefix + echo.Text
		outcome.Verdict = chat.Failed
	}
	cs.journal.Show(cs.agent, chat.Aside{Kind: chat.Timing, Call: call, Took: took, Outcome: cmp.Or(result.Outcome, outcome)})
	cs.journal.Record(cs.agent, echo, nil)
}

// cut has the cuttable calls return at once, and reports whether there were any.
func (cs *calls) cut() bool {
	found := false
	for _, c := range cs.pending {
		if c.cuttable {
			c.cancel(tool.ErrCut)
			found = true
		}
	}
	return found
}

func (cs *calls) stop() {
	for _, c := range cs.pending {
		c.cancel(errStopped)
	}
}

func (cs *calls) running() (all []proto.Running) {
	for _, c := range cs.pending {
		all = append(all, c.Running)
	}
	return all
}

func callMessage(asked model.ToolCall) chat.Message {
	var input bytes.Buffer
	if json.Compact(&input, asked.Input) != nil {
		input.Write(asked.Input)
	}
	return chat.Message{Kind: chat.Tool, Text: asked.Name + " " + input.String()}
}

// interrupted returns the result of a call that was not left to finish.
func interrupted(how string) tool.Result {
	return tool.Interrupted("interrupted: " + how)
}

// notRun returns the result of a call that a stop or a quit came before.
func notRun() tool.Result { return interrupted("this call was not run.") }
