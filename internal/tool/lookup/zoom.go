package lookup

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/store"
)

// A Zoom names a part of the memory. Only Target is needed.
type Zoom struct {
	Target string `json:"-"`     // a message's id, a line's id+n, or an agent's name
	N      int    `json:"n"`     // the line's size, if Target has none
	Depth  int    `json:"depth"` // how many levels of a line to open
	Count  int    `json:"count"` // how many ids in a row to give whole
	From   int    `json:"from"`  // the first record of an agent's log
	At     int    `json:"at"`    // the first char of a long text
}

// NotFound says that a Zoom names nothing, and what it could name.
type NotFound string

func (n NotFound) Error() string { return string(n) }

func notFound(format string, args ...any) error { return NotFound(fmt.Sprintf(format, args...)) }

// Open returns what z names, in about room bytes that end by saying how to go
// on, and the names of the images that belong with it.
func (z Zoom) Open(st *store.Store, room int) (text string, images []string, err error) {
	o := opener{st, room}
	target := strings.TrimPrefix(strings.TrimSpace(chat.HeadBytes(z.Target, 100)), "#")
	if strings.IndexFunc(target, unicode.IsLetter) == 0 {
		if z.N > 1 || z.Depth > 1 {
			return "", nil, notFound("An agent's log has no lines, so it takes neither n nor depth: use from and count.")
		}
		text, err = o.agentLog(target, z)
		return text, nil, err
	}
	span, err := z.span(target, st.Count())
	switch {
	case err != nil:
	case z.From > 0:
		err = notFound("from is for an agent's log: use at to go on in a long message, or give a later id.")
	case span.N > 1 && (z.Count > 1 || z.At > 0):
		err = notFound("%v is a line, and count and at are for messages: give the id alone, or leave them out.", span)
	case z.Count > 1:
		text, err = o.run(span.ID, span.ID+min(z.Count, st.Count()-span.ID), z.At)
	case span.N > 1:
		text = o.lines(span, z.Depth)
	default:
		return o.message(span.ID, z.At)
	}
	return text, nil, err
}

// span returns the line that z names, in a chat of count messages.
func (z Zoom) span(target string, count int) (chat.Span, error) {
	idText, nText, sized := strings.Cut(target, "+")
	id, err := strconv.Atoi(idText)
	span := chat.Leaf(id)
	if sized && err == nil {
		span.N, err = strconv.Atoi(nText)
	} else {
		span.N = z.N
	}
	span.N = cmp.Or(span.N, 1) // a whole message is headed id+0
	if err != nil {
		return span, notFound("No line %q: give a message's number or an agent's name. %s", target, roots(count))
	}
	if z.N > 1 && z.N != span.N {
		return span, notFound("The id says %s, and n says %d: give one of them.", target, z.N)
	}
	if !span.Valid() || span.N > count-span.ID {
		return span, notFound("No line %v: n is a power of 2, id a multiple of n. %s", span, roots(count))
	}
	return span, nil
}

func roots(count int) string {
	if count == 0 {
		return "The chat is empty."
	}
	var names []string
	for _, root := range chat.Cover(0, count) {
		names = append(names, root.String())
	}
	return "The tree's roots: " + strings.Join(names, ", ") + "."
}

// An opener renders parts of the memory within a size.
type opener struct {
	store *store.Store
	room  int // bytes
}

// lines returns the lines depth levels under span, or the deepest that fit.
func (o opener) lines(span chat.Span, depth int) string {
	depth = min(max(depth, 1), span.Level())
	text := o.level(span, span.N/2)
	for reached := 1; reached < depth; reached++ {
		deeper := o.level(span, span.N>>(reached+1))
		if len(deeper) > o.room {
			text += fmt.Sprintf("\n[depth %d is the most that fits: zoom one of these lines]", reached)
			break
		}
		text = deeper
	}
	return text + o.importsIn(span)
}

// level returns the lines of n messages each that make up span.
func (o opener) level(span chat.Span, n int) string {
	var lines []string
	for id := span.ID; id < span.End(); id += n {
		part := chat.Span{ID: id, N: n}
		tree := o.store.Tree()
		node, built := tree.Node(part)
		if err := tree.Err(); err != nil {
			node = chat.Node{Span: part, Text: "(" + err.Error() + ")"}
		} else if !built {
			node = chat.Node{Span: part, Text: "(not summarized yet: zoom it)"}
		}
		node.Text = chat.HeadBytes(memory.Explain(o.store, node).Text, o.room/4)
		lines = append(lines, node.Render())
	}
	return strings.Join(lines, "\n")
}

// importsIn returns a notice for each of the first imports that span touches.
func (o opener) importsIn(span chat.Span) string {
	const most = 5
	var notices []string
	for _, in := range o.store.Imports() {
		if in.From < span.End() && span.ID < in.To && len(notices) < most {
			notices = append(notices, fmt.Sprintf("\n[ids %d-%d are imported, written from %s to %s]",
				in.From, in.To-1, in.First.Local().Format(time.DateOnly), in.Last.Local().Format(time.DateOnly)))
		}
	}
	return strings.Join(notices, "")
}
