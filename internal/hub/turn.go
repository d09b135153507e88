package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/goal"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/search"
)

const (
	// summaryWait is the longest that a turn waits for summaries.
	summaryWait = 10 * time.Second
	// cacheLife is how long a marked view stays cached.
	cacheLife = time.Hour
	// warmEvery spaces out the preparations that typing asks for.
	warmEvery = time.Second
	// scriptRecall is how long recall may take where nobody typed, so that it had
	// no head start.
	scriptRecall = 200 * time.Millisecond
)

// The turn is the chat's own conversation. messages.go has its dealings with the user.
type turn struct {
	conversation
	goal *goal.Goal

	cached     cached
	lastTicket proto.Ticket // the newest that the last turn answered
	warmed     time.Time
}

// cached is enough to tell whether the view is still in the service's cache.
type cached struct {
	Model string    `json:"model"` // of the last run
	At    time.Time `json:"ended"` // when a turn last began a run, or ended
}

func newTurn(s *shared, g *goal.Goal) *turn {
	t := &turn{goal: g}
	t.conversation = conversation{shared: s, role: model.Turn, owner: t}
	return t
}

// busy reports whether a turn is under way, or will be once the gate is open.
func (t *turn) busy() bool { return t.phase != proto.Idle || t.inbox.Due() }

func (t *turn) activity() proto.Activity {
	if t.phase == proto.Idle && t.busy() {
		return proto.Activity{Phase: proto.Queued}
	}
	return t.conversation.activity()
}

// warm has the backend prepare for a turn.
func (t *turn) warm() {
	if t.run != nil || time.Since(t.warmed) < warmEvery || t.workers.closing() {
		return
	}
	t.warmed = time.Now()
	if req, err := t.request(t.pick(), t.tools()); err == nil {
		t.config.Backend.Warm(req)
	}
}

// advance starts a run if there is something to answer.
func (t *turn) advance(scene func() prompt.Scene) {
	t.checkLimit()
	if t.run != nil || t.phase == proto.AwaitingLimit || !t.gate.mayAnswer(&t.inbox) {
		return
	}
	if t.logWaiting() != nil {
		return
	}
	from := t.firstUnread()
	if t.keeper.WorthWaiting(from) {
		if t.phase != proto.AwaitingSummaries {
			t.enter(proto.AwaitingSummaries, time.Now().Add(summaryWait))
		}
		if time.Now().Before(t.until) {
			return
		}
	}
	t.begin(from, scene())
}

// firstUnread returns where the unread messages at the end of the log begin.
func (t *turn) firstUnread() int {
	from := t.store.Count()
	for _, item := range slices.Backward(t.inbox.Unread()) {
		if !item.Paused && item.Message.End() == from {
			from = item.Message.ID
		}
	}
	return from
}

// begin starts a run whose view ends before the message from.
func (t *turn) begin(from int, scene prompt.Scene) {
	pick := t.pick()
	known := !t.cached.At.IsZero()
	if known && (time.Since(t.cached.At) > cacheLife || t.cached.Model != pick.Model) {
		t.keeper.FoldIfNearlyDue()
	}
	t.cached = cached{pick.Model, time.Now().Round(0)}
	t.goal.TurnStarted()

	if t.gate.goalInForce() {
		scene.Goal = t.goal.Reminder()
	}
	request := prompt.Turn{View: t.keeper.Snap(model.Turn, from), Task: inbox.Messages(t.inbox.Task())}
	request.New = t.inbox.HandOver()
	t.start(pick, scene, func(ctx context.Context, scene prompt.Scene) ([]model.Block, error) {
		request.Scene = scene
		request.Recall = func(text string, shown func(int) bool) []search.Hit { return t.recall(ctx, text, shown) }
		return request.Blocks(), nil
	})
}

// recall is called on the run's worker.
func (t *turn) recall(ctx context.Context, text string, shown func(int) bool) []search.Hit {
	if t.config.Attendance != Person {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, scriptRecall)
		defer cancel()
	}
	return t.config.Index.Recall(ctx, text, shown)
}

func (t *turn) steer() []chat.Message {
	if t.run.answered && t.run.pick != t.pick() {
		return nil // the next turn is another model's
	}
	_ = t.logWaiting() // what the disk refuses goes on waiting
	if t.run.answered && t.inbox.Due() {
		t.inbox.Answered()
	}
	return t.inbox.HandOver()
}

// stop ends the turn, and has all that it had not read wait for the user.
func (t *turn) stop() {
	if !t.busy() {
		return
	}
	t.conversation.stop()
	t.inbox.Pause()
}

func (t *turn) finished(e ending) {
	ended := proto.TurnEnded{Tickets: e.tickets, Reason: reasonFor(e.err)}
	if len(e.replies) > 0 {
		ended.Reply = e.replies[len(e.replies)-1]
	}
	switch ended.Reason {
	case proto.Answered:
		t.goal.MakeDue()
	case proto.Stopped:
		noteStop(t.shared, turnName)
	default:
		ended.Failure = e.err.Error()
		t.journal.Notef("", "No reply: %v. Send a message to try again.", e.err)
		t.inbox.Pause()
		if len(t.inbox.Waiting()) > 0 { // they may change what the goal is to do
			t.gate.pauseGoal()
		}
	}
	t.cached.At = time.Now().Round(0)
	t.lastTicket = inbox.Newest(e.tickets)
	t.outbox.put(ended)
}

var reasons = map[model.Cause]proto.Reason{
	model.Unavailable: proto.Unavailable,
	model.UsageLimit:  proto.UsageLimit,
	model.Unusable:    proto.Unusable,
	model.Rejected:    proto.Rejected,
	model.ContextFull: proto.ContextFull,
	model.Stopped:     proto.Declined,
}

func reasonFor(err error) proto.Reason {
	switch {
	case err == nil:
		return proto.Answered
	case errors.Is(err, errStopped):
		return proto.Stopped
	case errors.Is(err, errSilent):
		return proto.Silent
	}
	return reasons[model.CauseOf(err)]
}
