package feed

import (
	"slices"

	"mugen/internal/hub/proto"
)

const (
	// maxQueueBytes is how far a subscriber may fall behind before it misses events.
	maxQueueBytes = 4 << 20
	// eventBytes is roughly what an event costs beside its text.
	eventBytes = 256
	// maxJoinedDelta keeps the joining of deltas from growing quadratic.
	maxJoinedDelta = 4096
)

// A queue holds the events that a subscriber has not taken yet.
type queue struct {
	events []proto.Event
	bytes  int
}

func (q *queue) full() bool { return q.bytes > maxQueueBytes }

// put adds events. One that continues or outdates the last is merged with it.
func (q *queue) put(events ...proto.Event) {
	for _, e := range events {
		if last := len(q.events) - 1; last >= 0 {
			if merged, ok := merge(q.events[last], e); ok {
				q.bytes -= size(q.events[last])
				q.events, e = q.events[:last], merged
			}
		}
		q.events = append(q.events, e)
		q.bytes += size(e)
	}
}

// take removes the oldest event. It returns nil if there is none.
func (q *queue) take() proto.Event {
	if len(q.events) == 0 {
		return nil
	}
	e := q.events[0]
	q.events[0] = nil
	q.events = q.events[1:]
	q.bytes -= size(e)
	return e
}

// skipTo replaces the events by Missed and the present. Of those that neither a
// log nor the present can give back, it keeps the newest that fit in half a queue.
func (q *queue) skipTo(p *present) {
	var kept []proto.Event
	bytes := 0
	for _, e := range slices.Backward(q.events) {
		switch e.(type) {
		case proto.TurnEnded, proto.Notice, proto.GaveUp:
			if bytes < maxQueueBytes/2 {
				kept = append(kept, e)
				bytes += size(e)
			}
		}
	}
	slices.Reverse(kept)
	*q = queue{}
	q.put(proto.Missed{Messages: p.status.Messages})
	q.put(kept...)
	q.put(p.events()...)
}

func merge(first, second proto.Event) (merged proto.Event, ok bool) {
	switch a := first.(type) {
	case proto.Delta:
		b, ok := second.(proto.Delta)
		if ok && a.Agent == b.Agent && a.Thinking == b.Thinking && len(a.Text) < maxJoinedDelta {
			a.Text += b.Text
			return a, true
		}
	case proto.Output:
		b, ok := second.(proto.Output)
		return b, ok && a.Agent == b.Agent && a.Call == b.Call
	case proto.Status:
		b, ok := second.(proto.Status)
		return b, ok
	}
	return nil, false
}

// size is roughly the memory that an event holds on to.
func size(event proto.Event) int {
	switch e := event.(type) {
	case proto.Logged:
		return eventBytes + len(e.Message.Text)
	case proto.Shown:
		return eventBytes + len(e.Aside.Text)
	case proto.Delta:
		return eventBytes + len(e.Text)
	case proto.Output:
		return eventBytes + len(e.Tail)
	case proto.TurnEnded:
		return eventBytes + len(e.Reply)
	case proto.Status:
		return eventBytes * (3 + len(e.Agents))
	}
	return eventBytes
}
