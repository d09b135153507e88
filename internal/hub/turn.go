package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/memory"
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

var errSilent = errors.New("the model said nothing")

// The turn is the chat's own conversation.
type turn struct {
	conversation
	// task lists what the turn has been handed, for a run that carries it on.
	task         []int
	last         lastTurn
	warmed       time.Time
	instructions func() []string // of the project that mugen was started in
}

// lastTurn is enough to tell whether the view is still cached.
type lastTurn struct {
	Model string    `json:"model"`
	Ended time.Time `json:"ended"`
}

func (h *Hub) pick() chat.Pick {
	if _, err := chat.ParsePick(h.chosen.String(), chat.Pick{}); err != nil || h.chosen.Effort == "" {
		return h.config.Pick // none was chosen, or another program chose one of its own
	}
	return h.chosen
}

func (h *Hub) warm() {
	t := &h.turn
	if t.run != nil || time.Since(t.warmed) < warmEvery || h.ctx.Err() != nil {
		return
	}
	t.warmed = time.Now()
	t.instructions()
	if req, err := h.request(&t.conversation, h.pick(), h.toolsFor(&t.conversation)); err == nil {
		h.config.Backend.Warm(req)
	}
}

// advanceTurn starts a turn if there is something to answer.
func (h *Hub) advanceTurn() {
	t := &h.turn
	h.endLimit(&t.conversation)
	if t.run != nil || t.phase == AwaitingLimit || t.phase == Idle && h.inbox.held {
		return
	}
	if h.logWaiting() != nil || h.journal.fault != nil || len(t.unread) == 0 {
		return
	}
	h.goal.cancelCheck()
	from := h.firstOfUnread()
	if h.mind.queue.Working() && prompt.Backlogged(h.store, h.mind.view, from) {
		if t.phase != AwaitingSummaries {
			t.enter(AwaitingSummaries, time.Now().Add(summaryWait))
		}
		if time.Now().Before(t.until) {
			return
		}
	}
	h.foldIfCold()
	h.openTurn(from)
}

// firstOfUnread returns where the unread messages at the end of the log begin.
func (h *Hub) firstOfUnread() int {
	from := h.store.Count()
	for _, m := range slices.Backward(h.turn.messages(h.turn.unread)) {
		if m.End() == from {
			from = m.ID
		}
	}
	return from
}

// foldIfCold brings forward a fold that is nearly due, if the view must be
// written to the cache again anyway.
func (h *Hub) foldIfCold() {
	last := h.turn.last
	cold := !last.Ended.IsZero() && (time.Since(last.Ended) > cacheLife || last.Model != h.pick().Model)
	if cold && h.mind.view.Size() > memory.ChatBounds.High*7/8 {
		h.mind.view.Fold()
	}
}

func (h *Hub) openTurn(from int) {
	t := &h.turn
	request := prompt.Turn{View: h.snap(model.Turn, from), Scene: h.scene()}
	request.Scene.Goal = chat.Clip(h.goal.text, goalClip)
	task := slices.Clone(t.task)
	unread := h.handOver()
	h.open(&t.conversation, h.pick(), func(ctx context.Context) ([]model.Block, error) {
		request.Task, request.New = t.messages(task), t.messages(unread)
		request.Recall = func(text string, shown func(int) bool) []search.Hit { return h.recall(ctx, text, shown) }
		return request.Blocks(), nil
	})
}

func (h *Hub) recall(ctx context.Context, text string, shown func(int) bool) []search.Hit {
	if h.config.Attendance != Person {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, scriptRecall)
		defer cancel()
	}
	return h.config.Index.Recall(ctx, text, shown)
}

// handOver makes the unread messages part of the turn's task.
func (h *Hub) handOver() []int {
	unread := h.turn.takeUnread()
	h.turn.task = append(h.turn.task, unread...)
	return unread
}

func (h *Hub) steerTurn() []int {
	t := &h.turn
	if t.run.answered && t.run.pick != h.pick() {
		return nil // the next turn is another model's
	}
	_ = h.logWaiting() // what the disk refuses goes on waiting
	if t.run.answered && len(t.unread) > 0 {
		t.task = nil
	}
	return h.handOver()
}

func (h *Hub) finishTurn(err error) {
	t := &h.turn
	var ended TurnEnded
	if len(t.replies) > 0 {
		ended.Reply = t.replies[0]
	} else if err == nil {
		err = errSilent
	}
	switch {
	case err == nil:
		h.goal.due = true
	case errors.Is(err, errStopped):
		h.note(&t.conversation, "Stopped by the user: %s.", t.name())
		t.unread = slices.DeleteFunc(t.unread, func(id int) bool { return t.messages([]int{id})[0].Kind != chat.Work })
	default:
		h.note(&t.conversation, "No reply: %v. Send a message to try again.", err)
		ended.Err, h.inbox.held, h.goal.due = err, true, false
	}
	t.enter(Idle, time.Time{})
	t.task, t.replies, t.last = nil, nil, lastTurn{h.pick().Model, time.Now().Round(0)}
	h.outbox.put(ended)
}

func (h *Hub) stopTurn() {
	for _, c := range h.shells {
		c.cancel(errStopped)
	}
	if h.turn.phase == Idle && h.goal.check == nil && len(h.agents) == 0 {
		return
	}
	h.goal.pause()
	if h.turn.phase != Idle {
		h.inbox.held = true
		h.turn.stop()
	}
}
