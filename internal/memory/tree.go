// Package memory is the arithmetic of the tree and its views: what a node is
// made from, which node can be built next, and which lines a view holds.
// It is pure: it reads a Tree, and touches no file and no clock.
package memory

import (
	"iter"

	"mugen/internal/chat"
)

// A Tree holds the nodes that are built.
type Tree interface {
	Node(chat.Span) (node chat.Node, built bool)
}

// Ready yields, oldest first, the unbuilt nodes under roots that can be built
// now: leaves, and parents whose halves are built. It does not enter skipped
// imports, and its cost follows what it yields, not the size of the tree.
func Ready(tree Tree, roots []chat.Span, skipped Imports) iter.Seq[chat.Span] {
	return func(yield func(chat.Span) bool) {
		more := true
		var visit func(chat.Span) (built bool)
		visit = func(s chat.Span) bool {
			if !more {
				return false
			}
			if _, built := tree.Node(s); built {
				return true
			}
			if skipped.Hold(s) {
				return false
			}
			if s.N > 1 {
				left, right := s.Halves()
				leftBuilt, rightBuilt := visit(left), visit(right)
				if !leftBuilt || !rightBuilt {
					return false
				}
			}
			more = yield(s)
			return false
		}
		for _, root := range roots {
			visit(root)
		}
	}
}

// Imports lists the imported stretches of the log, in order.
type Imports []chat.Import

// At returns the import that holds a message.
func (imports Imports) At(id int) (chat.Import, bool) {
	for _, im := range imports {
		if im.From <= id && id < im.To {
			return im, true
		}
	}
	return chat.Import{}, false
}

// Hold reports whether s lies wholly within one import.
func (imports Imports) Hold(s chat.Span) bool {
	im, ok := imports.At(s.ID)
	return ok && s.End() <= im.To
}

// count returns how many of the messages [from, to) are imported.
func (imports Imports) count(from, to int) int {
	n := 0
	for _, im := range imports {
		n += max(min(im.To, to)-max(im.From, from), 0)
	}
	return n
}
