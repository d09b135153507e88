package chat

import (
	"math/bits"
	"strconv"
	"strings"

	"mugen/internal/chat/escape"
)

// MaxLineBytes is the size that a node of the tree aims to stay within.
const MaxLineBytes = 512

// A Span names a node of the tree: the N messages from ID on.
// N is a power of two and ID a multiple of it.
type Span struct{ ID, N int }

// Leaf returns the span of one message.
func Leaf(id int) Span { return Span{id, 1} }

// SpanAt returns the index-th span of a level; level 0 holds the leaves.
func SpanAt(level, index int) Span { return Span{index << level, 1 << level} }

// Valid reports whether s can be a node.
func (s Span) Valid() bool { return s.ID >= 0 && s.N > 0 && s.N&(s.N-1) == 0 && s.ID%s.N == 0 }

// Level returns the height of s above the leaves.
func (s Span) Level() int { return bits.TrailingZeros(uint(s.N)) }

// Index returns the position of s in its level.
func (s Span) Index() int { return s.ID / s.N }

// End returns the first id after s.
func (s Span) End() int { return s.ID + s.N }

// Halves returns the children of s, which must not be a leaf.
func (s Span) Halves() (left, right Span) { return Span{s.ID, s.N / 2}, Span{s.ID + s.N/2, s.N / 2} }

// Parent returns the span that s is one half of.
func (s Span) Parent() Span { return Span{s.ID &^ (2*s.N - 1), 2 * s.N} }

// String returns the name that the model knows s by, such as "8+4".
func (s Span) String() string { return strconv.Itoa(s.ID) + "+" + strconv.Itoa(s.N) }

// Cover returns the fewest spans that cover the messages [from, to), in order.
// Cover(0, count) is the roots of the tree.
func Cover(from, to int) []Span {
	var spans []Span
	for from < to {
		n := 1 << (bits.Len(uint(to-from)) - 1)
		if from > 0 {
			n = min(n, from&-from)
		}
		spans = append(spans, Span{from, n})
		from += n
	}
	return spans
}

// Origin says how a node got its text.
type Origin uint8

// The origins of a node.
const (
	Summarized Origin = iota // a model wrote it, or the tree does not say
	Verbatim                 // its source was short enough to be the line
	StandIn                  // an excerpt, because no summary could be had
)

// A Node is a line of the tree.
type Node struct {
	Span
	Text   string
	Origin Origin
}

// Render returns the node as a line of a view, without a line end.
func (n Node) Render() string { return n.String() + "|" + n.OneLine() }

// OneLine returns the node's text, escaped. A line end in a parent lies between
// two messages, and is shown as a separator.
func (n Node) OneLine() string {
	if n.N == 1 {
		return escape.Line(Flatten(n.Text))
	}
	var parts []string
	for part := range strings.Lines(n.Text) {
		parts = append(parts, escape.Line(strings.TrimSpace(part)))
	}
	return strings.Join(parts, escape.Separator)
}
