package computer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/tool"
)

const writeSchema = `{"type":"object","properties":{` +
	`"path":{"type":"string"},"content":{"type":"string"}},` +
	`"required":["path","content"]}`

const editSchema = `{"type":"object","properties":{"edits":{"type":"array","items":{"type":"object","properties":{` +
	`"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"},` +
	`"all":{"type":"boolean","description":"Replace every occurrence"}},` +
	`"required":["path","old","new"]}}},` +
	`"required":["edits"]}`

// Content and New are pointers so that leaving one out cannot erase text.
type (
	writeInput struct {
		Path    string  `json:"path"`
		Content *string `json:"content"`
	}
	editInput struct {
		Edits []replacement `json:"edits"`
	}
	replacement struct {
		Path string  `json:"path"`
		Old  string  `json:"old"`
		New  *string `json:"new"`
		All  bool    `json:"all"`
	}
)

func (c *Computer) write(ctx context.Context, call tool.Call, in writeInput) tool.Result {
	if in.Content == nil {
		return tool.Failf("content is missing.")
	}
	path, err := c.locate(call, in.Path)
	if err != nil {
		return tool.Failf("Cannot write: %v.", err)
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	d, err := load(in.Path, path)
	if errors.Is(err, fs.ErrNotExist) {
		d, err = &document{name: in.Path, path: path}, nil
	}
	if err == nil {
		err = d.rewrite(*in.Content)
	}
	if err != nil {
		return tool.Failf("Cannot write %s: %s.", chat.Clip(in.Path, 1000), reason(err))
	}
	return saveAndReport(ctx, d)
}

func (d *document) rewrite(content string) error {
	switch {
	case len(content) > maxEditBytes:
		return errTooLarge
	case d.binary():
		d.bom, d.utf16, d.text = "", nil, content
		return nil
	case d.foreign(content):
		return errNotUTF8
	case d.bom != "":
		content = strings.TrimPrefix(content, "\uFEFF")
	}
	d.text = keepLineEnds(d.text, content, lineEndAt(d.text, 0))
	return nil
}

func (c *Computer) edit(ctx context.Context, call tool.Call, in editInput) tool.Result {
	if len(in.Edits) == 0 {
		return tool.Failf("edits is missing: give a list of {path, old, new}.")
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	var open documents
	for i, r := range in.Edits {
		if err := c.apply(ctx, call, &open, r); err != nil {
			return tool.Failf("Edit %d (%s): %s. No file was changed.", i+1, chat.Clip(r.Path, 1000), reason(err))
		}
	}
	return saveAndReport(ctx, open...)
}

func (c *Computer) apply(ctx context.Context, call tool.Call, open *documents, r replacement) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case r.Old == "":
		return errors.New("old is empty; to create a file, use write")
	case r.New == nil:
		return errors.New("new is missing")
	}
	path, err := c.locate(call, r.Path)
	if err != nil {
		return err
	}
	d, err := open.get(r.Path, path)
	switch {
	case err != nil:
		return err
	case d.binary():
		return errBinary
	case isASCII(r.Old) && d.foreign(*r.New):
		return errNotUTF8
	}
	d.text, err = replace(d.text, r.Old, *r.New, r.All)
	if errors.Is(err, errNotFound) && d.foreign(r.Old) {
		return fmt.Errorf("%w: %w", err, errNotUTF8)
	}
	return err
}

// documents are the files of one call, each once whatever names it goes by.
type documents []*document

func (ds *documents) get(name, path string) (*document, error) {
	if info, err := os.Stat(path); err == nil {
		for _, d := range *ds {
			if os.SameFile(d.info, info) {
				return d, nil
			}
		}
	}
	d, err := load(name, path)
	if err == nil {
		*ds = append(*ds, d)
	}
	return d, err
}

func saveAndReport(ctx context.Context, ds ...*document) tool.Result {
	if ctx.Err() != nil {
		return tool.Failf("Interrupted. No file was changed.")
	}
	if err := save(ds); err != nil {
		return tool.Failf("Cannot write %v.", err)
	}
	reports := make([]string, len(ds))
	for i, d := range ds {
		reports[i] = d.report()
	}
	return tool.Result{Text: chat.Clip(valid(strings.Join(reports, "\n")), bodyChars)}
}
