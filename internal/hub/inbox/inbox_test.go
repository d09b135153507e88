package inbox_test

import (
	"slices"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
)

func item(source inbox.Source, ticket proto.Ticket) *inbox.Item {
	return &inbox.Item{Source: source, Ticket: ticket, Message: chat.Message{Text: string(source)}, Logged: true}
}

func TestOnlyWhatIsLoggedIsHandedOver(t *testing.T) {
	var b inbox.Inbox
	waiting, late := item(inbox.User, 3), item(inbox.Report, 2)
	late.Logged = false
	b.Add(item(inbox.Goal, 1))
	b.Add(late)
	b.Wait(waiting)
	if got := b.HandOver(); len(got) != 1 || got[0].Text != "goal" || len(b.Task()) != 1 {
		t.Errorf("handed over %+v", got)
	}
	late.Logged = true
	b.Add(waiting)
	b.Answered()
	if got := b.HandOver(); len(got) != 2 || len(b.Task()) != 2 || b.TakeBack() != nil || b.Ticket() != 3 {
		t.Errorf("handed over %+v, leaving %+v", got, b)
	}
	if tickets := b.Finish(); !slices.Equal(tickets, []proto.Ticket{1, 2, 3}) || len(b.Task()) > 0 || b.Ticket() != 0 {
		t.Errorf("it finishes with the tickets %v, leaving %+v", tickets, b)
	}
}

func TestAStopLeavesOnlyWaitingMessagesAndReports(t *testing.T) {
	var b inbox.Inbox
	b.Add(item(inbox.User, 1))
	b.HandOver()
	b.Add(item(inbox.CarryOn, 0))
	b.Add(item(inbox.Goal, 2))
	b.Add(item(inbox.Report, 3))
	b.Wait(item(inbox.User, 4))
	b.Stop()
	if len(b.Waiting()) != 1 || len(b.Unread()) != 1 || b.Unread()[0].Source != inbox.Report || len(b.Task()) > 0 {
		t.Errorf("left is %+v", b)
	}
	if tickets := b.Finish(); !slices.Equal(tickets, []proto.Ticket{1, 2}) {
		t.Errorf("the stopped work had the tickets %v", tickets)
	}
}

func TestWhatIsPausedStaysPutUntilALaterMessageIsLogged(t *testing.T) {
	var b inbox.Inbox
	old := item(inbox.User, 1)
	b.Wait(old)
	b.Add(item(inbox.Report, 2))
	b.Pause()
	if b.Due() || b.NextToLog() != nil {
		t.Error("something is due")
	}
	b.Add(item(inbox.Goal, 3))
	if got := b.HandOver(); len(got) != 1 || got[0].Text != "goal" {
		t.Errorf("handed over %+v", got)
	}
	b.Wait(item(inbox.User, 4))
	if !b.Due() || b.NextToLog() != old {
		t.Error("the older message does not go first")
	}
}
