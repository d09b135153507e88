// Package hub owns the chat: its turn, the messages that wait, the agents, the
// goal and the summaries.
//
//	front end --Do(Command)--> loop --Events()--> front end
//	                           |  ^
//	                   starts  v  |  post a func
//	                          workers: conversations, their tool calls,
//	                          goal checks, summaries, the user's commands
//
// One goroutine runs the loop, and only it touches the hub's state, so there are
// no locks. A step of the loop changes some state and then calls settle, which
// starts whatever has become due, saves what changed and publishes the Status.
// Events leave only after that: what a front end shows is already on disk.
package hub

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/sys/rescue"
	"mugen/internal/tool"
)

// Config is what a hub works with. Its funcs must not block, but for Shell.
type Config struct {
	Store   *store.Store
	Backend model.Backend
	Index   Index
	Tools   func() []tool.Tool // asked as each conversation opens
	Devices func() []string    // the open ones, this computer first
	Shell   func(ctx context.Context, dir, command string, output func(tail string)) tool.Result

	Pick, Compactor chat.Pick
	Jobs            int // summaries at once
	WebSearch       bool
	RulesPath       string
	WorkDir         string // holds each conversation's work dir
	StartDir        string
	Attendance      Attendance
}

// Index is the search index, as far as the hub uses it.
type Index interface {
	Poke()
	Prefetch(text string)
	Recall(ctx context.Context, text string, shown func(id int) bool) []search.Hit
}

// Attendance says who is at the other end.
type Attendance int

// The kinds of attendance.
const (
	// Person waits out a plan's limit.
	Person Attendance = iota
	// Script fails at a limit instead.
	Script
	// Errand is a script that also leaves older cut work for the next start.
	Errand
)

// ErrClosed is returned by Do once the hub has ended.
var ErrClosed = errors.New("mugen is closing")

// A Hub runs one chat.
type Hub struct {
	// These never change, and any goroutine may use them.
	config   Config
	store    *store.Store
	posts    chan func()
	requests chan request
	typing   chan struct{}
	events   chan Event
	ended    chan struct{}
	status   atomic.Pointer[Status]

	// These are the loop's.
	ctx     context.Context // ends when the hub begins to close
	workers int
	outbox  outbox
	journal journal
	mind    mind
	turn    turn
	inbox   inbox
	agents  []*agent
	goal    goal
	shells  []*call
	saved   saved
	account model.Account
	chosen  chat.Pick // by the user; zero until then
	plan    bool
}

type request struct {
	command Command
	reply   chan error
}

// New loads the chat's state. Nothing happens until Run.
func New(config Config) *Hub {
	h := &Hub{
		config: config, store: config.Store,
		posts: make(chan func()), requests: make(chan request), typing: make(chan struct{}, 1),
		events: make(chan Event), ended: make(chan struct{}),
	}
	h.load()
	h.status.Store(new(Status))
	h.publish()
	return h
}

// Run works until ctx ends or the backend turns out to be unusable. It returns
// once every worker has ended and Events has been read to its end. What was
// running carries on at the next start.
func (h *Hub) Run(ctx context.Context) error {
	var fail context.CancelFunc
	h.ctx, fail = context.WithCancel(ctx)
	defer fail()
	var fatal error
	h.checkAccount(func(err error) { fatal = err; fail() })
	h.loop()
	close(h.ended)
	unlogged := h.lastWords()
	for _, e := range h.outbox {
		h.events <- e
	}
	close(h.events)
	return errors.Join(fatal, unlogged)
}

func (h *Hub) loop() {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for closing := h.ctx.Done(); closing != nil || h.workers > 0; {
		var reply chan error
		var err error
		events, next := h.outbox.offer(h.events)
		select {
		case events <- next:
			h.outbox.drop()
			continue
		case <-h.typing:
			h.warm()
			continue
		case r := <-h.requests:
			reply, err = r.reply, h.handle(r.command)
		case f := <-h.posts:
			f()
		case <-alarm.C:
		case <-closing:
			closing = nil
		}
		h.settle()
		if reply != nil {
			reply <- err
		}
		if wait, ok := h.nextAlarm(); ok {
			alarm.Reset(wait)
		} else {
			alarm.Stop()
		}
	}
}

