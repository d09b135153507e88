package forget

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/record"
)

// structural are the keys whose values mugen chose, and needs in order to read the rest.
var structural = []string{
	"kind", "date", "act", "images", "agent", "agents", "work", "pick", record.ChecksumKey,
	"dir", "sources", "stopped",
}

// A copier copies one file without the secret, and every other byte as it is.
type copier struct {
	secret *spellings
	out    io.Writer
	times  int
	ids    []int
}

func (c *copier) text(path string, _ int64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	_, err = io.WriteString(c.out, c.clean(string(data)))
	return err
}

func (c *copier) clean(text string) string {
	cleaned, times := c.secret.replace(text)
	c.times += times[0]
	return cleaned[0]
}

// records copies a file of JSON lines. The pages of a message go together, since
// the secret may run from one into the next.
func (c *copier) records(path string, size int64) error {
	var pages []string
	for line, err := range disk.Lines(path, 0, size) {
		if err != nil {
			return err
		}
		goesOn := continues(line)
		if !goesOn && len(pages) == 0 && !c.secret.mayBeIn(line.Raw) {
			if _, err := c.out.Write(line.Raw); err != nil {
				return err
			}
			continue
		}
		pages = append(pages, string(line.Raw))
		if !goesOn {
			if err := c.message(pages); err != nil {
				return err
			}
			pages = pages[:0]
		}
	}
	return c.message(pages)
}

func continues(line disk.Line) bool {
	if !bytes.Contains(line.Raw, []byte(`"more"`)) {
		return false
	}
	text, _ := line.Text()
	m, err := record.SkimMessage(text)
	return err == nil && m.More
}

func (c *copier) message(lines []string) error {
	objects, texts := make([]gjson.Result, len(lines)), make([]string, 2*len(lines))
	for i, line := range lines {
		text, offset := disk.Line{Raw: []byte(line)}.Text()
		if gjson.ValidBytes(text) {
			objects[i] = gjson.ParseBytes(text)
			objects[i].Index += int(offset)
			texts[2*i], texts[2*i+1] = splitText(objects[i])
		}
	}
	cleaned, times := c.secret.replace(texts...)
	for i, line := range lines {
		before := c.times
		if object := objects[i]; object.IsObject() {
			c.times += times[2*i] + times[2*i+1]
			e := editor{line: line}
			c.object(&e, object, cleaned[2*i], cleaned[2*i+1])
			line = keepIntact(line, e.result())
			if c.times > before && object.Get("kind").Exists() && object.Get("i").Exists() {
				c.ids = append(c.ids, int(object.Get("i").Int()))
			}
		} else {
			line = c.clean(line) // it is torn, and there is no structure to keep
		}
		if _, err := io.WriteString(c.out, line); err != nil {
			return err
		}
	}
	return nil
}

// splitText returns an object's text in two parts. They are cleaned side by side,
// to learn where the piped data starts afterwards.
func splitText(object gjson.Result) (written, piped string) {
	return chat.Message{Text: object.Get("text").Str, Piped: int(object.Get("piped").Int())}.Split()
}

// keepIntact returns an edited line with a checksum that fits, if the original's did.
func keepIntact(original, edited string) string {
	before, _ := disk.Line{Raw: []byte(original)}.Text()
	if edited == original || record.Verify(before) != record.Intact {
		return edited
	}
	after, _ := disk.Line{Raw: []byte(edited)}.Text()
	stale := string(after)
	return strings.Replace(edited, stale, string(record.RenewChecksum(after)), 1)
}

// object gives an object another text, makes the numbers that describe it match,
// and cleans its other strings.
func (c *copier) object(e *editor, object gjson.Result, written, piped string) {
	text := written + piped
	growth := len(text) - len(object.Get("text").Str)
	for key, value := range object.ForEach {
		switch {
		case key.Str == "text" && value.Type == gjson.String:
			e.setString(value, text)
		case key.Str == "size" && value.Type == gjson.Number && growth != 0:
			e.set(value, strconv.AppendInt(nil, value.Int()+int64(growth), 10))
		case key.Str == "piped" && value.Type == gjson.Number && text != object.Get("text").Str:
			e.set(value, strconv.AppendInt(nil, int64(strings.Count(written, "\n")+1), 10))
		default:
			c.member(e, key, value)
		}
	}
}

func (c *copier) member(e *editor, key, value gjson.Result) {
	switch {
	case slices.Contains(structural, key.Str):
	case value.Type == gjson.String:
		e.setString(value, c.clean(value.Str))
	case value.IsObject(): // such as a waiting message
		cleaned, times := c.secret.replace(splitText(value))
		c.times += times[0] + times[1]
		c.object(e, value, cleaned[0], cleaned[1])
	case value.IsArray():
		for index, item := range value.ForEach {
			c.member(e, index, item)
		}
	}
}

// An editor replaces values in a line of JSON, from left to right.
type editor struct {
	line   string
	edited []byte // what line[:done] has become
	done   int
}

func (e *editor) result() string { return string(e.edited) + e.line[e.done:] }

func (e *editor) set(value gjson.Result, raw []byte) {
	e.edited = append(append(e.edited, e.line[e.done:value.Index]...), raw...)
	e.done = value.Index + len(value.Raw)
}

func (e *editor) setString(value gjson.Result, text string) {
	if text != value.Str {
		e.set(value, record.AppendString(nil, text))
	}
}
