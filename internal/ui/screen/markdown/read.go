// Package markdown lays out a model's Markdown for the terminal.
//
// Goldmark parses what is inside a paragraph. The structure around paragraphs
// is read here, a line at a time, because layout must be able to start in the
// middle of a list, table or code block of any length. Line breaks, indentation
// and the numbers of a list stay as they were written, and HTML is plain text.
package markdown

import (
	"strings"

	"mugen/internal/ui/screen/diff"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

type kind int

const (
	blank kind = iota
	prose
	heading
	rule
	indented // code without a fence
	fenceOpen
	code
	fenceClose
	tableRule // the line under a table's header
	tableRow
)

// A line is a line of the source, understood.
type line struct {
	flow.Line // what follows the margin
	kind      kind
	margin    margin
}

// format is the flow.Format of Markdown.
type format struct {
	last       line
	itemIndent int // where the text of the latest list item starts
	fence      fence
	table      tableHead
}

// A fence is an open code block.
type fence struct {
	mark     string // empty outside of one
	language string
	diff     diff.Format
	// Whether a string or a comment of several lines is open, at a guess.
	inString, inComment bool
}

// Format returns the format for a new Markdown text.
func Format() flow.Format { return new(format) }

// Cutting a paragraph can part a pair of emphasis marks, cutting code can part
// a string or comment, and the parts of a table get their own column widths.
const (
	codePiece  = 4 * flow.SmallPiece
	prosePiece = 8 * flow.SmallPiece
	tablePiece = 16 * flow.SmallPiece
)

func (f *format) Seam(source flow.Line) int {
	ahead := *f
	switch next := ahead.read(source); {
	case next.kind == tableRule, next.kind == tableRow:
		return tablePiece
	case next.kind == prose && next.continues(f.last):
		return prosePiece
	case next.kind == code && (f.fence.inString || f.fence.inComment):
		return codePiece
	}
	return flow.SmallPiece
}

func (f *format) Read(source flow.Line) { f.read(source) }

func (f *format) Copy() flow.Format { return new(*f) }

// continues reports whether l is laid out together with the line before it.
func (l line) continues(before line) bool {
	if l.margin != before.margin.hanging() {
		return false
	}
	return l.kind == before.kind && (l.kind == prose || l.kind == code || l.kind == tableRow) ||
		l.kind == tableRow && before.kind == tableRule
}

func (f *format) read(source flow.Line) line {
	l := line{source, f.last.kind, f.last.margin.hanging()}
	switch {
	case source.Rest && l.kind != code && l.kind != indented:
		l.kind = prose
	case source.Rest:
	case f.fence.mark != "":
		l = f.readFenced(source.Text)
	default:
		l = f.readBlock(source.Text)
	}
	if l.kind == code {
		f.fence.read(l.Line)
	}
	f.last = l
	return l
}

func (f *format) readFenced(source string) line {
	l := line{kind: code, margin: f.last.margin.hanging()}
	if strings.HasPrefix(source, "\t") { // the tab may be the margin
		source = styled.ExpandTabs(source, 0)
	}
	text, inside := l.margin.strip(source)
	if !inside {
		f.fence = fence{}
		return f.readBlock(source)
	}
	l.Text = styled.ExpandTabs(text, 0)
	if mark := strings.Trim(l.Text, " "); strings.HasPrefix(mark, f.fence.mark) &&
		strings.Trim(mark, mark[:1]) == "" && !strings.HasPrefix(l.Text, "    ") {
		f.fence = fence{}
		l.kind = fenceClose
	}
	return l
}

func (c *fence) read(l flow.Line) {
	if c.isDiff() {
		c.diff.Read(l)
		return
	}
	if (strings.Count(l.Text, "`")+strings.Count(l.Text, `"""`))%2 == 1 {
		c.inString = !c.inString
	}
	opens := strings.HasPrefix(strings.TrimLeft(l.Text, " "), "/*")
	c.inComment = (c.inComment || opens) && !strings.Contains(l.Text, "*/")
}

func (c *fence) isDiff() bool { return c.language == "diff" || c.language == "patch" }

func (f *format) readBlock(source string) line {
	var l line
	source = styled.ExpandTabs(source, 0)
	l.margin, l.Text = splitMargin(source)
	switch mark := fenceMark(l.Text); {
	case l.Text == "" && !l.margin.hasItem():
		l.margin = margin(strings.TrimRight(string(l.margin), " "))
		return l
	case f.isIndentedCode(source, l.margin):
		return line{flow.Line{Text: source}, indented, ""}
	case mark != "":
		l.kind = fenceOpen
		l.Text = strings.TrimSpace(l.Text[len(mark):])
		language, _, _ := strings.Cut(l.Text, " ")
		f.fence = fence{mark: mark, language: strings.ToLower(language)}
	case isRule(l.Text):
		l.kind = rule
	case headingLevel(l.Text) > 0:
		l.kind = heading
	default:
		l.kind = f.tableOrProse(l)
	}
	if l.margin.hasItem() || len(l.margin) < f.itemIndent {
		f.itemIndent = len(l.margin)
	}
	return l
}

func (f *format) isIndentedCode(source string, m margin) bool {
	indent := len(source) - len(strings.TrimLeft(source, " "))
	return indent >= f.itemIndent+4 &&
		(f.last.kind == indented || f.last.kind == blank && !m.hasItem() && fenceMark(source[indent:]) == "")
}

func (f *format) tableOrProse(l line) kind {
	if l.margin != f.last.margin.hanging() || !strings.Contains(l.Text, "|") {
		return prose
	}
	switch {
	case f.last.kind == tableRule, f.last.kind == tableRow:
		return tableRow
	case f.last.kind == prose && !f.last.Rest && !f.last.margin.hasItem() && strings.Contains(f.last.Text, "|") &&
		strings.Contains(l.Text, "-") && strings.Trim(l.Text, "|-: ") == "":
		f.table = tableHead{titles: f.last.Text, rule: l.Text}
		return tableRule
	}
	return prose
}

// fenceMark returns the backticks or tildes with which text opens a code block.
func fenceMark(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if strings.Contains(info, text[:1]) {
		return ""
	}
	return text[:len(text)-len(info)]
}

func isRule(text string) bool {
	if text == "" || !strings.ContainsAny(text[:1], "-*_") {
		return false
	}
	return strings.Trim(text, text[:1]+" ") == "" && strings.Count(text, text[:1]) >= 3
}

// headingLevel returns 1 to 6 for a heading, and otherwise 0.
func headingLevel(text string) int {
	title := strings.TrimLeft(text, "#")
	if level := len(text) - len(title); level <= 6 && strings.HasPrefix(title, " ") {
		return level
	}
	return 0
}
