package safetext

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// screenBytes is how much of the newest text the cursor can go back into.
	screenBytes = 32 << 10
	widest      = 1000 // columns that the cursor can be sent to
	longestCode = 64
	longestOSC  = 4 << 10
	escape      = '\x1b'
)

// A Terminal reduces output to the text that a terminal would be left showing,
// in bounded memory. Colours, modes, titles and the addresses of links go, and so
// does what a progress display draws over with carriage returns, backspaces,
// cursor moves and erasures. All other bytes stay as they are, so the text still
// needs Clean. Lines do not wrap, and each character is one column.
type Terminal struct {
	final func(text []byte)

	text   []byte // what can still be drawn over
	cursor int    // in text
	gap    int    // columns by which the cursor is past its line's end
	saved  int    // a cursor to return to
	code   []byte // an escape code that is not complete yet
}

// NewTerminal returns a Terminal that passes text to final once it can no longer
// change. The pieces may split a character, and final must not keep them.
func NewTerminal(final func(text []byte)) *Terminal { return &Terminal{final: final} }

// Print takes more output, which may be split anywhere.
func (t *Terminal) Print(output []byte) {
	for piece := range slices.Chunk(output, screenBytes) {
		if t.cursor == len(t.text) && len(t.code) == 0 && t.gap == 0 && isPlain(piece) {
			t.text = append(t.text, piece...)
			t.cursor = len(t.text)
		} else {
			t.interpret(piece)
		}
		t.scroll()
	}
}

// Showing returns the text that is not final yet. It is valid until the next Print.
func (t *Terminal) Showing() []byte { return t.text }

// Close makes the rest of the text final. No Print may follow.
func (t *Terminal) Close() {
	t.put(t.code)
	t.final(t.text)
}

func isPlain(output []byte) bool {
	return bytes.IndexByte(output, '\r') < 0 && bytes.IndexByte(output, '\b') < 0 && bytes.IndexByte(output, escape) < 0
}

func (t *Terminal) scroll() {
	if len(t.text) < 2*screenBytes {
		return
	}
	gone := len(t.text) - screenBytes
	t.final(t.text[:gone])
	t.text = append(t.text[:0], t.text[gone:]...)
	t.cursor, t.saved = max(t.cursor-gone, 0), max(t.saved-gone, 0)
}

func (t *Terminal) interpret(output []byte) {
	for len(output) > 0 {
		size := 1
		switch c := output[0]; {
		case len(t.code) > 0 && t.continueCode(c):
		case c == escape:
			t.code = append(t.code, c)
		case c == '\n':
			t.lineFeed()
		case c == '\r':
			t.toColumn(0)
		case c == '\b':
			t.backspace()
		default:
			for size < len(output) && output[size] >= ' ' {
				size++
			}
			t.put(output[:size])
		}
		output = output[size:]
	}
}

// continueCode reports whether c belongs to the escape code that has begun. A
// code that breaks off, or that is not obeyed, is put as text.
func (t *Terminal) continueCode(c byte) bool {
	if bytes.HasPrefix(t.code, []byte("\x1b]")) {
		return t.continueOSC(c)
	}
	belongs := ' ' <= c && c <= '~' && len(t.code) < longestCode
	if belongs {
		t.code = append(t.code, c)
		opens := len(t.code) == 2 && (c == '[' || c == '(' || c == ']')
		isParameter := len(t.code) > 2 && t.code[1] == '[' && c < '@'
		if opens || isParameter {
			return true
		}
	}
	if !belongs || !t.obey(string(t.code[1:])) {
		t.put(t.code)
	}
	t.code = t.code[:0]
	return belongs
}

// continueOSC is continueCode for a code that carries text which is not drawn,
// such as a title. One that does not end on its line is put as text.
func (t *Terminal) continueOSC(c byte) bool {
	switch {
	case c == '\a', c == '\\' && t.code[len(t.code)-1] == escape:
		t.code = t.code[:0]
	case c == '\n', len(t.code) >= longestOSC:
		t.put(t.code)
		t.code = t.code[:0]
		return false
	default:
		t.code = append(t.code, c)
	}
	return true
}

