// Package styled holds the screen's theme, and lines of styled text that can be
// measured, wrapped and drawn. Text enters a Line only through safetext, so
// whatever is drawn from one is harmless.
package styled

import (
	"slices"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"mugen/internal/sys/safetext"
)

// TabWidth is the distance between tab stops.
const TabWidth = 4

// A Line is one row of styled text. It is immutable, and the zero Line is empty.
type Line struct {
	runs   []run
	width  int
	gutter int  // leading columns that are decoration
	joins  bool // it continues the row above
	gap    int  // the spaces that wrapping dropped before it
}

type run struct {
	text  string
	style Style
}

// Text returns s as a line. Tabs become spaces and line feeds are shown as ↵.
func Text(s string, style Style) Line { return Line{}.Add(s, style) }

// Spaces returns a blank line of n columns.
func Spaces(n int) Line { return Line{}.Pad(n, Style{}) }

// Add returns l followed by s, as in Text.
func (l Line) Add(s string, style Style) Line {
	s = ExpandTabs(strings.ReplaceAll(safetext.Clean(s), "\n", "↵"), l.width)
	return l.with(run{s, style}, Width(s))
}

// Pad returns l filled up with spaces to width.
func (l Line) Pad(width int, style Style) Line {
	n := max(width-l.width, 0)
	return l.with(run{strings.Repeat(" ", n), style}, n)
}

func (l Line) with(r run, width int) Line {
	if r.text != "" {
		l.runs = append(slices.Clip(l.runs), r)
		l.width += width
	}
	return l
}

// Append returns l followed by the others.
func (l Line) Append(others ...Line) Line {
	n := len(l.runs)
	for _, o := range others {
		n += len(o.runs)
	}
	l.runs = append(make([]run, 0, n), l.runs...)
	for _, o := range others {
		l.runs = append(l.runs, o.runs...)
		l.width += o.width
	}
	return l
}

// Indent returns l after a prefix that is decoration: see Gutter.
func (l Line) Indent(prefix Line) Line {
	joined := prefix.Append(l)
	l.runs = joined.runs
	l.width = joined.width
	l.gutter += prefix.width
	return l
}

// Restyle returns l with style laid over all of it.
func (l Line) Restyle(style Style) Line {
	l = l.Append()
	for i := range l.runs {
		l.runs[i].style = Over(l.runs[i].style, style)
	}
	return l
}

// Width returns how many columns l takes.
func (l Line) Width() int { return l.width }

// Gutter returns how many columns at the start of l a copy should leave out.
func (l Line) Gutter() int { return min(l.gutter, l.width) }

// Joins reports whether l continues the row above by wrapping, and how many
// spaces stood between the two.
func (l Line) Joins() (spaces int, ok bool) { return l.gap, l.joins }

// String returns the text of l.
func (l Line) String() string {
	var b strings.Builder
	for _, r := range l.runs {
		b.WriteString(r.text)
	}
	return b.String()
}

// Draw puts l on row y from column x, and blanks the rest of the width columns.
// What does not fit is left out.
func (l Line) Draw(scr uv.Screen, x, y, width int) {
	end := x + width
	var cell uv.Cell
runs:
	for _, r := range l.runs {
		cell.Style = r.style
		for s := r.text; s != ""; s = s[len(cell.Content):] {
			cell.Content, cell.Width = Grapheme(s)
			if x+cell.Width > end {
				break runs
			}
			if cell.Width > 0 {
				scr.SetCell(x, y, &cell)
				x += cell.Width
			}
		}
	}
	for ; x < end; x++ {
		scr.SetCell(x, y, &uv.EmptyCell)
	}
}

// Grapheme returns the first character of s, as a person would count them, and
// its width. s must be clean and not empty.
func Grapheme(s string) (cluster string, width int) {
	if s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], 1
	}
	return ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
}

// Width returns how many columns s takes. s must be clean and on one line.
func Width(s string) int {
	width := 0
	for s != "" {
		cluster, w := Grapheme(s)
		s = s[len(cluster):]
		width += w
	}
	return width
}

// ExpandTabs turns the tabs of a line that starts at column into spaces.
func ExpandTabs(s string, column int) string {
	if !strings.Contains(s, "\t") {
		return s
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(s, "\t")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		column += Width(before)
		n := TabWidth - column%TabWidth
		b.WriteString(strings.Repeat(" ", n))
		s = after
		column += n
	}
}
