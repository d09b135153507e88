package hub

import (
	"crypto/rand"
	"slices"
	"time"

	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
)

// accept takes a message of the user's. While the model is at work the message
// waits, and is logged only as it is handed over, so that until then it can be
// taken back; save must then put it on the disk.
func (t *turn) accept(item *inbox.Item, save func() error) error {
	if item.Source == inbox.User {
		item.Resumed = t.gate.resumeAll()
	}
	t.inbox.Wait(item)

	var err error
	if t.run == nil {
		err = t.logWaiting()
	} else {
		item.Message.Act = rand.Text()[:12] // after a crash, the log says by this whether it was handed over
		err = save()
	}
	if err != nil {
		_, _ = t.takeBack()
		return refusef(proto.DiskFault, "%v", err)
	}
	if t.phase == proto.AwaitingLimit { // the user may know better: a bigger plan, another account
		t.enter(proto.Queued, time.Time{})
	}
	return nil
}

// logWaiting logs the waiting messages, unless they are paused.
func (t *turn) logWaiting() error {
	for len(t.inbox.Waiting) > 0 && t.gate.allows(t.inbox.Waiting[0].Source) {
		item := t.inbox.Waiting[0]
		logged, err := t.journal.Append("", item.Message)
		if err != nil {
			return err
		}
		item.Message = logged
		t.received(item)
	}
	return nil
}

// received acts on a message of the user's that is now in the log.
func (t *turn) received(item *inbox.Item) {
	item.Logged = true
	t.inbox.Add(item)
	t.goal.UserSpoke()
	if item.Goal != "" {
		t.goal.Set(item.Goal)
		t.gate.resume(inbox.Goal)
	}
}

// takeBack withdraws the newest waiting message, and pauses again what it resumed.
func (t *turn) takeBack() (proto.Send, error) {
	item := t.inbox.TakeBack()
	if item == nil {
		return proto.Send{}, refusef(proto.NotFound, "no message is waiting")
	}
	t.gate.pause(item.Resumed...)
	return proto.Send{Text: item.Message.Text, Images: item.Message.Images}, nil
}

// hurry gets the waiting messages to the model as soon as can be.
func (t *turn) hurry() {
	waiting := len(t.inbox.Waiting) > 0
	if waiting {
		t.gate.resume(inbox.User)
	}
	switch {
	case t.run != nil && t.run.calls.cut():
		t.run.hurried = true
	case t.run != nil && waiting:
		t.conversation.stop() // without a pause, so the next turn starts at once
	case t.phase == proto.AwaitingLimit && waiting:
		t.enter(proto.Queued, time.Time{})
	}
}

// haltGoal drops the goal, and any that a waiting message would set.
func (t *turn) haltGoal() error {
	setsGoal := func(item *inbox.Item) bool { return item.Goal != "" }
	if t.goal.Text() == "" && !slices.ContainsFunc(t.inbox.Waiting, setsGoal) {
		return refusef(proto.NotFound, "there is no goal")
	}
	for _, item := range t.inbox.Waiting {
		item.Goal = ""
	}
	t.goal.Set("")
	t.journal.Notef("", "Goal halted by the user.")
	return nil
}
