package plain_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"mugen/internal/chat"
	"mugen/internal/hub/feed"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
	"mugen/internal/tool"
	"mugen/internal/ui/command"
	"mugen/internal/ui/plain"
)

// A rig is a hub that answers each message at once, with the events of turn.
type rig struct {
	*testing.T
	feed.Feed
	events   <-chan proto.Event
	store    *store.Store
	turn     func(m proto.Send, ticket proto.Ticket) []proto.Event
	sent     []proto.Send
	out, err strings.Builder
	stdout   io.Writer
}

func newRig(t *testing.T) *rig {
	st, err := store.Open(t.TempDir(), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	r := &rig{T: t, store: st}
	r.stdout = &r.out
	r.turn = func(m proto.Send, ticket proto.Ticket) []proto.Event {
		return []proto.Event{r.log(chat.User, m.Text), r.log(chat.Reply, "Done."), answered(ticket, "Done.")}
	}
	r.Publish(proto.Status{Ready: true})
	r.events = r.Subscribe(t.Context())
	return r
}

func answered(ticket proto.Ticket, reply string) proto.TurnEnded {
	return proto.TurnEnded{Tickets: []proto.Ticket{ticket}, Reason: proto.Answered, Reply: reply}
}

func (r *rig) log(kind chat.Kind, text string) proto.Event {
	m, err := r.store.Append(chat.Message{Kind: kind, Text: text})
	if err != nil {
		r.Fatal(err)
	}
	return proto.Logged{Message: m}
}

func (r *rig) Do(c proto.Command) (proto.Receipt, error) {
	r.sent = append(r.sent, c.(proto.Send))
	ticket := proto.Ticket(len(r.sent))
	events := r.turn(c.(proto.Send), ticket)
	r.Publish(append(events, proto.Status{Version: int(ticket), Ready: true, Messages: r.store.Count()})...)
	return proto.Receipt{Ticket: ticket}, nil
}

func (r *rig) Typing(string)              {}
func (r *rig) Events() <-chan proto.Event { return r.events }

func (r *rig) config(in io.Reader) plain.Config {
	none := func() []tool.Link { return []tool.Link{{Name: "here"}} }
	runner := &command.Runner{Hub: r, Store: r.store, Devices: none, Servers: none}
	return plain.Config{Hub: r, Runner: runner, Store: r.store, In: in, Out: r.stdout, Err: &r.err}
}

func (r *rig) pipe(input string) error {
	return plain.Pipe(r.Context(), r.config(strings.NewReader(input)))
}

func (r *rig) want(err, wantErr error, out, errOut string) {
	r.Helper()
	if !errors.Is(err, wantErr) || r.out.String() != out || r.err.String() != errOut {
		r.Errorf("it ends with %v, and prints %q and %q\nwant %v, %q and %q", err, r.out.String(), r.err.String(), wantErr, out, errOut)
	}
}

func TestAPipeGoesOnAfterARefusedLineAndEndsAtQuit(t *testing.T) {
	r := newRig(t)
	err := r.pipe("one\x1b[2J\n/remember\n/quit\nnever\n")
	r.want(err, plain.ErrReported, "user: one␛[2J\nunii: Done.\n", "mugen: type /remember TEXT\n")
}

func TestAPipeSendsNothingMoreAtALimit(t *testing.T) {
	r := newRig(t)
	r.turn = func(proto.Send, proto.Ticket) []proto.Event {
		return []proto.Event{proto.GaveUp{Text: "Usage limit."}, proto.TurnEnded{Reason: proto.UsageLimit}}
	}
	r.want(r.pipe("one\ntwo\n"), plain.ErrReported, "", "mugen: Usage limit.\n")
	if len(r.sent) != 1 {
		t.Errorf("it sent %v", r.sent)
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAPipeSendsNothingMoreOnceNobodyReads(t *testing.T) {
	r := newRig(t)
	r.stdout = closedPipe{}
	r.want(r.pipe("one\ntwo\n"), syscall.EPIPE, "", "")
	if len(r.sent) != 1 {
		t.Errorf("it sent %v", r.sent)
	}
}

func TestWhatWasMissedIsPrintedFromTheLog(t *testing.T) {
	r := newRig(t)
	r.turn = func(m proto.Send, _ proto.Ticket) []proto.Event {
		asked := r.log(chat.User, m.Text)
		r.log(chat.Tool, "ls")
		r.log(chat.Echo, "a")
		return []proto.Event{asked, proto.Missed{Messages: 3}, r.log(chat.Reply, "Done.")}
	}
	r.want(r.pipe("one\n"), nil, "user: one\ntool: ls\necho: a\nunii: Done.\n", "")
}

func TestOncePrintsOnlyTheReplyToItsOwnMessage(t *testing.T) {
	r := newRig(t)
	r.turn = func(_ proto.Send, ticket proto.Ticket) []proto.Event {
		return []proto.Event{answered(ticket, "Spawned."), answered(ticket, "Mine."), answered(ticket+1, "Another's.")}
	}
	r.want(plain.Once(r.Context(), r.config(strings.NewReader("\uFEFF!data\n")), "look"), nil, "Mine.\n", "")
	if m := r.sent[0]; m.Text != "look" || m.Piped != "!data\n" {
		t.Errorf("it sent %+v", m)
	}
}

func TestOnceSaysWhyThereIsNoReply(t *testing.T) {
	r := newRig(t)
	r.turn = func(_ proto.Send, ticket proto.Ticket) []proto.Event {
		return []proto.Event{proto.TurnEnded{Tickets: []proto.Ticket{ticket}, Reason: proto.Declined, Reply: "Half", Failure: "refusal"}}
	}
	r.want(plain.Once(r.Context(), r.config(strings.NewReader("")), "hi"), plain.ErrReported, "", "mugen: No reply: refusal.\n")
}

func TestLinesStreamsAReplyAndPrintsItOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.turn = func(m proto.Send, _ proto.Ticket) []proto.Event {
			return []proto.Event{
				r.log(chat.User, m.Text), proto.Delta{Text: "Hm", Thinking: true}, proto.Delta{Agent: "Ann", Text: "Hers\nalone"},
				proto.Delta{Text: "\nOne\ntw"}, proto.Notice{Text: "meanwhile"}, proto.Delta{Text: "o\n"}, r.log(chat.Reply, "One\ntwo"),
			}
		}
		keyboard, typing := io.Pipe()
		go func() {
			defer typing.Close()
			_, _ = io.WriteString(typing, "\"\"\"\na\nb\n\"\"\"\n")
			synctest.Wait()
		}()
		err := plain.Lines(context.Background(), r.config(keyboard))
		_, printed, _ := strings.Cut(r.out.String(), "another ends it.\n")
		if err != nil || printed != "unii: One\ntwo\n" || r.sent[0].Text != "a\nb" || !strings.HasSuffix(r.err.String(), "meanwhile\nλ ") {
			t.Errorf("it sends %v, prints %q and %q, and ends with %v", r.sent, printed, r.err.String(), err)
		}
	})
}
