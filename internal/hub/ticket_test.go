package hub_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"mugen/internal/hub/proto"
	"mugen/internal/model"
)

func (r *rig) ticketFor(command proto.Command) proto.Ticket {
	r.do(command)
	return r.receipt.Ticket
}

// wantEnds checks the reason and the tickets of each turn so far.
func (r *rig) wantEnds(want ...proto.TurnEnded) {
	r.Helper()
	pass(time.Hour)
	same := func(a, b proto.TurnEnded) bool { return a.Reason == b.Reason && slices.Equal(a.Tickets, b.Tickets) }
	if got := eventsOf[proto.TurnEnded](r); !slices.EqualFunc(got, want, same) {
		r.Errorf("the turns end in %+v, want %+v", got, want)
	}
}

func end(reason proto.Reason, tickets ...proto.Ticket) proto.TurnEnded {
	return proto.TurnEnded{Reason: reason, Tickets: tickets}
}

func TestATurnsEndNamesWhatItAnsweredAndWhyItEnded(t *testing.T) {
	withRig(t, func(r *rig) {
		silent := func(*talk) error { return nil }
		r.script(model.Turn, runs("sleep 5", "Done."), runs("sleep 600", ""), fails(model.Rejected, "no"), silent)
		r.start()
		first, steered := r.ticketFor(proto.Send{Text: "one"}), r.ticketFor(proto.Send{Text: "two"})
		r.do(proto.Send{Text: "taken back"}, proto.TakeBack{})
		pass(time.Minute)
		stopped, waiting := r.ticketFor(proto.Send{Text: "three"}), r.ticketFor(proto.Send{Text: "four"})
		r.do(proto.StopTurn{})
		rejected, last := r.ticketFor(proto.Send{Text: "five"}), r.ticketFor(proto.Send{Text: "six"})
		r.wantEnds(end(proto.Answered, first, steered), end(proto.Stopped, stopped),
			end(proto.Rejected, waiting, rejected), end(proto.Silent, last))
	})
}

func TestTurnsThatFollowFromAMessageNameItsTicket(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, spawns(1))
		r.script(model.Agent, runs("sleep 60", "Report."))
		r.script(model.GoalCheck, says("no"), says("yes"))
		r.start()
		goal, aside := r.ticketFor(proto.SetGoal{Text: "delegate"}), r.ticketFor(proto.Send{Text: "by the way"})
		r.wantEnds(end(proto.Answered, goal), end(proto.Answered, aside), end(proto.Answered, goal), end(proto.Answered, goal))
	})
}

func TestARefusalHasACode(t *testing.T) {
	withRig(t, func(r *rig) {
		want := func(code proto.Code, commands ...proto.Command) {
			for _, command := range commands {
				if err := r.try(command); !errors.Is(err, &proto.Error{Code: code}) {
					t.Errorf("%#v gives %#v, want %s", command, err, code)
				}
			}
		}
		room := r.startOnSmallDisk(true)
		want(proto.Invalid, proto.Send{}, proto.SetGoal{Text: " "}, proto.RunShell{}, proto.SetPick{})
		want(proto.NotFound, proto.TakeBack{}, proto.Halt{}, proto.StopAgent{Name: "Nobody"})
		room.Store(0)
		want(proto.DiskFault, proto.Send{Text: "hi"}, proto.RunShell{Command: "ls"})
		room.Store(1 << 30)
		r.stop()
		want(proto.Closed, proto.Send{Text: "hi"})
	})
}
