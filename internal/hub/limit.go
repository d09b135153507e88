package hub

import (
	"fmt"
	"time"

	"mugen/internal/hub/proto"
	"mugen/internal/model"
)

// After a plan's limit, work goes on a little after the reset or, if that is
// unknown, is tried again every so often.
const (
	limitMargin = time.Minute
	limitRetry  = 30 * time.Minute
)

// announceLimit tells of a plan's limit, in an agent's log or the chat's, and
// returns when to go on. That is zero for a script, which does not wait.
func announceLimit(s *shared, agent string, limit error) (until time.Time) {
	resets := model.Until(limit)
	known := resets.After(time.Now())
	if s.config.Attendance != Person {
		gaveUp := proto.GaveUp{Text: fmt.Sprintf("Usage limit: %v.", limit), Resets: resets}
		if known {
			gaveUp.Text += " Try again on " + dayAndTime(resets.Add(limitMargin)) + "."
		}
		s.outbox.put(gaveUp)
		return time.Time{}
	}
	until = time.Now().Add(limitRetry)
	if known {
		until = resets.Add(limitMargin)
	}
	s.journal.Notef(agent, "Usage limit: %v. mugen goes on by itself on %s.", limit, dayAndTime(until))
	return until.Round(0) // by the wall clock, which runs on while the computer sleeps
}

func dayAndTime(t time.Time) string { return t.Local().Format("Monday at 15:04") }

func (c *conversation) reachLimit(limit error) {
	if until := announceLimit(c.shared, c.agent, limit); until.IsZero() {
		c.finish(limit)
	} else {
		c.enter(proto.AwaitingLimit, until)
	}
}

// checkLimit carries on if the limit that the conversation awaits has reset.
func (c *conversation) checkLimit() {
	if c.phase == proto.AwaitingLimit && !time.Now().Before(c.until) && c.gate.isOpen() {
		c.carryOn("The usage limit should have reset: go on.")
	}
}

// tryOtherModel ends the wait for a limit, if there is one.
func (c *conversation) tryOtherModel() {
	if c.phase == proto.AwaitingLimit {
		c.carryOn("The user has picked another model: go on.")
	}
}
