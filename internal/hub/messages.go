package hub

import (
	"crypto/rand"
	"time"

	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
)

// accept takes a message of the user's. While the model is at work the message
// waits, and is logged only as it is handed over, so that until then it can be
// taken back; save must then put it on the disk.
func (t *turn) accept(item *inbox.Item, save func() error) error {
	t.inbox.Wait(item)
	var err error
	if t.run == nil {
		err = t.logWaiting()
	} else {
		item.Message.Act = rand.Text()[:12] // after a crash, the log says by this whether it was handed over
		err = save()
	}
	if err != nil {
		t.inbox.TakeBack()
		return refusef(proto.DiskFault, "%v", err)
	}
	t.tryDespiteLimit()
	return nil
}

// tryDespiteLimit ends the wait for a limit, since the user may know better: a
// bigger plan, another account.
func (t *turn) tryDespiteLimit() {
	if t.phase == proto.AwaitingLimit {
		t.enter(proto.Queued, time.Time{})
	}
}

// logWaiting logs the waiting messages, unless all of them are paused.
func (t *turn) logWaiting() error {
	for item := t.inbox.NextToLog(); item != nil; item = t.inbox.NextToLog() {
		logged, err := t.journal.Append("", item.Message)
		if err != nil {
			return err
		}
		item.Message, item.Logged = logged, true
		t.received(item)
	}
	return nil
}

// received acts on a message that is now in the log, and so cannot be taken back.
func (t *turn) received(item *inbox.Item) {
	t.inbox.Add(item)
	if item.Goal != "" {
		t.goal.Set(item.Goal)
	}
	switch {
	case item.Paused: // it only went ahead of a later message
	case item.Source == inbox.User:
		t.inbox.Unpause()
		t.gate.unpauseGoal()
		t.goal.UserSpoke()
	case item.Goal != "":
		t.gate.unpauseGoal()
	}
}

// takeBack withdraws the newest waiting message, once save has taken it off the disk.
func (t *turn) takeBack(save func() error) (proto.Send, error) {
	item := t.inbox.TakeBack()
	if item == nil {
		return proto.Send{}, refusef(proto.NotFound, "no message is waiting")
	}
	if err := save(); err != nil {
		t.inbox.Wait(item)
		return proto.Send{}, refusef(proto.DiskFault, "%v", err)
	}
	return proto.Send{Text: item.Message.Text, Images: item.Message.Images}, nil
}

// hurry gets the waiting messages to the model as soon as can be, paused or not.
func (t *turn) hurry() {
	waiting := t.inbox.Waiting()
	if len(waiting) > 0 {
		waiting[len(waiting)-1].Paused = false // the others go ahead of it
	}
	switch {
	case t.run != nil && t.run.calls.cut():
		t.run.hurried = true
	case len(waiting) == 0:
	case t.run != nil:
		t.conversation.stop() // without a pause, so the next turn starts at once
	case t.logWaiting() == nil:
		t.tryDespiteLimit()
	}
}

// haltGoal drops the goal, and any waiting message that would set one.
func (t *turn) haltGoal() error {
	dropped := t.inbox.DropGoals()
	if t.goal.Text() == "" && !dropped {
		return refusef(proto.NotFound, "there is no goal")
	}
	t.goal.Set("")
	t.journal.Notef("", "Goal halted by the user.")
	return nil
}
