package styled

import "strings"

// A glyph is where one grapheme lies in a Line's runs.
type glyph struct {
	run, from, to int32
	width         int8
	space         bool
}

// glyphs lists the graphemes of l, stopping once they fill more than limit columns.
func (l Line) glyphs(limit int) []glyph {
	glyphs := make([]glyph, 0, min(l.width, limit+1))
	for i, r := range l.runs {
		for at := 0; at < len(r.text) && limit >= 0; {
			cluster, width := Grapheme(r.text[at:])
			glyphs = append(glyphs, glyph{int32(i), int32(at), int32(at + len(cluster)), int8(width), cluster == " "})
			at += len(cluster)
			limit -= width
		}
	}
	return glyphs
}

// slice returns the part of l that the glyphs cover.
func (l Line) slice(glyphs []glyph) Line {
	if len(glyphs) == 0 {
		return Line{}
	}
	first := glyphs[0]
	last := glyphs[len(glyphs)-1]
	part := Line{runs: append([]run(nil), l.runs[first.run:last.run+1]...)}
	end := &part.runs[len(part.runs)-1]
	end.text = end.text[:last.to]
	part.runs[0].text = part.runs[0].text[first.from:]
	for _, g := range glyphs {
		part.width += int(g.width)
	}
	return part
}

// fit returns how many of the glyphs fit in width.
func fit(glyphs []glyph, width int) int {
	for i, g := range glyphs {
		width -= int(g.width)
		if width < 0 {
			return i
		}
	}
	return len(glyphs)
}

// Truncate returns l if it fits in width, and otherwise its start and "…".
func (l Line) Truncate(width int) Line {
	if l.width <= width {
		return l
	}
	if width < 1 {
		return Line{}
	}
	glyphs := l.glyphs(width)
	n := fit(glyphs, width-1)
	cut := l.slice(glyphs[:n]).with(run{"…", l.runs[glyphs[n].run].style}, 1)
	l.runs, l.width = cut.runs, cut.width
	return l
}

// Wrap breaks l into at least one row of at most width columns, between words
// where it can.
func (l Line) Wrap(width int) []Line { return l.WrapFirst(width, width) }

// WrapFirst is Wrap with a width of its own for the first row.
func (l Line) WrapFirst(first, rest int) []Line {
	if l.width <= max(first, 1) {
		return []Line{l}
	}
	var rows []Line
	glyphs := l.glyphs(l.width)
	gap := l.gap
	rest = max(rest, 1)
	for width := max(first, 1); len(glyphs) > 0; width = rest {
		n := breakAt(glyphs, width, rest)
		row := l.slice(glyphs[:n]).Truncate(width)
		row.joins = l.joins || len(rows) > 0
		row.gap = gap
		rows = append(rows, row)
		glyphs = glyphs[n:]
		gap = 0
		for len(glyphs) > 0 && glyphs[0].space {
			glyphs = glyphs[1:]
			gap++
		}
	}
	return rows
}

// breakAt returns how many glyphs go on a row of width, when the next has
// room for next. It is at least one.
func breakAt(glyphs []glyph, width, next int) int {
	full := fit(glyphs, width)
	if full == len(glyphs) || full == 0 {
		return max(full, 1)
	}
	word := full
	for word > 0 && !canBreak(glyphs[word-1], glyphs[word]) {
		word--
	}
	end := word
	for end > 0 && glyphs[end-1].space {
		end--
	}
	if end == 0 || word < full && !wordFits(glyphs[word:], next) {
		return full
	}
	return end
}

// canBreak reports whether a row may end between two glyphs. Scripts of wide
// characters have no spaces to wait for.
func canBreak(a, b glyph) bool { return a.space || b.space || a.width > 1 || b.width > 1 }

// wordFits reports whether the word that the glyphs start with fits in width.
func wordFits(glyphs []glyph, width int) bool {
	n := fit(glyphs, width)
	for i := 1; i <= n && i < len(glyphs); i++ {
		if canBreak(glyphs[i-1], glyphs[i]) {
			return true
		}
	}
	return n == len(glyphs)
}

// Continue marks l as going on from the row above, after that many spaces.
func (l Line) Continue(spaces int) Line {
	l.joins, l.gap = true, spaces
	return l
}

// Hang puts first before the first of the rows and rest before the others, in place.
func Hang(rows []Line, first, rest Line) []Line {
	for i := range rows {
		rows[i] = rows[i].Indent(first)
		first = rest
	}
	return rows
}

// Paragraphs returns the lines of s, each wrapped to width.
func Paragraphs(s string, style Style, width int) []Line {
	var rows []Line
	for line := range strings.SplitSeq(s, "\n") {
		rows = append(rows, Text(strings.TrimSuffix(line, "\r"), style).Wrap(width)...)
	}
	return rows
}
