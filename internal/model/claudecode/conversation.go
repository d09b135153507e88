package claudecode

import (
	"cmp"
	"context"
	_ "embed"
	"net/http"
	"time"

	"mugen/internal/model"
)

//go:embed cutoff.md
var cutOffPrompt string

// maxCuts is how often Claude Code continues a text that ran out of tokens. mugen
// holds tool calls to the same count, which Claude Code would retry without end.
const maxCuts = 3

// A conversation is one process's part in a call of Converse. One goroutine
// runs it; only tool calls have their own.
type conversation struct {
	process   *process
	host      model.Host
	limits    *limits
	inbox     inbox
	responses responses
	bill      *bill
	calls     calls
	retry     model.Retry

	trouble   trouble
	cuts      int  // responses in a row that ran out of tokens
	busy      bool // Claude Code is in a turn
	spokeLast bool // the history ends with a message of the model's
	overdue   bool // half the silence allowed has passed
	over      bool
}

func newConversation(p *process, host model.Host, limits *limits) *conversation {
	b := &bill{host: host, process: p}
	return &conversation{
		process:   p,
		host:      host,
		limits:    limits,
		inbox:     inbox{process: p},
		responses: responses{host: host, bill: b},
		bill:      b,
		calls:     calls{host: host, tools: p.setup.Tools, done: make(chan outcome)},
		retry:     model.Retry{Role: p.setup.Role, Host: host},
	}
}

// atRest reports whether the process would do nothing more if left alone.
func (c *conversation) atRest() bool {
	return !c.busy && len(c.inbox.unread) == 0 && c.process.life.Err() == nil
}

func (c *conversation) run(ctx context.Context, opening []model.Block) (err error) {
	if err := ctx.Err(); err != nil {
		c.process.kill()
		return err
	}
	defer context.AfterFunc(ctx, c.process.kill)()
	c.inbox.post(opening)
	for err == nil && !c.over {
		err = c.step(ctx)
	}
	if !c.atRest() {
		c.process.kill()
	}
	c.responses.end()
	c.bill.flush()
	c.calls.wait()
	return err
}

// step waits for one thing to happen, and deals with it.
func (c *conversation) step(ctx context.Context) error {
	// The limit on silence takes two timeouts in a row. One alone may only mean
	// that mugen itself was suspended.
	silence, overdue := time.NewTimer(c.process.silence/2), c.overdue
	c.overdue = false
	defer silence.Stop()
	if c.calls.running > 0 {
		silence.Stop()
	}
	select {
	case e, open := <-c.process.events:
		if !open {
			return c.process.died()
		}
		if err := c.handle(ctx, e); err != nil {
			return err
		}
		if !c.responses.streaming && ctx.Err() == nil {
			c.calls.release(ctx)
		}
	case o := <-c.calls.done:
		c.calls.finished(o)
		if ctx.Err() == nil {
			c.steerIfDue()
			c.process.reply(o.request, toolResult(o.result))
		}
	case <-silence.C:
		if overdue {
			return silent(c.process.silence)
		}
		c.overdue = true
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (c *conversation) handle(ctx context.Context, e event) error {
	c.inbox.note(e)
	switch e.Type {
	case "command_lifecycle":
		if e.State == "started" {
			c.busy, c.spokeLast = true, false
		}
	case "system":
		return c.system(ctx, e)
	case "stream_event":
		return c.stream(e)
	case "assistant":
		c.assistant(e)
	case "user":
		c.spokeLast = false
		c.responses.flush()
		c.calls.answered(e.Message)
	case "control_request":
		c.calls.request(e)
	case "rate_limit_event":
		c.limited(e.Limits)
	case "result":
		return c.result(ctx, e)
	}
	return nil
}

func (c *conversation) limited(info limitInfo) {
	c.trouble.limit = info
	c.process.onCredits = info.onCredits()
	c.bill.flush()
	if limits, news := c.limits.update(info); news {
		c.host.Observe(model.Limited{Limits: limits})
	}
}

func (c *conversation) system(ctx context.Context, e event) error {
	switch e.Subtype {
	case "init":
		c.busy = true
		return checkServer(e, c.process.setup)
	case "api_retry":
		c.responses.end()
		c.bill.flush()
		if e.ErrorStatus == http.StatusUnauthorized && e.Attempt == 1 {
			return nil // Claude Code may be renewing its token
		}
		// Claude Code asks again by itself, when this wait is over.
		return c.retry.Wait(ctx, retryFailure(e))
	}
	return nil
}

func (c *conversation) stream(e event) error {
	c.responses.stream(e.Event)
	if e.Event.Type != "message_stop" {
		return nil
	}
	if c.responses.stopReason == "refusal" && len(c.calls.open) > 0 {
		return stopped("refusal") // its calls must not run
	}
	if c.responses.stopReason == "max_tokens" {
		c.cuts++
	} else {
		c.cuts = 0
	}
	if c.cuts > maxCuts {
		return stopped("max_tokens")
	}
	if e.Abandoned == nil && c.responses.stopReason != "" {
		c.retry = model.Retry{Role: c.retry.Role, Host: c.host} // each step has its own tries
	}
	if len(c.calls.open) > 0 {
		c.steerIfDue() // for a step that has only Claude Code's own tools
	}
	return nil
}

func (c *conversation) assistant(e event) {
	if e.Message.Model == syntheticModel || e.Error != "" {
		c.trouble.kind = cmp.Or(e.Details.Cut, e.Error)
		c.trouble.limitedModel = e.Details.LimitedModel
		return
	}
	c.spokeLast = true
	if e.Aborted {
		return
	}
	c.responses.complete(e.Message)
	c.calls.made(e.Message)
}

// steerIfDue hands in the user's messages if the step's last result is next.
func (c *conversation) steerIfDue() {
	if !c.calls.owed() {
		c.steer()
	}
}

func (c *conversation) steer() {
	// Here the host may stop a conversation that has grown. A first request has
	// not, and can wait for the report on usage credits that always follows it.
	if c.bill.requests > 1 {
		c.bill.flush()
	}
	if blocks := c.host.Steer(); len(blocks) > 0 {
		c.inbox.post(blocks)
	}
}

// result deals with the end of one of Claude Code's turns.
func (c *conversation) result(ctx context.Context, e event) error {
	c.responses.end()
	if c.process.setup.WebSearch {
		c.bill.addSearches(e.Totals)
	}
	c.bill.flush()
	c.busy, c.calls.open, c.calls.queued = false, nil, nil
	if e.IsError {
		return c.resume(ctx, c.trouble.explain(e))
	}
	c.host.Observe(model.Answered{})
	c.steer()
	c.over = len(c.inbox.unread) == 0
	return nil
}

// resume asks again after Claude Code has given up, if that is worth it. The
// process still has its history, so no tool runs a second time.
func (c *conversation) resume(ctx context.Context, err error) error {
	if model.CauseOf(err) != model.Unavailable {
		return err
	}
	if err := c.retry.Wait(ctx, asFailure(err)); err != nil {
		return err
	}
	switch {
	case len(c.inbox.unread) > 0: // it has gone on with those
	case c.spokeLast: // a request may not end with the model's own words
		c.inbox.post([]model.Block{{Text: cutOffPrompt}})
	default:
		c.inbox.post(nil)
	}
	return nil
}
