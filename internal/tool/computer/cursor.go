package computer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"mugen/internal/chat"
)

// A cursor moves through a text of any size, keeping count of its lines.
type cursor struct {
	r       *bufio.Reader
	passed  int   // bytes
	ends    int   // line ends passed
	midLine bool  // something follows the last of them
	err     error // what stopped it; io.EOF at the end
}

// lines counts the lines that the cursor has passed or entered.
func (c *cursor) lines() int {
	if c.midLine {
		return c.ends + 1
	}
	return c.ends
}

// page returns the part of the text that in asks for.
func (c *cursor) page(in readInput) (page, error) {
	if start, _ := c.r.Peek(sniffBytes); bytes.IndexByte(start, 0) >= 0 {
		return page{}, errBinary
	}
	if err := c.seek(in.Offset, in.At); err != nil {
		return page{}, err
	}
	from := c.passed
	text, full := c.take(in.Limit)
	last := in.Offset + strings.Count(strings.TrimSuffix(text, "\n"), "\n")
	total := c.countLines()
	switch {
	case c.err != nil && !errors.Is(c.err, io.EOF):
		return page{}, c.err
	case text == "" && in.Offset > max(c.lines(), 1):
		return page{}, fmt.Errorf("offset %d is past its last line, %d", in.Offset, c.lines())
	case c.lines() == 0:
		return page{}, nil
	case strings.Contains(text, "\x00"):
		return page{}, errBinary
	}

	p := page{text: text, lines: chat.Lines{First: in.Offset, Last: last, Total: total}, bytes: span{from, from + len(text)}}
	if full && strings.HasSuffix(text, "\n") {
		p.next = fmt.Sprintf("offset %d", last+1)
	} else if full {
		p.next = fmt.Sprintf("offset %d, at %d", last, in.At+chat.Chars(text))
	}
	return p, nil
}

// seek moves to a character of a line, or as far as the text goes.
func (c *cursor) seek(line, at int) error {
	for c.ends < line-1 && c.err == nil {
		c.skip()
	}
	for passed := 0; passed < at; {
		char, width := c.next()
		if char == "\n" || char == "" {
			return fmt.Errorf("at %d is past the end of line %d", at, line)
		}
		passed += width
	}
	return nil
}

// take returns at most limit lines (0: no limit), and whether a page was too
// small for them. It ends within a line only if that is the first.
func (c *cursor) take(limit int) (text string, full bool) {
	var b strings.Builder
	for first, chars := c.ends, 0; c.err == nil && (limit == 0 || c.ends-first < limit); {
		char, width := c.next()
		chars += width
		if chars > bodyChars {
			if end := strings.LastIndexByte(b.String(), '\n'); end >= 0 {
				return b.String()[:end+1], true
			}
			return b.String(), true
		}
		b.WriteString(char)
	}
	return b.String(), false
}

// countLines moves to the end and returns how many lines the text has, or 0 if
// the end is far off.
func (c *cursor) countLines() int {
	for farthest := c.passed + countBytes; c.err == nil; c.skip() {
		if c.passed > farthest {
			return 0
		}
	}
	return c.lines()
}

// next returns a character's bytes and how many chars it counts as.
func (c *cursor) next() (char string, width int) {
	ahead, err := c.r.Peek(utf8.UTFMax)
	if len(ahead) == 0 {
		c.err = err
		return "", 0
	}
	r, size := utf8.DecodeRune(ahead)
	char = string(ahead[:size])
	c.pass(ahead[:size])
	_, _ = c.r.Discard(size) // they are in the buffer
	return char, utf16.RuneLen(r)
}

// skip passes a line, or a buffer's worth of a long one.
func (c *cursor) skip() {
	piece, err := c.r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		c.err = err
	}
	c.pass(piece)
}

// pass counts a piece that has a line end only as its last byte, if at all.
func (c *cursor) pass(piece []byte) {
	if len(piece) == 0 {
		return
	}
	c.passed += len(piece)
	c.midLine = piece[len(piece)-1] != '\n'
	if !c.midLine {
		c.ends++
	}
}
