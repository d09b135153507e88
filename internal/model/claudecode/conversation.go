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

// maxCuts is how often Claude Code continues a text that ran out of tokens. A
// tool call that did so it would ask for again without end.
const maxCuts = 3

// A conversation is one process's part in a call of Converse. One goroutine
// runs it; only tool calls have their own.
type conversation struct {
	process   *process
	host      model.Host
	limits    *limits
	inbox     inbox
	responses responses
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
	return &conversation{
		process:   p,
		host:      host,
		limits:    limits,
		inbox:     inbox{process: p},
		responses: responses{host: host},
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
	c.calls.wait()
	return err
}

// step waits for one thing to happen, and deals with it.
func (c *conversation) step(ctx context.Context) error {
	// Silence is timed in halves, so that the time for which mugen itself was
	// suspended is never enough.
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
		if c.calls.finished(o); ctx.Err() == nil {
			c.steerIfDue()
			c.process.reply(o.request, toolResult(o.result))
		}
	case <-silence.C:
		if c.overdue = true; overdue {
			return silent(c.process.silence)
		}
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
		c.trouble.limit = e.Limits
		if limits, news := c.limits.update(e.Limits); news {
			c.host.Observe(model.Limited{Limits: limits})
		}
	case "result":
		return c.result(ctx, e)
	}
	return nil
}

func (c *conversation) system(ctx context.Context, e event) error {
	switch e.Subtype {
	case "init":
		c.busy = true
		return checkServer(e, c.process.setup)
	case "api_retry":
		c.responses.end()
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
	if c.cuts++; c.responses.stopReason != "max_tokens" {
		c.cuts = 0
	} else if c.cuts > maxCuts {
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
		return
	}
	if c.spokeLast = true; e.Aborted {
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
	if blocks := c.host.Steer(); len(blocks) > 0 {
		c.inbox.post(blocks)
	}
}

// result deals with the end of one of Claude Code's turns.
func (c *conversation) result(ctx context.Context, e event) error {
	c.responses.end()
	if c.process.setup.WebSearch {
		c.responses.reportSearches(e.Totals)
	}
	c.busy, c.calls.open, c.calls.held = false, nil, nil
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