// settle starts whatever is due, then saves and publishes the outcome.
func (h *Hub) settle() {
	h.retryJournal()
	h.survey()
	if h.mayStart() {
		h.advanceTurn()
		h.advanceAgents()
		h.advanceGoal()
		h.advanceSummaries()
	}
	h.save()
	h.publish()
}

// mayStart reports whether new work may begin: it must be paid for and logged.
func (h *Hub) mayStart() bool {
	return h.ctx.Err() == nil && h.account.Payer != "" && h.journal.fault == nil
}

// nextAlarm returns how long until time alone makes something due. An idle hub
// has no alarm.
func (h *Hub) nextAlarm() (wait time.Duration, ok bool) {
	if h.journal.fault != nil {
		return time.Until(h.journal.retry), true
	}
	if !h.mayStart() {
		return 0, false
	}
	if h.mind.stale {
		return 0, true
	}
	// A timer stands still while the computer sleeps, so a long wait is made in steps.
	wait = time.Minute
	for _, at := range append(h.deadlines(), h.mind.queue.NextRetry(time.Now())) {
		if !at.IsZero() {
			wait, ok = min(wait, time.Until(at)), true
		}
	}
	return wait, ok
}

func (h *Hub) handle(command Command) error {
	if h.ctx.Err() != nil {
		return ErrClosed
	}
	switch c := command.(type) {
	case Send:
		return h.send(c)
	case TakeBack:
		return h.takeBack()
	case SendNow:
		h.sendNow()
	case StopTurn:
		h.stopTurn()
	case StopAgent:
		return h.stopAgent(c.Name)
	case StopAll:
		h.stopTurn()
		h.stopAgents()
	case SetPick:
		h.chosen = c.Pick
	case SetPlan:
		h.plan = c.On
	case SetGoal:
		return h.setGoal(c.Text)
	case Halt:
		return h.halt()
	case RunShell:
		return h.runShell(c.Command)
	default:
		panic(fmt.Sprintf("hub: unknown command %T", command))
	}
	return nil
}

// Do carries out a command. After an error nothing has happened; after success,
// Status shows the outcome.
func (h *Hub) Do(command Command) error {
	r := request{command, make(chan error, 1)}
	select {
	case h.requests <- r:
		return <-r.reply
	case <-h.ended:
		return ErrClosed
	}
}

// Events returns the hub's news, in order. The chat never waits for its
// reader. The channel is closed after the last event of a hub that has ended.
func (h *Hub) Events() <-chan Event { return h.events }

// Status returns the latest status, which Events may not have reached yet.
func (h *Hub) Status() Status { return *h.status.Load() }

// Typing says that the user is writing a message, so that its turn starts sooner.
func (h *Hub) Typing(text string) {
	h.config.Index.Prefetch(text)
	select {
	case h.typing <- struct{}{}:
	default:
	}
}

// work runs job on a worker, and then the func that it returns on the loop.
func (h *Hub) work(job func() (then func())) {
	h.workers++
	go func() {
		defer rescue.Terminal()
		then := job()
		h.posts <- func() {
			h.workers--
			then()
		}
	}()
}

// await runs f on the loop, from a worker, and waits for it.
func (h *Hub) await(f func()) {
	done := make(chan struct{})
	h.posts <- func() {
		defer close(done)
		f()
	}
	<-done
}

// checkAccount asks who pays, and calls unusable if nobody can.
func (h *Hub) checkAccount(unusable func(error)) {
	h.work(func() func() {
		account, err := h.config.Backend.Account(h.ctx)
		return func() {
			switch {
			case err == nil:
				h.account = account
			case model.CauseOf(err) == model.Unusable:
				unusable(err)
			default:
				h.account.Payer = "unknown: " + err.Error()
			}
		}
	})
}
