package export

import (
	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/store"
	"mugen/internal/sys/secret"
)

// chunkMessages is how many messages the page parses at a time.
const chunkMessages = 256

// An outline is the top of the tree: all that the page parses at once.
type outline struct {
	Count int               `json:"count"`
	Chunk int               `json:"chunk"`
	Roots []string          `json:"roots"` // spans, as "id+n"
	View  []string          `json:"view"`
	Lines map[string]string `json:"lines"` // the nodes that cover a chunk or more
	Dates [][2]int64        `json:"dates"` // of each chunk's first and last message
}

// A chunk is a run of messages and the nodes within it.
type chunk struct {
	Messages map[int]leaf      `json:"messages"`
	Lines    map[string]string `json:"lines"` // without the leaves that only repeat their message
}

type leaf struct {
	Label    string   `json:"label"`
	Text     string   `json:"text"`
	Date     int64    `json:"date"` // Unix seconds
	Images   []string `json:"images,omitempty"`
	More     bool     `json:"more,omitempty"`
	Imported bool     `json:"imported,omitempty"`
}

func outlineOf(st *store.Store, count int, view []chat.Span) outline {
	o := outline{
		Count: count, Chunk: chunkMessages, Roots: names(chat.Cover(0, count)), View: names(view),
		Lines: map[string]string{}, Dates: [][2]int64{},
	}
	for n := chunkMessages; n <= count; n *= 2 {
		addLevel(o.Lines, st, n, 0, count)
	}
	for from := 0; from < count; from += chunkMessages {
		o.Dates = append(o.Dates, [2]int64{dateOf(st, from), dateOf(st, min(from+chunkMessages, count)-1)})
	}
	return o
}

func chunkOf(st *store.Store, from, to int) (chunk, error) {
	c := chunk{Messages: map[int]leaf{}, Lines: map[string]string{}}
	for m, err := range st.Pages(from, to) {
		if err != nil {
			return c, err
		}
		c.Messages[m.ID] = leaf{m.Label(), secret.Redact(m.Text), m.Date.Unix(), m.Images, m.More, m.Imported}
		if node, built := st.Node(chat.Leaf(m.ID)); built && !repeats(node, m) {
			c.Lines[node.String()] = secret.Redact(node.Text)
		}
	}
	for n := 2; n < chunkMessages; n *= 2 {
		addLevel(c.Lines, st, n, from, to)
	}
	return c, nil
}

// repeats reports whether a leaf is its message, word for word.
func repeats(node chat.Node, m chat.Message) bool {
	return len(m.Text) <= len(node.Text) && node.Text == memory.LeafSource(m)
}

// addLevel adds the built nodes of n messages that lie within [from, to).
func addLevel(lines map[string]string, st *store.Store, n, from, to int) {
	for span := (chat.Span{ID: from, N: n}); span.End() <= to; span.ID += n {
		if node, built := st.Node(span); built {
			lines[span.String()] = secret.Redact(node.Text)
		}
	}
}

// dateOf returns 0 for a message that cannot be read.
func dateOf(st *store.Store, id int) int64 {
	m, err := st.Page(id)
	if err != nil {
		return 0
	}
	return m.Date.Unix()
}

func names(spans []chat.Span) []string {
	all := make([]string, len(spans))
	for i, span := range spans {
		all[i] = span.String()
	}
	return all
}
