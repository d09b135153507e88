package computer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/chat"
	"mugen/internal/sys/picture"
	"mugen/internal/sys/secret"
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
	sniffBytes  = 8 << 10
	bufferBytes = 64 << 10
	countBytes  = maxEditBytes // how far past a page the lines are counted
)

var errBinary = errors.New("it has NUL bytes, so it is binary (or UTF-16 with no byte order mark); use the shell")

func (c *Computer) read(ctx context.Context, call tool.Call, in readInput) tool.Result {
	if in.Offset < 0 || in.Limit < 0 || in.At < 0 {
		return tool.Failf("offset, limit and at cannot be negative.")
	}
	in.Offset = max(in.Offset, 1)
	file, err := c.locate(call, in.Path)
	if err != nil {
		return tool.Failf("Cannot read: %v.", err)
	}
	result, err := c.readFile(ctx, call, file, in)
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
		return tool.Interrupted("Interrupted.")
	}
	return tool.Failf("Cannot read %s: %s.", file.path, reason(err))
}

func (c *Computer) readFile(ctx context.Context, call tool.Call, at location, in readInput) (tool.Result, error) {
	info, err := statFile(at.path)
	if err != nil {
		return tool.Result{}, err
	}
	file, err := os.Open(at.path)
	if err != nil {
		return tool.Result{}, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()

	sum := newChecksum()
	raw := bufio.NewReaderSize(io.TeeReader(file, sum), bufferBytes)
	start, _ := raw.Peek(sniffBytes)
	if _, isImage := picture.Sniff(start); isImage {
		image, err := picture.Read(raw)
		return tool.Result{Text: "[image " + at.name + "]", Images: []chat.Image{image}}, err
	}
	decoded := transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	text := cursor{r: bufio.NewReaderSize(secret.NewReader(decoded), bufferBytes)}
	p, err := text.page(in)
	if err != nil {
		return tool.Result{}, err
	}
	if errors.Is(text.err, io.EOF) { // otherwise the file is too large to write
		c.seen.showPart(call, at.path, sum.Sum64(), text.passed, p.bytes)
	}
	return p.result(info.Size()), nil
}

// A page is the part of a text that one call shows.
type page struct {
	text  string
	lines chat.Lines
	bytes span   // its place in the whole
	next  string // the arguments that read on, if the page was too small
}

// result ends the page with a line that says where it stands in a file of that size.
func (p page) result(size int64) tool.Result {
	if p.lines == (chat.Lines{}) {
		return tool.Result{Text: "[empty file]"}
	}
	text := endLine(valid(p.text))
	if !utf8.ValidString(p.text) {
		text += "[bytes that are not UTF-8 show as \uFFFD]\n"
	}
	whole := strconv.Itoa(p.lines.Total)
	if p.lines.Total == 0 {
		whole = fmt.Sprintf("a %d MB file", size>>20)
	}
	if p.next != "" {
		whole += "; go on with " + p.next
	}
	return tool.Result{
		Text:    fmt.Sprintf("%s[lines %d-%d of %s]", text, p.lines.First, p.lines.Last, whole),
		Outcome: chat.Outcome{Verdict: chat.Succeeded, Lines: p.lines, Footer: true},
	}
}
