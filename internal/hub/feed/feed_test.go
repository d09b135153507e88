package feed_test

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"mugen/internal/chat"
	"mugen/internal/hub/feed"
	"mugen/internal/hub/proto"
)

// drain closes the feed, and returns what a subscriber has yet to read.
func drain(f *feed.Feed, events <-chan proto.Event) (all []proto.Event) {
	f.Close()
	for e := range events {
		all = append(all, e)
	}
	return all
}

func logged(id int, kind chat.Kind, text string) proto.Logged {
	return proto.Logged{Message: chat.Message{ID: id, Kind: kind, Text: text}}
}

func want(t *testing.T, got []proto.Event, want ...proto.Event) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %s\nwant %+v", chat.Clip(fmt.Sprintf("%+v", got), 2000), want)
	}
}

func TestALateSubscriberStartsFromThePresent(t *testing.T) {
	var f feed.Feed
	f.Publish(
		proto.Delta{Text: "Old"}, logged(0, chat.Reply, "Old."),
		proto.Delta{Text: "Hm", Thinking: true}, proto.Shown{Aside: chat.Aside{Kind: chat.Thought}},
		proto.Delta{Agent: "Ann", Text: "Gone"}, proto.Void{Agent: "Ann"},
		proto.Output{Call: 1, Tail: "done"}, proto.Logged{Message: chat.Message{Kind: chat.Echo, Of: 1}},
		proto.Delta{Text: "Half a "}, proto.Output{Call: 3, Tail: "a"}, proto.Delta{Text: "sen"}, proto.Output{Call: 3, Tail: "ab"},
		proto.Status{Version: 7},
	)
	events := f.Subscribe(t.Context())
	f.Publish(proto.Notice{Text: "later"})
	want(t, drain(&f, events),
		proto.Status{Version: 7}, proto.Delta{Text: "Half a sen"}, proto.Output{Call: 3, Tail: "ab"}, proto.Notice{Text: "later"})
}

func TestAStalledSubscriberCostsLittleDelaysNobodyAndCatchesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f feed.Feed
		stalled, keen := f.Subscribe(t.Context()), f.Subscribe(t.Context())
		messages := 0
		go func() {
			for e := range keen {
				if _, ok := e.(proto.Logged); ok {
					messages++
				}
			}
		}()
		synctest.Wait()

		const count, size = 200, 1 << 20
		ended := proto.TurnEnded{Tickets: []proto.Ticket{1}, Reason: proto.Rejected}
		f.Publish(ended, proto.Delta{Text: "Still "})
		for id := range count {
			f.Publish(logged(id, chat.Note, strings.Repeat("x", size)), proto.Status{Messages: id + 1})
			synctest.Wait()
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		if messages != count || memory.HeapAlloc > 16*size {
			t.Errorf("the keen one got %d messages, and %d MB are in use", messages, memory.HeapAlloc>>20)
		}

		got := drain(&f, stalled)
		next := got[1].(proto.Missed).Messages
		want(t, got[:5], proto.Status{}, proto.Missed{Messages: next}, ended, proto.Status{Messages: next}, proto.Delta{Text: "Still "})
		for _, e := range got[5:] {
			if l, ok := e.(proto.Logged); ok && l.Message.ID == next {
				next++
			}
		}
		if next != count {
			t.Errorf("with the log, it has the messages up to %d", next)
		}
	})
}

func TestASubscriptionEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left
		var f feed.Feed
		ctx, cancel := context.WithCancel(t.Context())
		f.Subscribe(ctx)
		f.Publish(proto.Notice{Text: "never read"})
		cancel()
	})
}
