package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/prompt/rules"
	"mugen/internal/store"
	"mugen/internal/tool"
)

// A run goes on from a fresh view once its prompt passes maxPromptTokens, as
// long as that would shed at least minShedTokens.
const (
	maxPromptTokens = 200_000
	minShedTokens   = 40_000
)

// After a plan's limit, work goes on a little after the reset or, if that is
// unknown, is tried again every so often.
const (
	limitMargin = time.Minute
	limitRetry  = 30 * time.Minute
)

// Why the hub ends a run.
var (
	errStopped  = errors.New("stopped by the user")
	errOutgrown = errors.New("outgrew its context")
)

// A conversation is the chat's turn or an agent: a log, and a model at work on
// it. The two differ in prompt, tools and what follows their end.
type conversation struct {
	agent string // empty for the chat
	log   store.Log
	// finish is told that the work is over: done, failed or errStopped.
	finish func(err error)

	phase   Phase
	since   time.Time
	until   time.Time // the end of a phase that waits
	unread  []int     // logged, and not yet handed to the model
	replies []string  // since the work began; for the chat, only the last
	run     *run
}

// A run is one call of Backend.Converse.
type run struct {
	ctx   context.Context
	stop  context.CancelCauseFunc
	pick  chat.Pick
	tools []tool.Tool
	step  tool.Step

	calls       []*call
	called      bool
	hurried     bool            // the rest of this step's calls are skipped
	answered    bool            // the model has ended its turn
	streamed    strings.Builder // reply text that is shown and not logged yet
	usage       chat.Usage      // since the last cache line
	firstPrompt int
	outgrown    bool
}

func (c *conversation) name() string { return cmp.Or(c.agent, "mugen's turn") }

func (c *conversation) workspace() string { return cmp.Or(c.agent, tool.MainWorkspace) }

func (c *conversation) role() model.Role {
	if c.agent == "" {
		return model.Turn
	}
	return model.Agent
}

func (c *conversation) enter(phase Phase, until time.Time) {
	if c.phase == Idle {
		c.since = time.Now()
	}
	c.phase, c.until = phase, until
}

