// Package feed hands the hub's events to any number of subscribers. Each has a
// queue of bounded size, so one that stalls delays nobody and costs little.
package feed

import (
	"context"
	"slices"
	"sync"

	"mugen/internal/hub/proto"
)

// A Feed is safe for concurrent use. Its zero value has no subscribers.
type Feed struct {
	mu          sync.Mutex // guards the subscribers' queues too
	present     present
	subscribers []*subscriber
	closed      bool
}

type subscriber struct {
	queue queue
	news  chan struct{} // signalled when the queue has grown, or the feed has closed
}

// Publish gives events to every subscriber. It does not wait for any.
func (f *Feed) Publish(events ...proto.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.subscribers {
		if s.queue.full() {
			s.queue.skipTo(&f.present)
		}
		s.queue.put(events...)
		s.wake()
	}
	for _, e := range events {
		f.present.apply(e)
	}
}

// Status returns the last status that was published.
func (f *Feed) Status() proto.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.present.status
}

// Close ends each subscription once its events have been read.
func (f *Feed) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for _, s := range f.subscribers {
		s.wake()
	}
}

// Subscribe returns the present, as events, and then all that is published. The
// channel is closed after the last event, or when ctx ends.
func (f *Feed) Subscribe(ctx context.Context) <-chan proto.Event {
	s := &subscriber{news: make(chan struct{}, 1)}
	f.mu.Lock()
	defer f.mu.Unlock()
	s.queue.put(f.present.events()...)
	f.subscribers = append(f.subscribers, s)

	events := make(chan proto.Event)
	go func() {
		defer close(events)
		defer f.remove(s)
		f.deliver(ctx, s, events)
	}()
	return events
}

func (f *Feed) deliver(ctx context.Context, s *subscriber, events chan<- proto.Event) {
	for ctx.Err() == nil {
		event, closed := f.next(s)
		switch {
		case event != nil:
			select {
			case events <- event:
			case <-ctx.Done():
			}
		case closed:
			return
		default:
			select {
			case <-s.news:
			case <-ctx.Done():
			}
		}
	}
}

// next takes a subscriber's oldest event, which is nil if it has none.
func (f *Feed) next(s *subscriber) (event proto.Event, closed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return s.queue.take(), f.closed
}

func (f *Feed) remove(s *subscriber) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = slices.DeleteFunc(f.subscribers, func(other *subscriber) bool { return other == s })
}

func (s *subscriber) wake() {
	select {
	case s.news <- struct{}{}:
	default:
	}
}
