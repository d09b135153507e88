// Package flow lays out a text of any size a piece at a time. Where the pieces
// are cut depends on the text alone, not on the width or on how it arrived, so
// showing a part costs only that part, and a growing text changes only its last
// piece.
package flow

import (
	"sort"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/styled"
)

// A Look is what rows are laid out for.
type Look struct {
	*styled.Theme
	Width int
}

// Less returns the look that is left beside a margin.
func (l Look) Less(columns int) Look { return Look{l.Theme, max(l.Width-columns, 1)} }

// A Line is a line of the source without its ending, or part of a very long one.
type Line struct {
	Text string
	Rest bool // it is not the first part
}

// A Format is a reader of lines, holding what it must know of those it has read.
type Format interface {
	// Seam returns the least size of a piece that may be cut off before line. It
	// is larger where a cut would show, as inside a table.
	Seam(line Line) int
	Read(line Line)
	Copy() Format
	// Layout reads lines and returns their rows.
	Layout(lines []Line, look Look) []styled.Line
}

const (
	// SmallPiece is the Seam of a place where a cut does not show.
	SmallPiece = 512
	// longLine is the most bytes of one line in a piece.
	longLine = 4096
)

// A Text is a source in pieces.
type Text struct {
	source string
	grown  strings.Builder // holds source once it has been appended to
	pieces []mark
	unread mark // the first line that may still grow
}

// A mark is a place between two lines of the source.
type mark struct {
	offset, line int
	rest         bool
	format       Format // has read all before it
}

// New returns source in the given format, which it keeps.
func New(source string, format Format) *Text {
	t := &Text{source: source, pieces: []mark{{format: format.Copy()}}, unread: mark{format: format}}
	t.cut()
	return t
}

// Append adds to the source. Pieces before the last stay as they are.
func (t *Text) Append(s string) {
	if t.grown.Len() == 0 {
		t.grown.WriteString(t.source)
	}
	t.grown.WriteString(s)
	t.source = t.grown.String()
	t.cut()
}

func (t *Text) cut() {
	for {
		at := t.unread
		line, next, ended := t.lineAt(at)
		if !ended {
			return
		}
		if size := at.offset - t.pieces[len(t.pieces)-1].offset; size >= SmallPiece && !line.Rest && size >= at.format.Seam(line) {
			t.startPiece(at)
		}
		at.format.Read(line)
		t.unread = next
		if next.rest {
			t.startPiece(next)
		}
	}
}

func (t *Text) startPiece(at mark) {
	at.format = at.format.Copy()
	t.pieces = append(t.pieces, at)
}

// lineAt returns the line at a mark, the mark after it, and whether it is
// certain to end there.
func (t *Text) lineAt(at mark) (line Line, next mark, ended bool) {
	s := t.source[at.offset:]
	text, _, ended := strings.Cut(s[:min(len(s), longLine+1)], "\n")
	next = mark{offset: at.offset + len(text) + 1, line: at.line + 1, format: at.format}
	if len(text) > longLine {
		text = chat.HeadBytes(text, longLine)
		if i := strings.LastIndexByte(text, ' '); i > longLine/2 {
			text = text[:i+1]
		} else if len(text) < longLine/2 { // not UTF-8
			text = s[:longLine]
		}
		next.offset = at.offset + len(text)
		next.rest = true
		return Line{text, at.rest}, next, true
	}
	return Line{strings.TrimSuffix(text, "\r"), at.rest}, next, ended
}

// Pieces returns how many pieces there are: at least one.
func (t *Text) Pieces() int { return len(t.pieces) }

// PieceOfPage returns the piece in which the source's nth page of the log starts.
func (t *Text) PieceOfPage(n int) int {
	offset := 0
	for range n {
		offset += len(chat.FirstPage(t.source[offset:]))
	}
	return sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].offset > offset }) - 1
}

// LinesFrom returns how many lines of the source lie in a piece and those after it.
func (t *Text) LinesFrom(piece int) int {
	if piece >= len(t.pieces) {
		return 0
	}
	unfinished := min(len(t.source)-t.unread.offset, 1)
	return t.unread.line + unfinished - t.pieces[piece].line
}

// Rows lays out a piece. No row is wider than the look.
func (t *Text) Rows(piece int, look Look) []styled.Line {
	start := t.pieces[piece]
	end := len(t.source)
	if piece+1 < len(t.pieces) {
		end = t.pieces[piece+1].offset
	}
	var lines []Line
	for at := start; at.offset < end; {
		var line Line
		line, at, _ = t.lineAt(at)
		lines = append(lines, line)
	}
	rows := start.format.Copy().Layout(lines, look)
	for i := range rows {
		rows[i] = rows[i].Truncate(look.Width)
	}
	if start.rest && len(rows) > 0 {
		rows[0] = rows[0].Continue(strings.Count(t.source[start.offset-1:start.offset], " "))
	}
	return rows
}

// ByLine is the Format of a text whose lines do not depend on each other.
type ByLine func(text string, look Look) []styled.Line

// Seam implements Format.
func (ByLine) Seam(Line) int { return SmallPiece }

// Read implements Format.
func (ByLine) Read(Line) {}

// Copy implements Format.
func (f ByLine) Copy() Format { return f }

// Layout implements Format.
func (f ByLine) Layout(lines []Line, look Look) []styled.Line {
	rows := make([]styled.Line, 0, len(lines))
	for _, line := range lines {
		rows = append(rows, f(line.Text, look)...)
	}
	return rows
}
