package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// struck is the level of an ast.Emphasis that stands for ~~this~~.
const struck = 3

// emphasisParser parses emphasis and strikethrough. It is stricter than
// CommonMark where a mark is more likely part of a name, a glob or a formula,
// and more lenient in Chinese, Japanese and Korean, which put no space after one.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	r := readRun(block.PrecendingCharacter(), line)
	d := parser.ScanDelimiter(line, r.before, 1, r)
	if r.besideCJK() {
		d.CanOpen = !unicode.IsSpace(r.after)
		d.CanClose = !unicode.IsSpace(r.before)
	}
	if r.length == 2 && r.before == ':' && unicode.IsLetter(r.after) { // **Note:**run it
		d.CanClose = true
	}
	d.CanOpen = d.CanOpen && !r.isText() && r.mayOpen()
	d.CanClose = d.CanClose && !r.isText() && r.mayClose()
	d.Segment = segment.WithStop(segment.Start + r.length)
	block.Advance(r.length)
	pc.PushDelimiter(d) // one that finds no partner becomes text
	return d
}

// A run is one mark, repeated, with the characters around it.
type run struct {
	mark                byte
	length              int
	before, after, next rune   // next follows after; a line's end counts as a space
	rest                []byte // of the line
}

// readRun reads the run that line starts with.
func readRun(before rune, line []byte) run {
	r := run{mark: line[0], before: before}
	for r.length < len(line) && line[r.length] == r.mark {
		r.length++
	}
	r.rest = line[r.length:]
	following := []rune(string(r.rest[:min(len(r.rest), 2*utf8.UTFMax)]) + "  ")
	r.after = following[0]
	r.next = following[1]
	return r
}

// besideCJK leaves out an underscore between letters, which joins a name in any script.
func (r run) besideCJK() bool {
	if r.mark == '_' && isWordly(r.before) && isWordly(r.after) {
		return false
	}
	return isCJK(r.before) || isCJK(r.after)
}

// isText reports whether the run is no markup, whatever its partner.
func (r run) isText() bool {
	quoted := r.before == r.after && isOneOf(r.before, `"'`)
	return quoted || r.mark == '~' && r.length != 2
}

func (r run) mayOpen() bool {
	switch {
	case r.length == 1: // not 2*3, .*foo, a/_b, *.go or *_test
		return startsWord(r.before) && !isOneOf(r.after, "./_-,+?)]")
	case r.mark == '_': // not __init__
		return isCJK(r.after) || underscoredPhrase().Match(r.rest)
	case r.before == '/': // not src/**/
		return isWordly(r.after) || r.after == '`'
	default: // not x**2
		return !isWordly(r.before) || isCJK(r.before) || isCJK(r.after) || boldSyllable().Match(r.rest)
	}
}

// These match what follows an opening run, up to its partner.
var (
	underscoredPhrase = lazyRegexp(`^[^_]+ [^_]*[^_\s]__(\W|$)`)
	// A single letter with at most one after it is an exponent, as in a**b**c.
	boldSyllable = lazyRegexp(`^(\pL{2,}\*\*(\D|$)|\pL\*\*\pL{2})`)
)

func (r run) mayClose() bool {
	if r.length > 1 {
		return r.before != '(' && (r.before != '/' || r.after != '/')
	}
	// Not 2*3, COUNT(*), a/*.go or _foo_.py.
	goesOn := isAlphanumeric(r.after) || isOneOf(r.after, "./") && isAlphanumeric(r.next)
	return r.before != '(' && (!goesOn || isCJK(r.before))
}

// IsDelimiter implements parser.DelimiterProcessor.
func (r run) IsDelimiter(b byte) bool { return b == r.mark }

// CanOpenCloser implements parser.DelimiterProcessor.
func (r run) CanOpenCloser(_, closer *parser.Delimiter) bool {
	end := closer.Processor.(run)
	uneven := r.length != end.length && max(r.length, end.length) < 3 // three can be one and two
	glob := r.after == '/' && (end.before == '/' || end.after == '/') // **/node_modules/**
	return r.mark == end.mark && !uneven && !glob
}

// OnMatch implements parser.DelimiterProcessor.
func (r run) OnMatch(marks int) ast.Node {
	if r.mark == '~' {
		return ast.NewEmphasis(struck)
	}
	return ast.NewEmphasis(marks)
}

// startsWord reports whether a word can start after c.
func startsWord(c rune) bool {
	if c < utf8.RuneSelf {
		return unicode.IsSpace(c) || isOneOf(c, `(["'*_~`)
	}
	return isCJK(c) || !isWordly(c)
}

func isOneOf(c rune, set string) bool { return strings.ContainsRune(set, c) }

func isWordly(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == hiddenBackslash }

func isAlphanumeric(c rune) bool { return c < utf8.RuneSelf && isWordly(c) }

// isCJK includes the punctuation and the full-width forms of those scripts.
func isCJK(c rune) bool {
	return 0x3001 <= c && c <= 0x30FF || 0xFF01 <= c && c <= 0xFFEF ||
		unicode.In(c, unicode.Han, unicode.Hangul, unicode.Bopomofo)
}
