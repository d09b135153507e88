package store

import (
	"cmp"
	"maps"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
)

// Repair puts right the faults of a report that s has just made, and queues its
// stand-ins. It only adds to the logs: a missing message gets a note in its
// place, which yields to the original if that is ever put back.
func (s *Store) Repair(r *Report) error {
	for agent, ids := range r.lost {
		if err := s.markLost(agent, ids); err != nil {
			return err
		}
	}
	if r.view != nil {
		if err := s.SaveView(*r.view); err != nil {
			return err
		}
	}
	s.log.Checkpoint() // the indexes that Check built
	s.tree.Checkpoint()
	return s.queueRewrites(r.redo)
}

func (s *Store) markLost(agent string, ids []int) error {
	var lines []byte
	for _, id := range ids {
		m := missing(id)
		m.Date = s.now()
		if leaf, built := s.Node(chat.Leaf(id)); built && agent == "" {
			m.Text += " Its line in the tree:\n" + leaf.Text
		}
		lines = m.Append(lines)
	}
	if agent != "" {
		return s.disk.AppendLines(s.agentPath(agent), lines, true)
	}
	return s.log.Append(s.today(), func(t *disk.Tail) error { return writeAndSync(t, lines) })
}

// queueRewrites queues spans, and above those that were built the lines made from them.
func (s *Store) queueRewrites(spans []chat.Span) error {
	queue := map[chat.Span]bool{}
	built := func(sp chat.Span) bool { _, ok := s.Node(sp); return ok }
	for _, sp := range s.Rewrites() {
		queue[sp] = true
	}
	for _, sp := range spans {
		queue[sp] = true
		for ; built(sp) && built(sp.Parent()); sp = sp.Parent() {
			queue[sp.Parent()] = true
		}
	}
	s.rewrites.mu.Lock()
	defer s.rewrites.mu.Unlock()
	return s.rewrites.set(s, slices.SortedFunc(maps.Keys(queue), func(a, b chat.Span) int {
		return cmp.Or(a.N-b.N, a.ID-b.ID)
	}))
}
