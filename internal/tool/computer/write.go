package computer

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/sys/secret"
	"mugen/internal/tool"
)

const writeSchema = `{"type":"object","properties":{` +
	`"path":{"type":"string"},"content":{"type":"string"}},` +
	`"required":["path","content"]}`

type writeInput struct {
	Path    string         `json:"path"`
	Content *tool.Verbatim `json:"content"` // a pointer, so that leaving it out cannot erase a file
}

func (c *Computer) write(ctx context.Context, call tool.Call, in writeInput) tool.Result {
	if in.Content == nil {
		return tool.Failf("content is missing.")
	}
	file, err := c.locate(call, in.Path)
	if err != nil {
		return tool.Failf("Cannot write: %v.", err)
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	d, err := load(file)
	if errors.Is(err, fs.ErrNotExist) {
		d, err = &document{location: file}, nil
	}
	if err == nil {
		err = d.rewrite(string(*in.Content))
	}
	if err != nil {
		return tool.Failf("Cannot write %s: %s.", file.name, reason(err))
	}
	if d.changed() && strings.TrimSpace(d.before) != "" {
		if why := c.seen.whyUnknown(call, d.path, checksum(d.raw)); why != "" {
			return c.refuseToReplace(call, d, why)
		}
	}
	result := saveAndReport(ctx, d)
	if !result.Failed {
		c.seen.wrote(call, d.path, checksum(d.encoded()))
	}
	return result
}

func (d *document) rewrite(content string) (err error) {
	switch {
	case len(content) > maxEditBytes:
		return errTooLarge
	case d.binary():
		return errors.New("it is binary; to replace it, first remove it with the shell")
	case d.cannotEncode(content):
		return errNotUTF8
	case d.bom != "":
		content = strings.TrimPrefix(content, "\uFEFF")
	}
	content, err = secret.Restore(d.text, content)
	if err != nil {
		return err
	}
	d.text = keepLineEnds(d.text, content, lineEndAt(d.text, 0))
	return nil
}

// refuseToReplace answers a write over text that the model does not know. If it
// can, it shows that text, so that the model's next write is taken.
func (c *Computer) refuseToReplace(call tool.Call, d *document, why string) tool.Result {
	refusal := "Not written: " + d.name + ": " + why + ". "
	const again = "Use edit, or write again and keep what should stay. "
	text := refusal + again + "The file now has:\n" + secret.Redact(d.before)
	diff, size := unified(d.name, d.before, d.text)
	whole := !size.More && !strings.Contains(diff, ellipsis)
	if byDiff := refusal + again + "Your write would have done this:\n" + diff; whole && len(byDiff) < len(text) {
		text = byDiff
	}
	if chat.Chars(text) > bodyChars {
		return tool.Failf("%sUse edit, or read all of it first. If none of it matters, remove it with the shell.", refusal)
	}
	c.seen.showWhole(call, d.path, checksum(d.raw))
	return tool.Failf("%s", valid(text))
}
