package memory

import (
	"strings"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
)

// A Chat is a tree with the log that it was made from.
type Chat interface {
	Tree
	Count() int
	Page(id int) (chat.Message, error)
}

// LeafSource returns the text that the leaf of a page is made from.
func LeafSource(page chat.Message) string {
	if page.Line != "" {
		return page.Line
	}
	return page.Attributed()
}

// ParentSource returns the text that a parent is made from.
func ParentSource(left, right string) string { return chat.Flatten(left) + "\n" + chat.Flatten(right) }

// Explain returns a node with what its stored text cannot show, for the format
// says exactly what a short line holds. Messages that were joined word for word
// are parted by line ends, and a result names its call where the order does not.
func Explain(c Chat, node chat.Node) chat.Node {
	if node.N == 1 {
		node.Text = explainLeaf(c, node)
		return node
	}
	if !strings.Contains(node.Text, "\n") {
		return node
	}
	l, r := node.Halves()
	left, _ := c.Node(l)
	right, _ := c.Node(r)
	if left.Valid() && right.Valid() && node.Text == ParentSource(left.Text, right.Text) {
		node.Text = Explain(c, left).Text + "\n" + Explain(c, right).Text
	}
	return node
}

func explainLeaf(c Chat, leaf chat.Node) string {
	text := chat.Flatten(leaf.Text)
	label, rest, found := strings.Cut(text, ": ")
	if !found || strings.EqualFold(label, string(chat.User)) || strings.Contains(label, " ") {
		return text
	}
	if label == string(chat.Echo) {
		page, _ := c.Page(leaf.ID) // without it the line only lacks its call
		rest = chat.CallNote(byPage{c}, page) + rest
	}
	return label + ": " + escape.Disown(rest) // which another program's leaf is not yet
}

// byPage is a log in which no long message is ever read whole.
type byPage struct{ Chat }

func (l byPage) Message(id int) (chat.Message, error) { return l.Page(id) }
