package hub

// An outbox holds the events that the front end has not taken yet.
type outbox []Event

// maxJoinedDelta keeps the joining of deltas from growing quadratic.
const maxJoinedDelta = 4096

// put adds an event. Where it only goes on with or outdates the last one, the
// two become one, so that a slow front end has less to catch up on.
func (o *outbox) put(e Event) {
	if n := len(*o); n > 0 {
		if joined, ok := join((*o)[n-1], e); ok {
			(*o)[n-1] = joined
			return
		}
	}
	*o = append(*o, e)
}

func join(first, second Event) (Event, bool) {
	switch a := first.(type) {
	case Delta:
		b, ok := second.(Delta)
		if ok && a.Agent == b.Agent && a.Thinking == b.Thinking && len(a.Text) < maxJoinedDelta {
			a.Text += b.Text
			return a, true
		}
	case Output:
		b, ok := second.(Output)
		return b, ok && a.Agent == b.Agent && a.Call == b.Call
	case Status:
		b, ok := second.(Status)
		return b, ok
	}
	return nil, false
}

// offer returns the next event and the channel for it, which is nil if there is none.
func (o *outbox) offer(events chan<- Event) (chan<- Event, Event) {
	if len(*o) == 0 {
		return nil, nil
	}
	return events, (*o)[0]
}

func (o *outbox) drop() {
	(*o)[0] = nil
	*o = (*o)[1:]
}
