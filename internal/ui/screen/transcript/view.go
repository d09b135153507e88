package transcript

import (
	"cmp"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/block"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A place is a row of a piece of a block.
type place struct {
	key        key
	piece, row int
}

// gap is the piece above a block that parts it from the one before.
const gap = -1

func (p place) compare(o place) int {
	return cmp.Or(p.key.compare(o.key), cmp.Compare(p.piece, o.piece), cmp.Compare(p.row, o.row))
}

// A row is a line on the screen, and where it is from.
type row struct {
	place place
	line  styled.Line
}

// A view is the window on a list.
type view struct {
	list   *list
	look   flow.Look
	height int

	top, bottom place // the first row, and the one after the last
	following   bool  // the window moves so as to show the end
	// pinned keeps a following window from moving up to fill the rows under the
	// end, so that a header that was clicked, or the intro, stays where it is.
	pinned bool
	marked key // the block that the last jump led to
}

// rows returns the rows of the piece that p is in.
func (v *view) rows(p place) []styled.Line {
	switch {
	case p.key == end:
		return nil
	case p.piece == gap:
		return v.list.gapRows(p.key, v.look)
	}
	return v.list.entry(p.key).block.Rows(p.piece, v.look, v.list.folded(p.key))
}

func (v *view) pieces(k key) int { return v.list.entry(k).block.Pieces(v.list.folded(k)) }

// nextPiece returns the start of the piece after p's, which must not be the end.
func (v *view) nextPiece(p place) place {
	if p.piece == gap || p.piece+1 < v.pieces(p.key) {
		return place{key: p.key, piece: p.piece + 1}
	}
	return place{key: v.list.next(p.key), piece: gap}
}

// down returns the place n rows below p, or the end.
func (v *view) down(p place, n int) place {
	for n += p.row; p.key != end; p = v.nextPiece(p) {
		rows := len(v.rows(p))
		if n < rows {
			p.row = n
			break
		}
		n -= rows
	}
	return p
}

// up returns the place n rows above p, or the first there is.
func (v *view) up(p place, n int) place {
	for n > p.row {
		n -= p.row
		if p.piece > gap {
			p.piece--
		} else if before := v.list.prev(p.key); before != start {
			p = place{key: before, piece: v.pieces(before) - 1}
		} else {
			return place{key: p.key, piece: gap}
		}
		p.row = len(v.rows(p))
	}
	p.row -= n
	return p
}

// lastRows returns the place from which n rows are left.
func (v *view) lastRows(n int) place { return v.up(place{key: end, piece: gap}, n) }

// mend returns p or, if its block has shrunk or gone, the nearest place there is.
func (v *view) mend(p place) place {
	if !v.list.has(p.key) {
		return v.lastBefore(place{key: v.list.next(p.key), piece: gap})
	}
	if last := v.pieces(p.key) - 1; p.piece > last {
		p.piece, p.row = last, 0
	}
	return p
}

// lastBefore returns p, but never the end, from where nothing would show.
func (v *view) lastBefore(p place) place {
	if p.key == end {
		return v.lastRows(v.height)
	}
	return p
}

// frame works out where the window is and returns its rows.
func (v *view) frame() []row {
	if !v.following || v.pinned {
		v.top = v.lastBefore(v.down(v.mend(v.top), 0))
	}
	if v.following {
		if last := v.lastRows(v.height); !v.pinned || last.compare(v.top) > 0 {
			v.top, v.pinned = last, false
		}
	}
	rows, p := make([]row, 0, v.height), v.down(v.top, 0)
	for p.key != end && len(rows) < v.height {
		for lines := v.rows(p); p.row < len(lines) && len(rows) < v.height; p.row++ {
			rows = append(rows, row{p, lines[p.row]})
		}
		p = v.down(p, 0)
	}
	v.bottom = p
	if p.key == end && !v.following {
		v.following, v.pinned = true, len(rows) < v.height
	}
	v.mark(rows)
	return rows
}

// mark highlights the first row on the screen of the block that was jumped to.
func (v *view) mark(rows []row) {
	for i, r := range rows {
		if r.place.key == v.marked && r.place.piece != gap {
			rows[i].line = r.line.Pad(min(v.look.Width, block.Farthest), v.look.Plain).Restyle(v.look.Selected)
			return
		}
	}
}

func (v *view) follow() { v.following, v.pinned = true, false }

// show puts p at the top.
func (v *view) show(p place) { v.top, v.following, v.pinned = p, false, false }

// reach puts p at the top, or as near as it gets without passing the end.
func (v *view) reach(p place) {
	if p.compare(v.lastRows(v.height)) < 0 {
		v.show(p)
	} else {
		v.follow()
	}
}

func (v *view) scroll(rows int) {
	if rows < 0 {
		v.show(v.up(v.top, -rows))
	} else if !v.following {
		v.reach(v.down(v.top, rows))
	}
}

// keepHeader keeps the window still while a block folds or opens. If the block
// starts above the window, its start comes to the top.
func (v *view) keepHeader(k key) {
	v.show(v.top)
	if v.top.key == k && v.top.piece != gap {
		v.top = place{key: k}
	}
}

// resize keeps the top row's line of text at the top.
func (v *view) resize(look flow.Look, height int) {
	if v.top.row == 0 || v.following && !v.pinned || look.Width == v.look.Width || !v.list.has(v.top.key) {
		v.look, v.height = look, height
		return
	}
	v.top = v.mend(v.top)
	old := lineStarts(v.rows(v.top))
	line := 0
	for line+2 < len(old) && old[line+1] <= v.top.row {
		line++
	}
	v.look, v.height = look, height
	starts := lineStarts(v.rows(v.top))
	if line+1 >= min(len(old), len(starts)) {
		v.top.row = 0
		return
	}
	v.top.row = starts[line] + (v.top.row-old[line])*(starts[line+1]-starts[line])/(old[line+1]-old[line])
}

// lineStarts returns the rows that start a line of text, and then len(rows).
func lineStarts(rows []styled.Line) []int {
	var starts []int
	for i, r := range rows {
		if _, joins := r.Joins(); !joins || i == 0 {
			starts = append(starts, i)
		}
	}
	return append(starts, len(rows))
}

const (
	// farMessages is the distance from the end at which messages are counted, not lines.
	farMessages = 40
	// exactRows is how many rows are laid out to be counted. Beyond, a line of
	// the source counts as one.
	exactRows = 100
)

func (v *view) below() string {
	if v.following {
		return ""
	}
	p := v.bottom
	if messages := v.list.own.count - p.key.at; messages > farMessages && v.list.next(p.key).at < v.list.own.count {
		return chat.Counted(messages, "message") + " below"
	}
	lines := -p.row
	for ; p.key != end && lines < exactRows; p = v.nextPiece(p) {
		lines += len(v.rows(p))
	}
	for ; p.key != end; p = (place{key: v.list.next(p.key), piece: gap}) {
		lines++
		if v.list.asideKind(p.key) == "" {
			lines += v.list.entry(p.key).block.LinesFrom(max(p.piece, 0), v.list.folded(p.key))
		}
	}
	return chat.Counted(lines, "line") + " below"
}
