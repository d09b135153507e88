package export

import (
	"cmp"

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

// leafOf gives piped data its own label, also where it follows the user's words.
func leafOf(m chat.Message) leaf {
	parts := m.Parts()
	text := parts[0].Text
	if len(parts) > 1 {
		text += "\n" + parts[1].Shown()
	}
	return leaf{parts[0].Label(), secret.Redact(text), m.Date.Unix(), m.Images, m.More, m.Imported}
}

func outlineOf(st *store.Store, count int, view []chat.Span) (outline, error) {
	tree := st.Tree()
	o := outline{
		Count: count, Chunk: chunkMessages, Roots: names(chat.Cover(0, count)), View: names(view),
		Lines: map[string]string{}, Dates: [][2]int64{},
	}
	for n := chunkMessages; n <= count; n *= 2 {
		addLevel(o.Lines, tree, n, 0, count)
	}
	for from := 0; from < count; from += chunkMessages {
		first, firstErr := st.Page(from)
		last, lastErr := st.Page(min(from+chunkMessages, count) - 1)
		if err := cmp.Or(firstErr, lastErr); err != nil {
			return o, err
		}
		o.Dates = append(o.Dates, [2]int64{first.Date.Unix(), last.Date.Unix()})
	}
	return o, tree.Err()
}

func chunkOf(st *store.Store, from, to int) (chunk, error) {
	tree := st.Tree()
	c := chunk{Messages: map[int]leaf{}, Lines: map[string]string{}}
	for m, err := range st.Pages(from, to) {
		if err != nil {
			return c, err
		}
		c.Messages[m.ID] = leafOf(m)
		if node, built := tree.Node(chat.Leaf(m.ID)); built && !repeats(node, m) {
			c.Lines[node.String()] = secret.Redact(node.Text)
		}
	}
	for n := 2; n < chunkMessages; n *= 2 {
		addLevel(c.Lines, tree, n, from, to)
	}
	return c, tree.Err()
}

// repeats reports whether a leaf is its message, word for word.
func repeats(node chat.Node, m chat.Message) bool {
	return len(m.Text) <= len(node.Text) && node.Text == memory.LeafSource(m)
}

// addLevel adds the built nodes of n messages that lie within [from, to).
func addLevel(lines map[string]string, tree *store.Tree, n, from, to int) {
	for span := (chat.Span{ID: from, N: n}); span.End() <= to; span.ID += n {
		if node, built := tree.Node(span); built {
			lines[span.String()] = secret.Redact(node.Text)
		}
	}
}

func names(spans []chat.Span) []string {
	all := make([]string, len(spans))
	for i, span := range spans {
		all[i] = span.String()
	}
	return all
}
