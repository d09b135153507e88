package hub

import (
	"context"
	"path/filepath"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/goal"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/tool"
)

// The checker asks a model whether the goal is met, once all other work has come
// to rest, and carries out what the goal then decides.
type checker struct {
	*shared
	goal *goal.Goal
	turn *turn

	cancel context.CancelFunc // of the check that runs; nil if none does
	since  time.Time          // when the last check began
	until  time.Time          // set while a check waits for a plan's limit
}

func (c *checker) activity() proto.Activity {
	switch {
	case c.cancel != nil:
		return proto.Activity{Phase: proto.CheckingGoal, Since: c.since}
	case !c.until.IsZero():
		return proto.Activity{Phase: proto.AwaitingLimit, Since: c.since, Until: c.until}
	}
	return proto.Activity{}
}

// advance starts a check that is due, or ends one that is no longer wanted.
func (c *checker) advance(busy bool) {
	wanted := !busy && c.gate.goalInForce()
	if c.cancel != nil && (!wanted || !c.goal.Checking()) {
		c.endCheck()
		c.goal.AbandonCheck()
	}
	due := wanted && c.goal.Due()
	if due && time.Now().Before(c.until) {
		return
	}
	c.clearWait()
	if due && c.gate.mayCheckGoal() {
		c.beginCheck()
	}
}

// clearWait ends the wait for a limit, if there is one.
func (c *checker) clearWait() { c.until = time.Time{} }

func (c *checker) beginCheck() {
	ctx, cancel := context.WithCancel(c.workers.ctx)
	c.cancel, c.since = cancel, time.Now()
	c.goal.BeginCheck()
	view, text := c.keeper.Snap(model.GoalCheck, c.store.Count()), c.goal.Reminder()
	req := model.Request{
		Role: model.GoalCheck, Pick: c.pick(), System: prompt.System(model.GoalCheck, ""),
		Dir: filepath.Join(c.config.WorkDir, tool.MainWorkspace),
	}
	c.workers.start(func() func() {
		req.Blocks = prompt.GoalCheck(view, text)
		answer, err := model.Ask(ctx, c.config.Backend, req)
		return func() {
			if ctx.Err() != nil {
				return
			}
			c.endCheck()
			if err != nil {
				c.failed(err)
			} else {
				c.carryOut(c.goal.Judge(answer))
			}
		}
	})
}

func (c *checker) endCheck() {
	c.cancel()
	c.cancel = nil
}

func (c *checker) failed(err error) {
	c.goal.AbandonCheck()
	if model.CauseOf(err) == model.UsageLimit {
		c.until = announceLimit(c.shared, "", err)
	}
	if c.until.IsZero() {
		c.gate.pauseGoal()
		c.journal.Notef("", "No goal check: %v. The goal stays: send a message to go on, or /halt.", err)
	}
}

func (c *checker) carryOut(d goal.Decision) {
	note := chat.Message{Kind: chat.Note, Text: d.Note}
	switch d.Next {
	case goal.Continue:
		c.turn.deliver(inbox.Goal, c.turn.lastTicket, note)
	case goal.Pause:
		c.gate.pauseGoal()
		c.journal.Record("", note, nil)
	case goal.Met:
		c.journal.Record("", note, nil)
	}
}
