package editor

import (
	"strings"
	"unicode/utf8"

	"mugen/internal/sys/safetext"
	"mugen/internal/ui/screen/styled"
)

// A row is the text that one line of the screen shows.
type row struct {
	from int
	text string
	ends bool // a line feed or the end of the text follows, so the cursor can stand after it
}

// next returns where the row below starts; past the text's end if there is none.
func (r row) next() int {
	if r.ends {
		return r.from + len(r.text) + 1
	}
	return r.from + len(r.text)
}

// A line longer than stride is wrapped afresh about every stride bytes. Finding
// a row thus never means laying out all that comes before it.
const stride = 2048

// seam returns the nth place where wrapping starts afresh, which is after a
// space if one is near; -1 if the line there is too short to need one.
func (e *Editor) seam(n int) int {
	at := n * stride
	if n < 1 || at+reach >= e.text.len() || e.text.lineEnd(at-stride, at+reach) < at+reach {
		return -1
	}
	if i := strings.IndexByte(e.text.slice(at, at+reach), ' '); i >= 0 {
		return at + i + 1
	}
	return e.align(at)
}

// rowsAt wraps the stretch between line feeds or seams that holds an offset.
func (e *Editor) rowsAt(at int) []row {
	from := e.text.lineStart(max(at-3*stride, 0), at)
	to := e.text.lineEnd(at, min(at+3*stride, e.text.len()))
	ends := true
	for n := at/stride - 1; n <= at/stride+2; n++ {
		if seam := e.seam(n); seam <= at {
			from = max(from, seam)
		} else if seam < to {
			to, ends = seam, false
		}
	}
	var rows []row
	for s := e.text.slice(from, to); ; {
		n := e.fit(s)
		rows = append(rows, row{from, s[:n], ends && n == len(s)})
		from += n
		s = s[n:]
		if s == "" {
			return rows
		}
	}
}

// fit returns how much of s goes on a row: whole words if it can, and never
// nothing. The last column is kept for the cursor, or a space.
func (e *Editor) fit(s string) int {
	width, word := max(e.view.width, 1), 0
	for at, column := 0, 0; at < len(s); {
		size, cells := 1, 1
		if !plain(s[at:]) {
			g := e.glyph(s[at:], column)
			size, cells = g.size, g.width
		}
		hangs := s[at] == ' ' && at+1 < len(s)
		column += cells
		if at > 0 && (column > width || column == width && !hangs) {
			if word > 0 && cells != 2 {
				return word
			}
			return at
		}
		if s[at] == ' ' {
			word = at + size
		}
		at += size
	}
	return len(s)
}

// plain reports whether s starts with a character that is one byte and one cell.
func plain(s string) bool { return ' ' <= s[0] && s[0] <= '~' && (len(s) == 1 || s[1] < utf8.RuneSelf) }

// A glyph is how a character or a chip is shown.
type glyph struct {
	shown       string
	size, width int
	chip        bool
}

// glyph returns the first glyph of s, which starts at a column.
func (e *Editor) glyph(s string, column int) glyph {
	if plain(s) {
		return glyph{shown: s[:1], size: 1, width: 1}
	}
	g := glyph{size: characterSize(s), chip: s[0] == chipMark[0]}
	if g.chip {
		g.shown = e.chips.at(s).label
	} else {
		g.shown = styled.ExpandTabs(safetext.Clean(s[:g.size]), column)
	}
	g.width = styled.Width(g.shown)
	return g
}

// around returns the cursor's row, with up to n rows on either side, and its index.
func (e *Editor) around(n int) (rows []row, current int) {
	rows = e.rowsAt(e.cursor)
	for rows[current].next() <= e.cursor {
		current++
	}
	for current < n && rows[0].from > 0 {
		above := e.rowsAt(rows[0].from - 1)
		rows = append(above, rows...)
		current += len(above)
	}
	for len(rows) <= current+n && rows[len(rows)-1].next() <= e.text.len() {
		rows = append(rows, e.rowsAt(rows[len(rows)-1].next())...)
	}
	return rows, current
}

// column returns the column of the cursor, which is on r.
func (e *Editor) column(r row) int {
	column := 0
	for at := 0; r.from+at < e.cursor; {
		g := e.glyph(r.text[at:], column)
		at += g.size
		column += g.width
	}
	return column
}

// offset returns where on r the cursor stands for a column.
func (e *Editor) offset(r row, want int) int {
	at := 0
	for column := 0; at < len(r.text); {
		g := e.glyph(r.text[at:], column)
		column += g.width
		if column > want || at+g.size == len(r.text) && !r.ends {
			break
		}
		at += g.size
	}
	return r.from + at
}
