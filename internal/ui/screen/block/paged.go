package block

import (
	"strings"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// IsHuge reports whether m is a paste so long that reading all of it would stall
// the screen.
func IsHuge(m chat.Message) bool {
	const pages = 32
	return m.Kind == chat.User && m.Pages > pages && !m.Imported && !m.IsCall()
}

// Huge returns the block of a message that IsHuge, and reads its pages as they
// come into view.
func Huge(pages int, page func(n int) chat.Message) *Block {
	perPage := flow.New(page(0).Text, plain).LinesFrom(0)
	return &Block{body: paged{pages, perPage, page}, frame: userFrame}
}

// paged is a body with a piece for each page.
type paged struct {
	pages   int
	perPage int // lines, at a guess
	page    func(n int) chat.Message
}

func (p paged) Pieces() int             { return p.pages }
func (p paged) PieceOfPage(n int) int   { return n }
func (p paged) LinesFrom(piece int) int { return (p.pages - piece) * p.perPage }

func (p paged) Rows(piece int, look flow.Look) []styled.Line {
	page := p.page(piece)
	if piece == p.pages-1 {
		page.Text = textOf(page)
	}
	var rows []styled.Line
	text := flow.New(page.Text, plain)
	for i := range text.Pieces() {
		rows = append(rows, text.Rows(i, look)...)
	}
	if piece > 0 && len(rows) > 0 && !strings.HasSuffix(p.page(piece-1).Text, "\n") {
		rows[0] = rows[0].Continue(0)
	}
	return rows
}
