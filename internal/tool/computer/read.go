package computer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/chat"
	"mugen/internal/sys/picture"
	"mugen/internal/tool"
)

const readSchema = `{"type":"object","properties":{` +
	`"path":{"type":"string"},` +
	`"offset":{"type":"integer","description":"First line, from 1"},` +
	`"limit":{"type":"integer","description":"Most lines"},` +
	`"at":{"type":"integer","description":"Characters to skip in the first line"}},` +
	`"required":["path"]}`

type readInput struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
	At     int    `json:"at"`
}

const (
	sniffBytes = 8 << 10
	countBytes = 64 << 20 // how far past a page the lines are counted
)

var errBinary = errors.New("it has NUL bytes, so it is binary (or UTF-16 with no byte order mark); use the shell")

func (c *Computer) read(ctx context.Context, call tool.Call, in readInput) tool.Result {
	if in.Offset < 0 || in.Limit < 0 || in.At < 0 {
		return tool.Failf("offset, limit and at cannot be negative.")
	}
	in.Offset = max(in.Offset, 1)
	path, err := c.locate(call, in.Path)
	if err != nil {
		return tool.Failf("Cannot read: %v.", err)
	}
	result, err := readFile(ctx, path, in)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return tool.Failf("Cannot read %s: %s.", chat.Clip(path, 1000), reason(err))
	}
	return result
}

func readFile(ctx context.Context, path string, in readInput) (tool.Result, error) {
	info, err := statFile(path)
	if err != nil {
		return tool.Result{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return tool.Result{}, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()

	raw := bufio.NewReaderSize(file, 64<<10)
	start, _ := raw.Peek(sniffBytes)
	if _, isImage := picture.Sniff(start); isImage {
		return readImage(raw, in.Path)
	}
	text := cursor{r: bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), 64<<10)}
	page, err := text.page(in, info.Size())
	return tool.Result{Text: page}, err
}

func readImage(r io.Reader, name string) (tool.Result, error) {
	data, err := io.ReadAll(io.LimitReader(r, picture.MaxBytes+1))
	if err != nil {
		return tool.Result{}, err
	}
	image, err := picture.Fit(data)
	return tool.Result{Text: "[image " + name + "]", Images: []chat.Image{image}}, err
}

// A cursor moves through a text of any size, keeping count of its lines.
type cursor struct {
	r       *bufio.Reader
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

// page returns the part of the text that in asks for, and a line that says
// where it stands in the whole.
func (c *cursor) page(in readInput, size int64) (string, error) {
	if start, _ := c.r.Peek(sniffBytes); bytes.IndexByte(start, 0) >= 0 {
		return "", errBinary
	}
	if err := c.seek(in.Offset, in.At); err != nil {
		return "", err
	}
	body, full := c.take(in.Limit)
	last := in.Offset + strings.Count(strings.TrimSuffix(body, "\n"), "\n")
	total := c.total(size)
	switch {
	case c.err != nil && !errors.Is(c.err, io.EOF):
		return "", c.err
	case body == "" && in.Offset > max(c.lines(), 1):
		return "", fmt.Errorf("offset %d is past its last line, %d", in.Offset, c.lines())
	case c.lines() == 0:
		return "[empty file]", nil
	case strings.Contains(body, "\x00"):
		return "", errBinary
	}

	var next, note string
	if full && strings.HasSuffix(body, "\n") {
		next = fmt.Sprintf("; go on with offset %d", last+1)
	} else if full {
		next = fmt.Sprintf("; go on with offset %d, at %d", last, in.At+chat.Chars(body))
	}
	if !utf8.ValidString(body) {
		note = "[bytes that are not UTF-8 show as \uFFFD]\n"
	}
	return fmt.Sprintf("%s%s[lines %d-%d of %s%s]", endLine(valid(body)), note, in.Offset, last, total, next), nil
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
		if chars += width; chars > bodyChars {
			if end := strings.LastIndexByte(b.String(), '\n'); end >= 0 {
				return b.String()[:end+1], true
			}
			return b.String(), true
		}
		b.WriteString(char)
	}
	return b.String(), false
}

// total counts the lines to the end, or names the size if that is far off.
func (c *cursor) total(size int64) string {
	for passed := 0; c.err == nil; passed += c.skip() {
		if passed > countBytes {
			return fmt.Sprintf("a %d MB file", size>>20)
		}
	}
	return fmt.Sprint(c.lines())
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

// skip passes a line, or a buffer's worth of a long one, and returns its size.
func (c *cursor) skip() int {
	piece, err := c.r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		c.err = err
	}
	c.pass(piece)
	return len(piece)
}

// pass counts a piece that has a line end only as its last byte, if at all.
func (c *cursor) pass(piece []byte) {
	if len(piece) == 0 {
		return
	}
	if c.midLine = piece[len(piece)-1] != '\n'; !c.midLine {
		c.ends++
	}
}
