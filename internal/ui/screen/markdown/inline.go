package markdown

import (
	"bytes"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"mugen/internal/ui/screen/styled"
)

// paragraphParser knows no HTML and no link definitions, which thus stay text.
var paragraphParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3),
			util.Prioritized(emphasis{}, 4),
		),
	)
})

// inline returns the lines of a paragraph: at least one.
func inline(source string, style styled.Style, theme *styled.Theme) []styled.Line {
	source = strings.TrimSpace(source)
	if !strings.ContainsAny(source, "*_~`[<&\\\n") {
		return []styled.Line{styled.Text(source, style)}
	}
	w := inlineWriter{theme: theme, source: []byte(source)}
	w.children(paragraphParser().Parse(text.NewReader(w.source)), style)
	w.endLine()
	return w.lines
}

type inlineWriter struct {
	theme  *styled.Theme
	source []byte
	lines  []styled.Line
	parts  []styled.Line // of the line being written
}

func (w *inlineWriter) write(s string, style styled.Style) {
	w.parts = append(w.parts, styled.Text(s, style))
}

func (w *inlineWriter) endLine() {
	w.lines, w.parts = append(w.lines, styled.Line{}.Append(w.parts...)), nil
}

func (w *inlineWriter) children(parent ast.Node, style styled.Style) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.node(n, style)
	}
}

func (w *inlineWriter) node(n ast.Node, style styled.Style) {
	switch n := n.(type) {
	case *ast.Text:
		w.write(unescape(n.Value(w.source)), style)
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.endLine()
		}
	case *ast.CodeSpan:
		w.code(n, style)
	case *ast.Emphasis:
		styles := [...]styled.Style{1: w.theme.Italic, 2: w.theme.Bold, struck: w.theme.Strike}
		w.children(n, styled.Over(style, styles[n.Level]))
	case *ast.AutoLink:
		w.write(string(n.Label(w.source)), styled.Over(style, w.theme.Link))
	case *ast.Link:
		w.link(n, n.Destination, n.Title, style)
	case *ast.Image:
		w.write("image: ", w.theme.Dim)
		w.link(n, n.Destination, n.Title, style)
	default:
		w.children(n, style)
	}
}

// code keeps the backticks when no colour sets it apart.
func (w *inlineWriter) code(span *ast.CodeSpan, style styled.Style) {
	var code string
	for n := span.FirstChild(); n != nil; n = n.NextSibling() {
		code += strings.ReplaceAll(string(n.(*ast.Text).Value(w.source)), "\n", " ")
	}
	if w.theme.Code == w.theme.Plain {
		code = "`" + code + "`"
	}
	w.write(code, styled.Over(style, w.theme.Code))
}

// link always shows where a link leads.
func (w *inlineWriter) link(n ast.Node, destination, title []byte, style styled.Style) {
	w.children(n, styled.Over(style, w.theme.Link))
	if label, ok := n.FirstChild().(*ast.Text); ok && n.ChildCount() == 1 && title == nil && bytes.Equal(label.Value(w.source), destination) {
		return
	}
	w.write(" ("+strings.TrimSpace(string(destination)+" "+unescape(title))+")", w.theme.Dim)
}

func unescape(b []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(b))))
}

// struck is the level of an ast.Emphasis that stands for ~~this~~.
const struck = 3

// emphasis parses emphasis and strikethrough. Unlike CommonMark it leaves
// __init__.py and 2*3*4 alone: here they are far more often meant as they stand.
type emphasis struct{ mark byte }

func (emphasis) Trigger() []byte { return []byte("*_~") }

func (emphasis) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	mark := line[0]
	d := parser.ScanDelimiter(line, before, 1, emphasis{mark})
	if d == nil || before == rune(mark) && mark != '*' {
		return nil
	}
	inWord := isWordly(before) && len(line) > 1 && isWordly(rune(line[1]))
	if mark == '~' && d.Length != 2 || mark == '_' && d.Length > 1 || inWord {
		return nil
	}
	d.Segment = segment.WithStop(segment.Start + d.Length)
	block.Advance(d.Length)
	pc.PushDelimiter(d)
	return d
}

func isWordly(r rune) bool { return r < unicode.MaxASCII && util.IsAlphaNumeric(byte(r)) }

func (e emphasis) IsDelimiter(b byte) bool { return b == e.mark }

func (emphasis) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (e emphasis) OnMatch(marks int) ast.Node {
	if e.mark == '~' {
		return ast.NewEmphasis(struck)
	}
	return ast.NewEmphasis(marks)
}
