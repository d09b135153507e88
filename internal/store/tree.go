package store

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// A Tree reads nodes for code that cannot take an error at each, as package
// memory cannot. A node that cannot be read passes for unbuilt, so whoever acts
// on the outcome asks Err first. It is for one goroutine.
type Tree struct {
	store *Store
	err   error
}

// Tree returns a new reader of the tree.
func (s *Store) Tree() *Tree { return &Tree{store: s} }

// Node returns a node, if it is built.
func (t *Tree) Node(sp chat.Span) (node chat.Node, built bool) {
	if t.store.canHave(sp) {
		for n, err := range t.store.nodeRecords(sp, 1) {
			t.err = cmp.Or(t.err, err)
			return n.Node, err == nil && n.Valid()
		}
	}
	return chat.Node{}, false
}

// Err returns the first error that Node met.
func (t *Tree) Err() error { return t.err }

// Node is Tree.Node for a caller that can do without the node, and so without the error.
func (s *Store) Node(sp chat.Span) (chat.Node, bool) { return s.Tree().Node(sp) }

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
				if err != nil {
					yield(n, err)
					return
				}
				if n.Valid() && !yield(n, nil) {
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

// AddNodes writes nodes, each replacing any earlier one of its span. Verbatim
// nodes alone are not synced, since they cost nothing to make again.
func (s *Store) AddNodes(nodes ...chat.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	if err := s.addNodes(nodes); err != nil {
		return fmt.Errorf("cannot write the tree: %w", err)
	}
	s.rewrites.drop(s, nodes)
	return nil
}

func (s *Store) addNodes(nodes []chat.Node) error {
	if err := s.mayWrite(); err != nil {
		return err
	}
	var lines []byte
	durable := false
	for _, n := range nodes {
		if !s.canHave(n.Span) {
			return fmt.Errorf("%v is not a node of a tree over %d messages", n.Span, s.Count())
		}
		stamp, err := s.stamp(n.End() - 1)
		if err != nil {
			return err
		}
		n.Text = clean(n.Text)
		lines = record.Node{Node: n, Upto: stamp}.Append(lines)
		durable = durable || n.Origin != chat.Verbatim
	}
	return s.tree.Append(s.today(), func(t *disk.Tail) error {
		if durable {
			return writeAndSync(t, lines)
		}
		return t.Write(lines)
	})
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

func (r *rewrites) load(s *Store) error {
	spans, err := ReadJSON[[]chat.Span](s, layout.Rewrites)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return err
	}
	r.spans = slices.DeleteFunc(spans, func(sp chat.Span) bool { return !s.canHave(sp) })
	return nil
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
	r.spans = spans
	if len(spans) == 0 {
		return s.remove(layout.Rewrites)
	}
	return WriteJSON(s, layout.Rewrites, spans)
}
