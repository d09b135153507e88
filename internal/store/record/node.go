package record

import (
	"math/bits"
	"strconv"

	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
)

// A Node is a record of the tree.
type Node struct {
	chat.Node
	// Upto stands for the last message that the node was made from, which tells
	// it from another that has since got the same id. 0 if it is not known.
	Upto int64

	// As read; writing computes them.
	Size      int
	Integrity Integrity
}

// Append appends the record's line to b.
func (n Node) Append(b []byte) []byte {
	o := object(b).number(`{"l":`, n.Level()).number(`,"i":`, n.Index()).
		text(`,"text":`, n.Text).number(`,"size":`, len(n.Text)).
		flag(`,"standin":`, n.Origin == chat.StandIn)
	if n.Upto != 0 {
		o = strconv.AppendInt(append(o, `,"upto":`...), n.Upto, 10)
	}
	return o.end(len(b))
}

type rawNode struct {
	Level   *uint           `json:"l"`
	Index   *uint           `json:"i"`
	Text    json.RawMessage `json:"text"`
	Size    int             `json:"size"`
	StandIn json.RawMessage `json:"standin"`
	Upto    json.RawMessage `json:"upto"`
}

// ParseNode reads a line of the tree. A Changed one is refused, since it can be made again.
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
	n := Node{Node: chat.Node{Span: span}, Size: raw.Size, Integrity: Verify(line)}
	if n.Integrity == Changed {
		return Node{}, nil, ErrChanged
	}
	if len(raw.Upto) > 0 {
		n.Upto, _ = strconv.ParseInt(string(raw.Upto), 10, 64) // anything else is not ours
	}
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
