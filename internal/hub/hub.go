// Package hub owns the chat: its turn, the messages that wait, the agents, the
// goal and the summaries.
//
//	front end --proto.Command--> loop --proto.Event--> feed --> front ends
//	                             |  ^
//	                     starts  v  |  post a func
//	                            workers: runs of the model, their tool calls,
//	                            goal checks, summaries, the user's commands
//
// One goroutine runs the loop, and only it touches the hub's state, so there are
// no locks. Each step of the loop changes some state, starts whatever the gate
// then lets through, and saves what changed. Events leave only after that: what a
// front end shows is already on disk.
//
// The Hub only routes commands and puts the steps in order. The work is done by
// its parts, which own their state and know nothing of it.
package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/feed"
	"mugen/internal/hub/goal"
	"mugen/internal/hub/journal"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/summary"
)

// A Hub runs one chat.
type Hub struct {
	// Any goroutine may use these.
	feed     feed.Feed
	requests chan request
	typing   chan struct{}
	ended    chan struct{}

	// These are the loop's.
	*shared
	goal     goal.Goal
	turn     *turn
	agents   *agents
	checker  *checker
	shells   *shells
	files    files
	deferred work         // from an earlier start, and left by a one-off for a later one
	tickets  proto.Ticket // the last one given
}

// New loads the chat's state. Nothing happens until Run.
func New(config Config) (*Hub, error) {
	h := &Hub{requests: make(chan request), typing: make(chan struct{}, 1), ended: make(chan struct{})}
	h.shared = &shared{config: config, store: config.Store, workers: newWorkers()}
	h.config.Backend = watchedBackend{config.Backend, h.shared}
	h.journal = journal.New(h.store, h.wrote)
	h.gate = newGate(h.workers, h.journal, config.Attendance)
	h.files = files{store: h.store}

	h.turn = newTurn(h.shared, &h.goal)
	h.agents = &agents{shared: h.shared, chat: &h.turn.conversation}
	h.turn.ownTools = h.agents.tools()
	h.checker = &checker{shared: h.shared, goal: &h.goal, turn: h.turn}
	h.shells = &shells{calls{shared: h.shared}}

	last, err := h.files.load(&h.outbox)
	if err != nil {
		return nil, err
	}
	h.keeper = summary.NewKeeper(h.store, last.views, config.Jobs)
	h.restore(last)
	h.feed.Publish(h.describe())
	return h, nil
}

// Run works until ctx ends or the backend turns out to be unusable, and returns
// once every worker has ended. What was running carries on at the next start.
func (h *Hub) Run(ctx context.Context) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	h.workers.ctx = ctx

	var unusable error
	h.workers.start(func() func() {
		account, err := h.config.Backend.Account(ctx)
		return func() {
			switch {
			case err == nil:
				h.account = account
			case model.CauseOf(err) == model.Unusable:
				unusable = err
				end()
				return
			default:
				h.account.Payer = "unknown: " + err.Error()
			}
			h.gate.ready = true
		}
	})
	h.loop()
	close(h.ended)

	_ = h.saveNow() // the disk's last chance; Loss says how that went
	h.publish()
	h.feed.Close()
	return errors.Join(unusable, h.journal.Loss())
}

func (h *Hub) loop() {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for closing := h.workers.ctx.Done(); closing != nil || h.workers.running > 0; {
		answer := func() {}
		select {
		case <-h.typing:
			h.turn.warm()
			continue
		case r := <-h.requests:
			receipt, err := h.handle(r.command)
			answer = func() { r.reply <- reply{receipt, err} }
		case f := <-h.workers.posts:
			f()
		case <-alarm.C:
		case <-closing:
			closing = nil
		}
		h.advance()
		_ = h.save() // the status shows a fault
		h.publish()
		answer()
		if wait, ok := h.nextAlarm(); ok {
			alarm.Reset(wait)
		} else {
			alarm.Stop()
		}
	}
}

// advance has each part start what is due, as far as the gate lets it.
func (h *Hub) advance() {
	if h.journal.Fault() != nil && !time.Now().Before(h.journal.RetryAt()) {
		h.files.markUnsaved() // so that saving tries the disk even if nothing has changed
		_ = h.saveNow()
	}
	_ = h.journal.Write(h.keeper.Survey)

	h.turn.advance(h.scene)
	h.agents.advance(h.scene)
	busy := h.turn.busy() || len(h.agents.all) > 0
	h.checker.advance(busy)
	if h.gate.maySummarize(busy) {
		startSummaries(h.shared)
	}
}

// nextAlarm returns how long until time alone makes something due. An idle hub
// has no alarm.
func (h *Hub) nextAlarm() (wait time.Duration, ok bool) {
	if h.journal.Fault() != nil {
		return time.Until(h.journal.RetryAt()), true
	}
	if !h.gate.isOpen() {
		return 0, false
	}
	times := append(h.agents.deadlines(), h.turn.deadline(), h.checker.until, h.keeper.Next(time.Now()))
	times = slices.DeleteFunc(times, time.Time.IsZero)
	if len(times) == 0 {
		return 0, false
	}
	// A timer stands still while the computer sleeps, so a long wait is made in steps.
	return min(time.Until(slices.MinFunc(times, time.Time.Compare)), time.Minute), true
}

// wrote passes the news of a write to all that follow the logs.
func (h *Hub) wrote(event proto.Event) {
	h.outbox.put(event)
	logged, ok := event.(proto.Logged)
	if !ok {
		return
	}
	h.keeper.Extend()
	h.config.Index.Poke()
	if logged.Message.Kind == chat.Tool {
		h.goal.Tried(logged.Message.Text)
	}
}
