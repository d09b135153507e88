package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// Repair puts right the faults of a report that s has just made, and queues its
// stand-ins. It only adds to the logs: a missing message gets a note in its
// place, which yields to the original if that is ever put back. A damaged line
// stays as it is, and is a fault no more.
func (s *Store) Repair(r *Report) error {
	for agent, ids := range r.lost {
		if err := s.markLost(agent, ids, r.remains); err != nil {
			return err
		}
	}
	if len(r.damage) > 0 {
		if err := WriteJSON(s, layout.Accepted, r.damage); err != nil {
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

func (s *Store) markLost(agent string, ids []int, remains map[logID]string) error {
	tree := s.Tree()
	var notes []record.Message
	for _, id := range ids {
		m := missing(id)
		m.Date = s.now()
		if leaf, built := tree.Node(chat.Leaf(id)); built && agent == "" && leaf.Text != LostLine {
			m.Text += " Its line in the tree:\n" + leaf.Text
		}
		if lines := remains[logID{agent, id}]; lines != "" {
			m.Text += "\nWhat stands in its place in the file:" + clean(strings.ReplaceAll(lines, "\x00", ""))
		}
		notes = append(notes, m)
	}
	if err := tree.Err(); err != nil {
		return err
	}
	if agent != "" {
		return agentLog{s, agent}.write(func(int) []record.Message { return notes })
	}
	var lines []byte
	for _, m := range notes {
		lines = m.Append(lines)
	}
	return s.appendToLog(func(t *disk.Tail) error { return writeAndSync(t, lines) })
}

// queueRewrites queues spans, and above those that were built the lines made from them.
func (s *Store) queueRewrites(spans []chat.Span) error {
	queue := map[chat.Span]bool{}
	tree := s.Tree()
	built := func(sp chat.Span) bool {
		_, ok := tree.Node(sp)
		return ok
	}
	for _, sp := range s.Rewrites() {
		queue[sp] = true
	}
	for _, sp := range spans {
		queue[sp] = true
		for ; built(sp) && built(sp.Parent()); sp = sp.Parent() {
			queue[sp.Parent()] = true
		}
	}
	if err := tree.Err(); err != nil {
		return err
	}
	s.rewrites.mu.Lock()
	defer s.rewrites.mu.Unlock()
	return s.rewrites.set(s, slices.SortedFunc(maps.Keys(queue), func(a, b chat.Span) int {
		return cmp.Or(a.N-b.N, a.ID-b.ID)
	}))
}
