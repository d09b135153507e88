// Package block gives each entry of a chat its look: a message, a thought, a
// tool call with its result. A block is laid out in pieces, on demand.
package block

import (
	"strings"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A Block is an optional header, which is piece 0, and the pieces of a body.
type Block struct {
	head  func(look flow.Look, folded bool) []styled.Line
	body  body
	frame frame
	// terse is set if nothing of the body shows while the block is folded.
	terse    bool
	trailing string // white space that ends a growing body, until more follows

	look   flow.Look // what the caches are for
	pieces map[int][]styled.Line
	folded []styled.Line
	cached int // rows in pieces
}

// A body is a text in pieces: a *flow.Text, or one that is read as it shows.
type body interface {
	Pieces() int
	PieceOfPage(n int) int
	LinesFrom(piece int) int
	Rows(piece int, look flow.Look) []styled.Line
}

// A frame returns what stands before a body's first row and before the others,
// which are equally wide, and a style for all of the body.
type frame func(*styled.Theme) (first, rest styled.Line, style styled.Style)

const (
	// foldedRows is how much of its body a folded block shows.
	foldedRows = 2
	// A block forgets its rows once it has more than both of these, which no
	// screen can show.
	cachedPieces, cachedRows = 4, 4096
)

// Pieces returns how many pieces b has: at least one. Some may have no rows.
func (b *Block) Pieces(folded bool) int {
	if folded || b.body == nil {
		return 1
	}
	return 1 + b.body.Pieces()
}

// PieceOfPage returns the piece of the open block that shows the start of its
// message's nth page.
func (b *Block) PieceOfPage(n int) int {
	if b.body == nil {
		return 0
	}
	return 1 + b.body.PieceOfPage(n)
}

// LinesFrom estimates the rows from a piece on, without laying them out.
func (b *Block) LinesFrom(piece int, folded bool) int {
	lines := 0
	if b.body != nil && (!folded || !b.terse) {
		lines = b.body.LinesFrom(max(piece-1, 0))
	}
	if folded {
		lines = min(lines, foldedRows+1)
	}
	if piece == 0 && b.head != nil {
		lines++
	}
	return lines
}

// Rows returns the rows of a piece, which the caller must not change.
func (b *Block) Rows(piece int, look flow.Look, folded bool) []styled.Line {
	if look != b.look || len(b.pieces) > cachedPieces && b.cached > cachedRows {
		b.look, b.pieces, b.folded, b.cached = look, map[int][]styled.Line{}, nil, 0
	}
	if folded {
		if b.folded == nil {
			b.folded = fit(b.foldedRows(look), look)
		}
		return b.folded
	}
	rows, ok := b.pieces[piece]
	if !ok {
		if piece > 0 {
			rows = b.bodyRows(piece-1, look)
		} else if b.head != nil {
			rows = b.head(look, false)
		}
		b.pieces[piece], b.cached = fit(rows, look), b.cached+len(rows)
	}
	return rows
}

func fit(rows []styled.Line, look flow.Look) []styled.Line {
	for i := range rows {
		rows[i] = rows[i].Truncate(look.Width)
	}
	return rows
}

func (b *Block) bodyRows(piece int, look flow.Look) []styled.Line {
	first, rest, style := b.frame(look.Theme)
	if piece > 0 {
		first = rest
	}
	rows := styled.Hang(b.body.Rows(piece, look.Less(rest.Width())), first, rest)
	if style != look.Plain {
		for i, row := range rows {
			if style.Bg != nil {
				row = row.Pad(look.Width, style)
			}
			rows[i] = row.Restyle(style)
		}
	}
	return rows
}

func (b *Block) foldedRows(look flow.Look) []styled.Line {
	var rows []styled.Line
	if b.head != nil {
		rows = b.head(look, true)
	}
	if b.body == nil || b.terse {
		return rows
	}
	body, later := b.Rows(1, look, false), b.body.LinesFrom(1)
	if later == 0 && len(body) <= foldedRows+1 {
		return append(rows, body...)
	}
	shown := body[:min(len(body), foldedRows)]
	if len(shown) == foldedRows && strings.TrimSpace(shown[foldedRows-1].String()) == "" {
		shown = shown[:foldedRows-1]
	}
	hidden := "+" + chat.Counted(len(body)-len(shown)+later, "line")
	if _, guessed := b.body.(paged); guessed {
		hidden = "about " + hidden
	}
	more := styled.Text("… "+hidden+" (click to open)", look.Dim)
	_, rest, _ := b.frame(look.Theme)
	return append(append(rows, shown...), more.Indent(rest))
}