// toolsFor returns a conversation's tools in the one order that keeps them cached.
func (h *Hub) toolsFor(c *conversation) []tool.Tool {
	tools := slices.Clone(h.config.Tools())
	if c.role() == model.Turn {
		tools = append(tools, h.agentTools()...)
	}
	slices.SortFunc(tools, func(a, b tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

// request returns a conversation's request but for its blocks. Workers may call it.
func (h *Hub) request(c *conversation, pick chat.Pick, tools []tool.Tool) (model.Request, error) {
	userRules, err := rules.Read(h.config.RulesPath)
	req := model.Request{
		Role: c.role(), Pick: pick, System: prompt.System(c.role(), userRules),
		WebSearch: h.config.WebSearch, Dir: filepath.Join(h.config.WorkDir, c.workspace()),
	}
	for _, t := range tools {
		req.Tools = append(req.Tools, t.ToolSpec)
	}
	return req, err
}

// open starts a run. Its first message is made by blocks, on the worker.
func (h *Hub) open(c *conversation, pick chat.Pick, blocks func(context.Context) ([]model.Block, error)) {
	r := &run{pick: pick, tools: h.toolsFor(c)}
	r.ctx, r.stop = context.WithCancelCause(h.ctx)
	c.run = r
	c.enter(Working, time.Time{})
	h.work(func() func() {
		req, err := h.request(c, pick, r.tools)
		if err == nil {
			req.Blocks, err = blocks(r.ctx)
		}
		if err == nil {
			err = h.config.Backend.Converse(r.ctx, req, host{h, c, r})
		}
		return func() { h.close(c, err) }
	})
}

// close deals with the end of a run, which need not be the end of the work.
func (h *Hub) close(c *conversation, err error) {
	r := c.run
	if err != nil && r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
		h.said(c, r.streamed.String()) // the user has read it
	}
	r.stop(nil)
	c.run = nil
	h.outbox.put(Void{c.agent})

	switch cause := model.CauseOf(err); {
	case err == nil, errors.Is(err, errStopped):
		c.finish(err)
	case h.ctx.Err() != nil: // saved as running, to go on at the next start
	case errors.Is(err, errOutgrown), cause == model.ContextFull && r.called:
		h.carryOn(c, "This turn grew very long, so it goes on from a fresh view.")
	case cause == model.UsageLimit && h.config.Attendance == Person:
		h.awaitLimit(c, err)
	default:
		h.giveUpAtLimit(err)
		c.finish(err)
	}
}

// carryOn has unfinished work start again from a fresh view.
func (h *Hub) carryOn(c *conversation, why string) {
	c.enter(Queued, time.Time{})
	h.nudge(c, why)
}

func (h *Hub) awaitLimit(c *conversation, limit error) {
	until := time.Now().Add(limitRetry)
	if resets := model.Until(limit); resets.After(time.Now()) {
		until = resets.Add(limitMargin)
	}
	c.enter(AwaitingLimit, until.Round(0)) // by the wall clock, which runs on in sleep
	h.note(c, "Usage limit: %v. mugen goes on by itself on %s.", limit, dayAndTime(until))
}

// giveUpAtLimit tells a script of err, if that is a plan's limit.
func (h *Hub) giveUpAtLimit(err error) {
	if model.CauseOf(err) != model.UsageLimit {
		return
	}
	text := fmt.Sprintf("Usage limit: %v.", err)
	if resets := model.Until(err); resets.After(time.Now()) {
		text += " Try again on " + dayAndTime(resets.Add(limitMargin)) + "."
	}
	h.outbox.put(GaveUp{text})
}

func dayAndTime(t time.Time) string { return t.Local().Format("Monday at 15:04") }

// endLimit carries on if the limit that c awaits has reset.
func (h *Hub) endLimit(c *conversation) {
	if c.phase == AwaitingLimit && !time.Now().Before(c.until) {
		h.carryOn(c, "The usage limit should have reset: go on.")
	}
}

// stop ends a conversation's work at the user's word.
func (c *conversation) stop() {
	if c.run != nil {
		c.run.stop(errStopped)
	} else if c.phase != Idle {
		c.finish(errStopped)
	}
}

// deadlines returns when the conversations that wait for a time are due.
func (h *Hub) deadlines() (times []time.Time) {
	add := func(c *conversation) {
		if c.run == nil {
			times = append(times, c.until)
		}
	}
	add(&h.turn.conversation)
	for _, a := range h.agents {
		add(&a.conversation)
	}
	return times
}

// observe takes in an event of a run.
func (h *Hub) observe(c *conversation, event model.Event) {
	r := c.run
	switch e := event.(type) {
	case model.Started:
		r.answered, r.hurried = false, false
		c.enter(Working, time.Time{})
	case model.Delta:
		if !e.Thinking {
			r.streamed.WriteString(e.Text)
		}
		h.outbox.put(Delta{c.agent, e.Text, e.Thinking})
	case model.Void:
		if r.ctx.Err() == nil {
			r.streamed.Reset()
			h.outbox.put(Void{c.agent})
		}
	case model.Said:
		h.said(c, e.Text)
	case model.Thought:
		h.show(c, chat.Aside{Kind: chat.Thought, Text: e.Text})
	case model.Searched:
		h.searched(c, e)
	case model.Used:
		r.usage = r.usage.Plus(e.Usage)
		r.firstPrompt = cmp.Or(r.firstPrompt, e.Size)
		r.outgrown = r.outgrown || e.Size > max(maxPromptTokens, r.firstPrompt+minShedTokens)
	case model.Notice:
		h.outbox.put(Notice{e.Text})
	case model.Retrying:
		c.enter(Retrying, time.Now().Add(e.Wait))
	case model.Limited:
		h.account.Limits = e.Limits
	case model.Answered:
		h.show(c, chat.Aside{Kind: chat.CacheLine, Usage: r.usage})
		r.answered, r.usage = true, chat.Usage{}
	}
}

func (h *Hub) said(c *conversation, text string) {
	c.run.streamed.Reset()
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	if c.role() == model.Turn {
		c.replies = nil
	}
	c.replies = append(c.replies, text)
	h.record(entry{to: c, message: chat.Message{Kind: chat.Reply, Text: text}})
}

// steer returns the ids of the messages to hand to a run now. None is handed to
// a run that is ending: they open the next.
func (h *Hub) steer(c *conversation) []int {
	r := c.run
	if r.outgrown && !r.answered && len(r.calls) == 0 {
		r.stop(errOutgrown)
	}
	if r.ctx.Err() != nil || r.outgrown {
		return nil
	}
	if c.role() == model.Turn {
		return h.steerTurn()
	}
	return c.takeUnread()
}

func (c *conversation) takeUnread() (ids []int) {
	ids, c.unread = c.unread, nil
	return ids
}

// messages reads messages back from the log. Workers may call it.
func (c *conversation) messages(ids []int) []chat.Message {
	messages := make([]chat.Message, len(ids))
	for i, id := range ids {
		m, err := c.log.Message(id)
		if err != nil {
			m = chat.Message{ID: id, Kind: chat.Note, Text: "A message for you could not be read back: " + err.Error()}
		}
		messages[i] = m
	}
	return messages
}

// scene returns the world as the model is told it.
func (h *Hub) scene() prompt.Scene {
	return prompt.Scene{
		Now: time.Now(), StartDir: h.config.StartDir, Instructions: h.turn.instructions(),
		Devices: h.config.Devices(), Agents: h.agentNames(), Plan: h.plan,
	}
}
