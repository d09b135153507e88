package hub

import (
	"context"

	"mugen/internal/hub/proto"
)

// A request is a command on its way to the loop.
type request struct {
	command proto.Command
	reply   chan reply
}

type reply struct {
	receipt proto.Receipt
	err     error
}

// Connect returns a new connection, whose events end with ctx or with the hub.
// One that is made before Run also hears what New found and did.
func (h *Hub) Connect(ctx context.Context) proto.Conn {
	return &conn{
		requests: h.requests, typing: h.typing, ended: h.ended, index: h.config.Index,
		status: h.feed.Status, events: h.feed.Subscribe(ctx),
	}
}

// A conn is a proto.Conn within the hub's own process.
type conn struct {
	requests chan<- request
	typing   chan<- struct{}
	ended    <-chan struct{}
	index    Index
	status   func() proto.Status
	events   <-chan proto.Event
}

func (c *conn) Do(command proto.Command) (proto.Receipt, error) {
	r := request{command, make(chan reply, 1)}
	select {
	case c.requests <- r:
		answer := <-r.reply
		return answer.receipt, answer.err
	case <-c.ended:
		return proto.Receipt{}, proto.ErrClosed
	}
}

func (c *conn) Typing(text string) {
	c.index.Prefetch(text)
	select {
	case c.typing <- struct{}{}:
	default:
	}
}

func (c *conn) Status() proto.Status { return c.status() }

func (c *conn) Events() <-chan proto.Event { return c.events }
