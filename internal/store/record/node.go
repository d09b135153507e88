package record

import (
	"math/bits"

	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
)

// A Node is a record of the tree.
type Node struct {
	chat.Node
	Size int // as read; writing computes it
}

// Append appends the record's line to b.
func (n Node) Append(b []byte) []byte {
	return object(b).number(`{"l":`, n.Level()).number(`,"i":`, n.Index()).
		text(`,"text":`, n.Text).number(`,"size":`, len(n.Text)).
		flag(`,"standin":`, n.Origin == chat.StandIn).end()
}

type rawNode struct {
	Level   *uint           `json:"l"`
	Index   *uint           `json:"i"`
	Text    json.RawMessage `json:"text"`
	Size    int             `json:"size"`
	StandIn json.RawMessage `json:"standin"`
}

// ParseNode reads a line of the tree.
func ParseNode(line []byte) (Node, error) {
	n, text, err := parseNode(line)
	n.Text = optional[string](text)
	return n, err
}

// SkimNode is ParseNode without the cost of the text.
func SkimNode(line []byte) (Node, error) {
	n, _, err := parseNode(line)
	return n, err
}

func parseNode(line []byte) (Node, json.RawMessage, error) {
	var raw rawNode
	if err := parse(line, &raw); err != nil || raw.Level == nil || raw.Index == nil || !isString(raw.Text) {
		return Node{}, nil, ErrDamaged
	}
	span, ok := Span(*raw.Level, *raw.Index)
	if !ok {
		return Node{}, nil, ErrDamaged
	}
	n := Node{Node: chat.Node{Span: span}, Size: raw.Size}
	if optional[bool](raw.StandIn) {
		n.Origin = chat.StandIn
	}
	return n, raw.Text, nil
}

// Span returns the span that files call (level, index), if there can be one.
func Span(level, index uint) (chat.Span, bool) {
	if level >= uint(bits.Len(MaxID)) || index >= MaxID>>level {
		return chat.Span{}, false
	}
	return chat.SpanAt(int(level), int(index)), true
}
