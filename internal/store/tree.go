package store

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// Node returns a node of the tree, unless it is not built or cannot be read.
func (s *Store) Node(sp chat.Span) (chat.Node, bool) {
	if s.canHave(sp) {
		for n, err := range s.nodeRecords(sp, 1) {
			return n.Node, err == nil && n.Valid()
		}
	}
	return chat.Node{}, false
}

// Nodes yields the built nodes by level, then by id.
func (s *Store) Nodes() iter.Seq2[chat.Node, error] {
	return func(yield func(chat.Node, error) bool) {
		for n, err := range s.builtRecords() {
			if !yield(n.Node, err) {
				return
			}
		}
	}
}

func (s *Store) builtRecords() iter.Seq2[record.Node, error] {
	return func(yield func(record.Node, error) bool) {
		for width, count := 1, s.Count(); width <= count; width *= 2 {
			for n, err := range s.nodeRecords(chat.Span{N: width}, count/width) {
				if (err != nil || n.Valid()) && !yield(n, err) || err != nil {
					return
				}
			}
		}
	}
}

// nodeRecords yields n nodes of one level from first on, zero where not built.
func (s *Store) nodeRecords(first chat.Span, n int) iter.Seq2[record.Node, error] {
	return readSlots(s.tree, slotOf(first), 2*first.N, n, func(slot int, line []byte) (record.Node, bool) {
		if line == nil {
			return record.Node{}, true
		}
		node, err := record.ParseNode(line)
		return node, err == nil && slotOf(node.Span) == slot
	})
}

func (s *Store) canHave(sp chat.Span) bool { return sp.Valid() && sp.N <= s.Count()-sp.ID }

func (s *Store) treeReach() (reach int) {
	s.tree.Inspect(func(c *treeCatalog) { reach = c.Reach })
	return reach
}

// AddNodes writes nodes, each replacing any earlier one of its span. Verbatim
// nodes alone are not synced, since they cost nothing to make again.
func (s *Store) AddNodes(nodes ...chat.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	var lines []byte
	durable := false
	for _, n := range nodes {
		if !s.canHave(n.Span) {
			return fmt.Errorf("%v is not a node of a tree over %d messages", n.Span, s.Count())
		}
		n.Text = clean(n.Text)
		lines = record.Node{Node: n}.Append(lines)
		durable = durable || n.Origin != chat.Verbatim
	}
	err := s.tree.Append(s.today(), func(t *disk.Tail) error {
		if durable {
			return writeAndSync(t, lines)
		}
		return t.Write(lines)
	})
	if err != nil {
		return fmt.Errorf("cannot write the tree: %w", err)
	}
	s.rewrites.drop(s, nodes)
	return nil
}

// Rewrites returns the spans that Repair queued to be written again, children first.
func (s *Store) Rewrites() []chat.Span {
	s.rewrites.mu.Lock()
	defer s.rewrites.mu.Unlock()
	return s.rewrites.spans
}

// rewrites is the queue in rewrites.json. Losing it costs another repair, and
// an entry that outlives its rewrite costs one summary.
type rewrites struct {
	mu    sync.Mutex
	spans []chat.Span // never changed in place
}

func (r *rewrites) load(s *Store) {
	spans, _ := ReadJSON[[]chat.Span](s, layout.Rewrites)
	r.spans = slices.DeleteFunc(spans, func(sp chat.Span) bool { return !s.canHave(sp) })
}

func (r *rewrites) drop(s *Store, written []chat.Node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := slices.DeleteFunc(slices.Clone(r.spans), func(sp chat.Span) bool {
		return slices.ContainsFunc(written, func(n chat.Node) bool { return n.Span == sp })
	})
	if len(rest) < len(r.spans) {
		_ = r.set(s, rest)
	}
}

func (r *rewrites) set(s *Store, spans []chat.Span) error {
	if r.spans = spans; len(spans) == 0 {
		return s.disk.Remove(s.Path(layout.Rewrites))
	}
	return WriteJSON(s, layout.Rewrites, spans)
}