// obey carries out an escape code, and reports whether it is one that it knows.
func (t *Terminal) obey(code string) bool {
	switch code {
	case "(B": // the usual character set
		return true
	case "7", "[s":
		t.saved = t.cursor
		return true
	case "8", "[u":
		t.cursor, t.gap = min(t.saved, len(t.text)), 0
		return true
	}
	if !strings.HasPrefix(code, "[") {
		return false
	}
	command := code[len(code)-1]
	isMode := code[1] == '?' && (command == 'h' || command == 'l')
	if isMode || command == 'm' { // how text is drawn, not what
		return true
	}
	n, err := strconv.ParseUint("0"+code[1:len(code)-1], 10, 16)
	return err == nil && (t.move(command, max(int(n), 1)) || t.erase(command, int(n)))
}

func (t *Terminal) move(command byte, n int) (known bool) {
	switch command {
	case 'A':
		t.toPlace(-n, t.column())
	case 'B':
		t.toPlace(n, t.column())
	case 'C':
		t.toColumn(t.column() + n)
	case 'D':
		t.toColumn(t.column() - n)
	case 'E':
		t.toPlace(n, 0)
	case 'F':
		t.toPlace(-n, 0)
	case 'G':
		t.toColumn(n - 1)
	default:
		return false
	}
	return true
}

func (t *Terminal) erase(command byte, part int) (known bool) {
	const toEnd, toCursor, whole = 0, 1, 2
	switch {
	case command == 'J' && part == toEnd:
		t.text = t.text[:t.cursor]
	case command == 'K' && part == toEnd:
		t.text = slices.Delete(t.text, t.cursor, t.lineEnd())
	case command == 'K' && part == toCursor && t.cursor < t.lineEnd():
		column := t.column()
		t.toColumn(0)
		t.put(bytes.Repeat([]byte{' '}, column+1))
		t.toColumn(column)
	case command == 'K' && part <= whole:
		column := t.column()
		t.toColumn(0)
		t.erase('K', toEnd)
		t.toColumn(column)
	default:
		return false
	}
	return true
}

// put writes text that has no line feed over the characters at the cursor.
func (t *Terminal) put(text []byte) {
	if len(text) == 0 {
		return
	}
	if t.gap > 0 {
		text = append(bytes.Repeat([]byte{' '}, t.gap), text...)
		t.gap = 0
	}
	covered := t.cursor
	if covered < len(t.text) {
		covered, _ = t.advance(covered, columns(text))
	}
	t.text = slices.Replace(t.text, t.cursor, covered, text...)
	t.cursor += len(text)
}

// lineFeed goes to the start of the next line. Spaces that were only printed to
// wipe out a longer text are not left behind.
func (t *Terminal) lineFeed() {
	end := t.lineEnd()
	if len(bytes.TrimLeft(t.text[t.cursor:end], " ")) == 0 {
		t.text = slices.Delete(t.text, t.cursor, end)
		end = t.cursor
	}
	if end == len(t.text) {
		t.text = append(t.text, '\n')
	}
	t.cursor, t.gap = end+1, 0
}

func (t *Terminal) backspace() {
	switch last, size := utf8.DecodeLastRune(t.text[:t.cursor]); {
	case t.gap > 0:
		t.gap--
	case last != '\n':
		t.cursor -= size
	}
}

// toPlace moves by so many lines, as far as there are any, and to a column.
func (t *Terminal) toPlace(down, column int) {
	for ; down < 0 && t.lineStart() > 0; down++ {
		t.cursor = t.lineStart() - 1
	}
	for ; down > 0 && t.lineEnd() < len(t.text); down-- {
		t.cursor = t.lineEnd() + 1
	}
	t.toColumn(column)
}

func (t *Terminal) toColumn(column int) {
	t.cursor, t.gap = t.advance(t.lineStart(), min(max(column, 0), widest))
}

// advance returns the place n characters after from or, if the line ends first,
// its end and how many are missing.
func (t *Terminal) advance(from, n int) (to, missing int) {
	for to = from; n > 0 && to < len(t.text) && t.text[to] != '\n'; n-- {
		to++
		for to < len(t.text) && !utf8.RuneStart(t.text[to]) {
			to++
		}
	}
	return to, n
}

func (t *Terminal) column() int { return columns(t.text[t.lineStart():t.cursor]) + t.gap }

func (t *Terminal) lineStart() int { return bytes.LastIndexByte(t.text[:t.cursor], '\n') + 1 }

func (t *Terminal) lineEnd() int {
	if i := bytes.IndexByte(t.text[t.cursor:], '\n'); i >= 0 {
		return t.cursor + i
	}
	return len(t.text)
}

// columns counts the characters that start in text, whose last may be incomplete.
func columns(text []byte) (n int) {
	for _, c := range text {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}
