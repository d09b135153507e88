package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/sys/secret"
	"mugen/internal/tool"
)

const editSchema = `{"type":"object","properties":{"edits":{"type":"array","items":{"type":"object","properties":{` +
	`"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"},` +
	`"all":{"type":"boolean","description":"Replace every occurrence"}},` +
	`"required":["path","old","new"]}}},` +
	`"required":["edits"]}`

type editInput struct {
	Edits []replacement `json:"edits"`
	// Beyond the schema, models give one edit with no list, or one path for a list.
	replacement
}

type replacement struct {
	Path string         `json:"path"`
	Old  tool.Verbatim  `json:"old"`
	New  *tool.Verbatim `json:"new"` // a pointer, so that leaving it out cannot erase text
	All  bool           `json:"all"`
}

func (in editInput) list() ([]replacement, error) {
	onlyPath := in.replacement == replacement{Path: in.Path}
	switch {
	case len(in.Edits) == 0 && onlyPath:
		return nil, errors.New("edits is missing: give a list of {path, old, new}")
	case len(in.Edits) == 0:
		return []replacement{in.replacement}, nil
	case !onlyPath:
		return nil, errors.New("old, new and all belong inside each of the edits")
	}
	for i := range in.Edits {
		in.Edits[i].Path = cmp.Or(in.Edits[i].Path, in.Path)
	}
	if in.Path != "" && !slices.ContainsFunc(in.Edits, func(r replacement) bool { return r.Path == in.Path }) {
		return nil, errors.New("path is not that of any of the edits: give it inside each")
	}
	return in.Edits, nil
}

func (c *Computer) edit(ctx context.Context, call tool.Call, in editInput) tool.Result {
	edits, err := in.list()
	if err != nil {
		return tool.Failf("%v.", err)
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	var open documents
	for i, r := range edits {
		if ctx.Err() != nil {
			break // and nothing is saved
		}
		if err := c.apply(call, &open, r); err != nil {
			text := fmt.Sprintf("Edit %d (%s): %s. No file was changed.", i+1, chat.Clip(r.Path, 1000), reason(err))
			if missed, ok := errors.AsType[notFound](err); ok {
				text += missed.nearest()
			}
			return tool.Failf("%s", valid(text))
		}
	}
	result := saveAndReport(ctx, open...)
	if !result.Failed {
		for _, d := range open {
			c.seen.edited(call, d.path, checksum(d.raw), checksum(d.encoded()))
		}
	}
	return result
}

func (c *Computer) apply(call tool.Call, open *documents, r replacement) error {
	switch {
	case r.Old == "":
		return errors.New("old is empty; to create a file, use write")
	case r.New == nil:
		return errors.New("new is missing")
	}
	file, err := c.locate(call, r.Path)
	if err != nil {
		return err
	}
	d, err := open.get(file)
	if err != nil {
		return err
	}
	return d.replace(string(r.Old), string(*r.New), r.All)
}

// standIn takes a placeholder's place while text is matched. It is one character,
// and no file's, so a match has all of a credential or none of it.
const standIn = "\U0010FFFF"

// replace works on the text as the model is shown it, with credentials redacted.
func (d *document) replace(old, with string, all bool) error {
	switch {
	case d.binary():
		return errBinary
	case isASCII(old) && d.cannotEncode(with):
		return errNotUTF8
	}
	shown := secret.Redact(d.text)
	placeholder := secret.Marker
	if shown != d.text {
		placeholder = standIn
	}
	mask := func(text string) string { return strings.ReplaceAll(text, secret.Marker, placeholder) }
	text, err := replace(mask(shown), mask(old), with, all)
	switch {
	case errors.Is(err, errNotFound) && d.cannotEncode(old):
		return fmt.Errorf("%w: %w", err, errNotUTF8)
	case errors.Is(err, errNotFound):
		return notFound{shown, old}
	case err != nil:
		return err
	}
	d.text, err = secret.Restore(d.text, strings.ReplaceAll(text, placeholder, secret.Marker))
	return err
}

// documents are the files of one call, each once whatever names it goes by.
type documents []*document

func (ds *documents) get(file location) (*document, error) {
	if info, err := os.Stat(file.path); err == nil {
		for _, d := range *ds {
			if os.SameFile(d.info, info) {
				return d, nil
			}
		}
	}
	d, err := load(file)
	if err == nil {
		*ds = append(*ds, d)
	}
	return d, err
}

func saveAndReport(ctx context.Context, ds ...*document) tool.Result {
	if ctx.Err() != nil {
		return tool.Interrupted("Interrupted. No file was changed.")
	}
	if err := save(ds); err != nil {
		return tool.Failf("Cannot write %v.", err)
	}
	var reports []string
	var total chat.Changes
	for _, d := range ds {
		report, size := d.report()
		reports = append(reports, report)
		total.Files += size.Files
		total.Added += size.Added
		total.Removed += size.Removed
		total.More = total.More || size.More
	}
	return tool.Result{
		Text:    chat.Clip(valid(strings.Join(reports, "\n")), bodyChars),
		Outcome: chat.Outcome{Verdict: chat.Succeeded, Changes: total},
	}
}
