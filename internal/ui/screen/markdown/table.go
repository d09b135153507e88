package markdown

import (
	"slices"
	"strings"

	"mugen/internal/sys/safetext"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A tableHead is the source of a table's first two lines.
type tableHead struct{ titles, rule string }

// A table has its titles as its first row. All rows are equally long.
type table struct {
	rows   [][]cell
	aligns []string // the cells of the rule, such as ":-:"
}

// A cell has a line, and one more for each <br>.
type cell []styled.Line

func (c cell) width() (width int) {
	for _, line := range c {
		width = max(width, line.Width())
	}
	return width
}

// joined returns the cell on one line.
func (c cell) joined() (line styled.Line) {
	for i, part := range c {
		if i > 0 {
			line = line.Append(styled.Spaces(1))
		}
		line = line.Append(part)
	}
	return line
}

var codeOrBreak = lazyRegexp("`[^`]*`|(?i:<br ?/?> *)+")

// breakLines turns each <br> that is not in code into a line's end.
func breakLines(source string) string {
	if !strings.Contains(source, "<") {
		return source
	}
	return codeOrBreak().ReplaceAllStringFunc(source, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return "\n"
	})
}

const (
	columnGap = " │ "
	// narrowestColumn is how far a column is squeezed before the table is given up.
	narrowestColumn = 12
	// mostColumns keeps a row of nothing but bars from costing rows times columns.
	mostColumns = 64
)

// layout shows the rows as a grid, or one under the other if that is too narrow.
func (h tableHead) layout(sources []string, look flow.Look) []styled.Line {
	t := table{aligns: cells(h.rule)}
	columns, style := 0, look.Bold
	for _, source := range append([]string{safetext.Clean(h.titles)}, sources...) {
		var row []cell
		for _, text := range cells(source) {
			row = append(row, inline(breakLines(text), style, look.Theme))
		}
		t.rows = append(t.rows, row)
		columns = max(columns, len(row))
		style = look.Plain // only the titles are bold
	}
	for i, row := range t.rows {
		t.rows[i] = append(row, make([]cell, columns-len(row))...)
	}
	if widths, wraps, ok := t.fit(look.Width); ok {
		return t.grid(widths, wraps, look)
	}
	return t.records(look)
}

// cells splits a row at the bars that are neither escaped nor in code.
func cells(row string) []string {
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	var cells []string
	start, inCode := 0, false
	for i := 0; i < len(row) && len(cells) < mostColumns; i++ {
		switch row[i] {
		case '\\':
			i++
		case '`':
			inCode = !inCode && strings.Contains(row[i+1:], "`")
		case '|':
			if !inCode {
				cells = append(cells, row[start:i])
				start = i + 1
			}
		}
	}
	if start < len(row) || cells == nil {
		cells = append(cells, row[start:])
	}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), `\|`, "|")
	}
	return cells
}

// fit returns the widths of the columns, narrowing the widest until all fit.
func (t table) fit(width int) (widths []int, wraps, ok bool) {
	widths = make([]int, len(t.rows[0]))
	total := styled.Width(columnGap) * (len(widths) - 1)
	for i := range widths {
		for _, row := range t.rows {
			widths[i] = max(widths[i], row[i].width())
		}
		total += widths[i]
	}
	wraps = total > width || slices.ContainsFunc(slices.Concat(t.rows...), func(c cell) bool { return len(c) > 1 })
	for ; total > width; total-- {
		widest := slices.Max(widths)
		if widest <= narrowestColumn {
			return nil, false, false
		}
		widths[slices.Index(widths, widest)]--
	}
	return widths, wraps, true
}

// grid draws a rule under the titles, and between all rows if cells wrap.
func (t table) grid(widths []int, wraps bool, look flow.Look) []styled.Line {
	dashes := make([]string, len(widths))
	for i, width := range widths {
		dashes[i] = strings.Repeat("─", width)
	}
	rule := styled.Text(strings.Join(dashes, "─┼─"), look.Rule)
	var out []styled.Line
	for i, row := range t.rows {
		out = append(out, t.gridRow(row, widths, look)...)
		if i == 0 || wraps && i < len(t.rows)-1 {
			out = append(out, rule)
		}
	}
	return out
}

func (t table) gridRow(row []cell, widths []int, look flow.Look) []styled.Line {
	wrapped := make([][]styled.Line, len(row))
	height := 0
	for x, cell := range row {
		wrapped[x] = wrap(cell, widths[x])
		height = max(height, len(wrapped[x]))
	}
	out := make([]styled.Line, height)
	for y := range out {
		for x, cell := range wrapped {
			if x > 0 {
				out[y] = out[y].Add(columnGap, look.Rule)
			}
			end := out[y].Width() + widths[x]
			if y < len(cell) {
				out[y] = out[y].Append(styled.Spaces(t.lead(x, widths[x]-cell[y].Width())), cell[y])
			}
			out[y] = out[y].Pad(end, look.Plain)
		}
	}
	return out
}

// lead returns how much of a cell's spare room goes before its text.
func (t table) lead(column, spare int) int {
	switch {
	case column >= len(t.aligns) || !strings.HasSuffix(t.aligns[column], ":"):
		return 0
	case strings.HasPrefix(t.aligns[column], ":"):
		return spare / 2
	}
	return spare
}

// records gives each cell a line of its own, after its title.
func (t table) records(look flow.Look) []styled.Line {
	var titles []styled.Line
	for _, title := range t.rows[0] {
		titles = append(titles, title.joined())
	}
	if len(t.rows) == 1 {
		return wrap(titles, look.Width)
	}
	var out []styled.Line
	for i, row := range t.rows[1:] {
		if i > 0 {
			out = append(out, styled.Text(strings.Repeat("─", min(look.Width, narrowestColumn)), look.Rule))
		}
		for x, cell := range row {
			line := cell.joined()
			if titles[x].Width() > 0 {
				line = titles[x].Add(": ", look.Dim).Append(line)
			}
			if line.Width() > 0 {
				out = append(out, wrapHanging(line, look.Width)...)
			}
		}
	}
	return out
}
