package markdown

import (
	"bytes"
	"strings"
	"sync"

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
			util.Prioritized(emphasisParser{}, 4),
		),
	)
})

// inline returns the lines of a paragraph: at least one. The source must be clean.
func inline(source string, style styled.Style, theme *styled.Theme) []styled.Line {
	source = strings.TrimSpace(source)
	if !strings.ContainsAny(source, "*_~`[<\\\n") {
		return []styled.Line{styled.Text(source, style)}
	}
	w := inlineWriter{theme: theme, source: []byte(hideLiterals(source))}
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
	w.parts = append(w.parts, styled.Text(showLiterals(s), style))
}

func (w *inlineWriter) endLine() {
	w.lines = append(w.lines, styled.Line{}.Append(w.parts...))
	w.parts = nil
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
		w.autoLink(string(n.Label(w.source)), style)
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
	label, isText := n.FirstChild().(*ast.Text)
	if isText && n.ChildCount() == 1 && title == nil && bytes.Equal(label.Value(w.source), destination) {
		return // the label says it already
	}
	w.write(" ("+strings.TrimSpace(string(destination)+" "+unescape(title))+")", w.theme.Dim)
}

// autoLink keeps the brackets of what may be no link, such as <std::string>.
func (w *inlineWriter) autoLink(label string, style styled.Style) {
	if strings.Contains(label, "://") {
		w.write(label, styled.Over(style, w.theme.Link))
	} else {
		w.write("<"+label+">", style)
	}
}

// unescape leaves entities such as &amp; as they are written, like all HTML.
func unescape(b []byte) string { return string(util.UnescapePunctuations(b)) }
