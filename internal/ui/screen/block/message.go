package block

import (
	"fmt"
	"strings"
	"unicode"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/markdown"
	"mugen/internal/ui/screen/styled"
)

var (
	plain  = flow.ByLine(func(s string, look flow.Look) []styled.Line { return styled.Text(s, look.Plain).Wrap(look.Width) })
	indent = styled.Spaces(2)
)

func userFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	return styled.Text("❯ ", t.Prompt), indent, t.User
}

func taskFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	label := styled.Text("task ❯ ", t.Agent)
	return label, styled.Spaces(label.Width()), t.Plain
}

func replyFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	return styled.Text("● ", t.Plain), indent, t.Plain
}

func thoughtFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	return styled.Text("✻ ", t.Plain), indent, t.Thought
}

func noteFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	return styled.Text("※ ", t.Plain), indent, t.Warning
}

func indentFrame(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
	return indent, indent, t.Plain
}

// Message returns the block of a message on its own. For a call that has a
// result or still runs, see Call.
func Message(m chat.Message) *Block {
	switch m.Kind {
	case chat.User:
		if written, piped := m.Split(); piped != "" {
			m.Text = written + "[piped in]\n" + piped
		}
		return &Block{body: flow.New(textOf(m), plain), frame: userFrame}
	case chat.Task:
		return &Block{body: flow.New(textOf(m), plain), frame: taskFrame}
	case chat.Reply:
		return Reply(textOf(m))
	case chat.Tool:
		return Call{Call: m}.Block()
	case chat.Echo:
		return Call{Call: chat.Message{Kind: chat.Tool, Text: "result"}, Result: &m}.Block()
	case chat.Work:
		return report(textOf(m))
	}
	return &Block{body: flow.New(textOf(m), plain), frame: noteFrame}
}

// textOf returns a message's text and a line for each image. It is not empty,
// so that the message has a row to show its mark on.
func textOf(m chat.Message) string {
	text := strings.TrimRightFunc(m.Text, unicode.IsSpace)
	for _, name := range m.Images {
		text += "\n" + chat.ImageMarker(name)
	}
	text = strings.TrimLeft(text, "\r\n")
	if text == "" {
		return "(empty)"
	}
	return text
}

// Reply returns the block of a reply.
func Reply(text string) *Block {
	return &Block{body: flow.New(strings.TrimSpace(text), markdown.Format()), frame: replyFrame}
}

// Thought returns the block of the model's thinking.
func Thought(text string) *Block {
	return &Block{body: flow.New(strings.TrimSpace(text), markdown.Format()), frame: thoughtFrame}
}

// Write adds to a Reply or a Thought. Only its last piece is laid out again.
func (b *Block) Write(delta string) {
	if b.body.LinesFrom(0) == 0 {
		delta = strings.TrimLeftFunc(delta, unicode.IsSpace)
	}
	text := strings.TrimRightFunc(delta, unicode.IsSpace)
	if text == "" {
		b.trailing += delta
		return
	}
	last := b.body.Pieces()
	b.cached -= len(b.pieces[last])
	delete(b.pieces, last)
	b.body.(*flow.Text).Append(b.trailing + text)
	b.trailing, b.folded = delta[len(text):], nil
}

// report shows an agent's name over its words, without the hint that ends them
// for the model's sake.
func report(text string) *Block {
	title, body, _ := strings.Cut(text, "\n")
	name := strings.Trim(title, "[]")
	if title != "["+name+"]" || len(name) > 64 {
		name, body = "report", text
	}
	body = strings.TrimSuffix(body, fmt.Sprintf("Full chat: zoom(%q)", name))
	head := func(look flow.Look, _ bool) []styled.Line {
		return []styled.Line{styled.Text(name, styled.Over(look.Agent, look.Bold)).Indent(styled.Text("◆ ", look.Agent))}
	}
	return &Block{head: head, body: flow.New(strings.TrimSpace(body), markdown.Format()), frame: indentFrame}
}

// CacheLine returns the line that says what a reply consumed.
func CacheLine(u chat.Usage) *Block {
	text := fmt.Sprintf("cache: %s read, %s written, %s new in, %s out",
		chat.Tokens(u.CacheRead), chat.Tokens(u.Written()), chat.Tokens(u.Input), chat.Tokens(u.Output))
	return &Block{head: func(look flow.Look, _ bool) []styled.Line {
		rows := styled.Text(text, look.Dim).Wrap(look.Width - 4)
		return styled.Hang(rows, styled.Text("  · ", look.Dim), styled.Spaces(4))
	}}
}
