package markdown

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/sys/safetext"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/highlight"
	"mugen/internal/ui/screen/styled"
)

// A group is lines that are laid out together.
type group struct {
	lines []line
	fence fence // as it was before the first line
	table tableHead
}

func (f *format) Layout(sources []flow.Line, look flow.Look) []styled.Line {
	var rows []styled.Line
	for _, g := range f.groups(sources) {
		if len(g.lines) > 0 {
			rows = append(rows, g.lines[0].margin.frame(look, g.layout)...)
		}
	}
	return rows
}

func (f *format) groups(sources []flow.Line) []group {
	var groups []group
	for _, source := range sources {
		before, fence := f.last, f.fence
		l := f.read(source)
		if l.kind == blank && before.kind == blank && l.margin == before.margin {
			continue
		}
		if len(groups) > 0 {
			open := &groups[len(groups)-1]
			if l.continues(before) {
				open.lines = append(open.lines, l)
				continue
			}
			if l.kind == tableRule { // the line before was the table's header
				open.lines = open.lines[:len(open.lines)-1]
			}
		}
		groups = append(groups, group{[]line{l}, fence, f.table})
	}
	return groups
}

func (g group) layout(look flow.Look) []styled.Line {
	first := g.lines[0]
	switch first.kind {
	case prose:
		return wrap(inline(strings.Join(g.texts(), "\n"), look.Plain, look.Theme), look.Width)
	case heading:
		return headingRows(first.Text, look)
	case rule:
		return []styled.Line{styled.Text(strings.Repeat("─", look.Width), look.Rule)}
	case indented:
		return wrapHanging(styled.Text(first.Text, look.Code), look.Width)
	case fenceOpen:
		return styled.Hang(styled.Text(first.Text, look.Dim).Wrap(look.Width-3), styled.Text("╭─ ", look.Rule), styled.Text("│  ", look.Rule))
	case code:
		bar := styled.Text("│ ", look.Rule)
		return styled.Hang(g.codeRows(look.Less(bar.Width())), bar, bar)
	case fenceClose:
		return []styled.Line{styled.Line{}.Indent(styled.Text("╰─", look.Rule))}
	case tableRule:
		return g.table.layout(g.texts()[1:], look)
	case tableRow:
		return g.table.layout(g.texts(), look)
	}
	return []styled.Line{{}}
}

func (g group) texts() []string {
	texts := make([]string, len(g.lines))
	for i, l := range g.lines {
		texts[i] = safetext.Clean(l.Text)
	}
	return texts
}

func (g group) codeRows(look flow.Look) []styled.Line {
	var rows []styled.Line
	if g.fence.isDiff() {
		for _, l := range g.lines {
			rows = append(rows, g.fence.diff.Layout([]flow.Line{l.Line}, look)...)
		}
		return rows
	}
	for _, l := range highlight.Lines(g.fence.language, g.texts(), look.Theme) {
		rows = append(rows, wrapHanging(l, look.Width)...)
	}
	return rows
}

// wrapHanging wraps a line a little further in than it starts, so that its
// rows do not read as lines of their own.
func wrapHanging(l styled.Line, width int) []styled.Line {
	if l.Width() <= width {
		return []styled.Line{l}
	}
	text := l.String()
	hang := styled.Spaces(min(len(text)-len(strings.TrimLeft(text, " "))+2, width/3))
	return styled.Hang(l.WrapFirst(width, width-hang.Width()), styled.Line{}, hang)
}

func headingRows(text string, look flow.Look) []styled.Line {
	level := headingLevel(text)
	style := look.Heading
	if level == 1 {
		style.Underline = uv.UnderlineSingle
	} else if level > 2 {
		style = look.Bold
	}
	return wrap(inline(safetext.Clean(text[level:]), style, look.Theme), look.Width)
}

func wrap(lines []styled.Line, width int) []styled.Line {
	var rows []styled.Line
	for _, l := range lines {
		rows = append(rows, l.Wrap(width)...)
	}
	return rows
}
