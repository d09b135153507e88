package hub

import (
	"cmp"
	"context"
	"errors"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/tool"
)

// maxOverflows is how many times in a row work goes on from a fresh view after
// a run has filled the model's window without growing much.
const maxOverflows = 3

// turnName is what notes call the chat's own conversation.
const turnName = "mugen's turn"

var (
	errStopped  = errors.New("stopped by the user")
	errOutgrown = errors.New("outgrew its context")
	errSilent   = errors.New("the model said nothing")
)

// A conversation is the chat's turn or an agent: a log, an inbox, and a model at
// work on them. One piece of work may take several runs, since it goes on after
// a limit or a full context.
type conversation struct {
	*shared
	agent    string // empty for the chat
	role     model.Role
	ownTools []tool.Tool // beside those that every conversation has
	owner    owner

	inbox inbox.Inbox
	phase proto.Phase
	since time.Time // when the work began
	until time.Time // the end of a phase that waits
	run   *run

	replies   []string // since the work began
	overflows int
	stopping  bool // the user has stopped the work, and its run has yet to end
}

// An owner decides what the turn and an agent do differently.
type owner interface {
	// steer returns the messages to hand to the run now.
	steer() []chat.Message
	// finished is told that the work is over, and the conversation idle.
	finished(ending)
}

// An ending is how a piece of work ended.
type ending struct {
	err     error // nil if it was answered; errStopped if the user stopped it
	replies []string
	tickets []proto.Ticket // of the messages that it dealt with
}

func (c *conversation) workspace() string { return cmp.Or(c.agent, tool.MainWorkspace) }

func (c *conversation) enter(phase proto.Phase, until time.Time) {
	if c.phase == proto.Idle {
		c.since = time.Now()
	}
	c.phase, c.until = phase, until
}

func (c *conversation) activity() proto.Activity {
	if c.phase == proto.Idle {
		return proto.Activity{}
	}
	a := proto.Activity{Agent: c.agent, Phase: c.phase, Since: c.since, Until: c.until}
	if c.run != nil {
		a.Calls = c.run.calls.running()
	}
	return a
}

// deadline returns when the conversation stops waiting, or zero.
func (c *conversation) deadline() time.Time {
	if c.run != nil {
		return time.Time{} // a backend keeps its own time
	}
	return c.until
}

// deliver logs a message and puts it in the inbox. It is the way in for every
// source of work but the user, whose messages can still be refused.
func (c *conversation) deliver(source inbox.Source, ticket proto.Ticket, m chat.Message) {
	item := &inbox.Item{Source: source, Ticket: ticket, Message: m}
	c.inbox.Add(item)
	c.journal.Record(c.agent, m, func(logged chat.Message) { item.Message, item.Logged = logged, true })
}

// carryOn has unfinished work start again from a fresh view.
func (c *conversation) carryOn(why string) {
	c.enter(proto.Queued, time.Time{})
	c.deliver(inbox.CarryOn, 0, chat.Message{Kind: chat.Note, Text: why})
}

// stop ends the work at the user's word. However its run then ends, nothing
// carries it on.
func (c *conversation) stop() {
	c.inbox.Stop()
	if c.run == nil {
		c.finish(errStopped)
		return
	}
	c.stopping = true
	c.run.cancel(errStopped)
	c.run.calls.stop() // at once: a backend may take a moment to pass it on
}

// runEnded deals with the end of a run, which need not be the end of the work.
func (c *conversation) runEnded(err error) {
	r := c.run
	if err != nil && r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
		c.said(r.streamed.String()) // the user has read it
	}
	r.cancel(nil)
	c.run = nil
	c.outbox.put(proto.Void{Agent: c.agent})
	if r.grewMuch() {
		c.overflows = 0
	}

	const freshView = "This turn grew very long, so it goes on from a fresh view."
	cause := model.CauseOf(err)
	switch {
	case c.stopping:
		c.finish(errStopped)
	case err == nil:
		c.finish(nil)
	case c.workers.closing(): // it stays saved as running, to go on at the next start
	case errors.Is(err, errOutgrown):
		c.carryOn(freshView)
	case cause == model.ContextFull && r.called && c.overflows < maxOverflows:
		c.overflows++
		c.carryOn(freshView)
	case cause == model.UsageLimit:
		c.reachLimit(err)
	default:
		c.finish(err)
	}
}

func (c *conversation) finish(err error) {
	if err == nil && len(c.replies) == 0 {
		err = errSilent
	}
	e := ending{err, c.replies, c.inbox.Finish()}
	c.enter(proto.Idle, time.Time{})
	c.replies, c.overflows, c.stopping = nil, 0, false
	c.owner.finished(e)
}

// noteStop logs in the chat that the user has stopped the turn or an agent.
func noteStop(s *shared, name string) { s.journal.Notef("", "Stopped by the user: %s.", name) }
