package store

import (
	"sync"

	"mugen/internal/store/record"
)

// A message's stamp is its date in milliseconds, which tells it from any other
// that has had its id and which forget leaves alone. Each node keeps the stamp
// of its last message, so that it never stands for another chat's.
const (
	noStamp   = 0  // the date cannot be trusted
	lostStamp = -1 // of the note that stands for a lost message
)

// stampsAhead is how many stamps are read at once. Nodes come nearly in order.
const stampsAhead = 128

// stamps holds those of a run of messages.
type stamps struct {
	mu    sync.Mutex
	first int
	run   []int64
}

func (c *stamps) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.run = nil
}

func (s *Store) stamp(id int) (int64, error) {
	if id >= s.Count() {
		return lostStamp, nil
	}
	c := &s.stamps
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := id - c.first; i >= 0 && i < len(c.run) {
		return c.run[i], nil
	}
	c.first, c.run = id, c.run[:0]
	for m, err := range s.readRecords(id, id+stampsAhead, record.SkimMessage) {
		if err != nil {
			return noStamp, err
		}
		c.run = append(c.run, stampOf(m))
	}
	if len(c.run) == 0 {
		return noStamp, errStaleIndex
	}
	return c.run[0], nil
}

func stampOf(m record.Message) int64 {
	switch {
	case m.Lost:
		return lostStamp
	case m.Integrity == record.Changed || m.Date.IsZero():
		return noStamp
	}
	return m.Date.UnixMilli()
}

// madeFromLog reports whether a node may stand for the messages that have its
// ids now. For a message that is lost, the node is all that is left.
func (s *Store) madeFromLog(n record.Node) (bool, error) {
	if n.Upto == noStamp {
		return true, nil
	}
	stamp, err := s.stamp(n.End() - 1)
	return stamp == n.Upto || stamp == noStamp || stamp == lostStamp, err
}
