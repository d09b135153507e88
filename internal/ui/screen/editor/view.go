package editor

import (
	"strings"

	"mugen/internal/ui/screen/styled"
)

// view is what the editor remembers of how it was last shown.
type view struct {
	width int
	top   int // the offset of the first row shown
	goal  int // the column that moving up and down keeps to
}

// A View is the rows of the text that are on screen.
type View struct {
	Lines        []styled.Line // at least one
	Row, Column  int           // of the cursor
	Above, Below bool          // there is more text that way
}

// View returns at most height rows of width columns, scrolled no more than it
// takes to show the cursor.
func (e *Editor) View(theme *styled.Theme, width, height int) View {
	e.view.width = width
	height = max(height, 1)
	rows, current := e.around(height)
	first := max(current-height+1, 0)
	for first < current && first+height < len(rows) && rows[first].next() <= e.view.top {
		first++
	}
	shown := rows[first:min(first+height, len(rows))]
	e.view.top = shown[0].from
	v := View{
		Row:    current - first,
		Column: max(min(e.column(rows[current]), width-1), 0),
		Above:  shown[0].from > 0,
		Below:  shown[len(shown)-1].next() <= e.text.len(),
	}
	for _, r := range shown {
		v.Lines = append(v.Lines, e.line(theme, r))
	}
	return v
}

func (e *Editor) line(theme *styled.Theme, r row) styled.Line {
	var line styled.Line
	var run strings.Builder
	for s, column := r.text, 0; s != ""; {
		g := e.glyph(s, column)
		s = s[g.size:]
		column += g.width
		if g.chip {
			line = line.Add(run.String(), theme.Plain).Add(g.shown, theme.Chip)
			run.Reset()
		} else {
			run.WriteString(g.shown)
		}
	}
	return line.Add(run.String(), theme.Plain)
}

// MoveRows moves the cursor down by rows of the screen, or up if n is negative. It
// reports whether there is such a row.
func (e *Editor) MoveRows(n int) bool {
	rows, current := e.around(max(n, -n))
	if e.last != movingRows {
		e.view.goal = e.column(rows[current])
	}
	if current+n < 0 || current+n >= len(rows) {
		return false
	}
	e.cursor = e.offset(rows[current+n], e.view.goal)
	e.last = movingRows
	return true
}

// Point puts the cursor at a column, n rows below its own.
func (e *Editor) Point(n, column int) {
	e.view.goal, e.last = column, movingRows
	e.MoveRows(n)
}
