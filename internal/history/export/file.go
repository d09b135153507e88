package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/sys/wholefile"
)

const (
	bufferBytes = 256 << 10
	// headBytes is enough of a file to hold the first message of an export.
	headBytes = 1 << 20
)

// replace puts what write produces at path. A file that is there already is
// replaced only if it is empty, or mayGo has nothing against how it starts.
func replace(path string, mayGo func(head io.Reader) error, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return wholefile.Stream(path, write)
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = examine(target, mayGo)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return wholefile.Stream(target, write)
}

func examine(path string, mayGo func(head io.Reader) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file, so choose another name")
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return mayGo(transform.NewReader(io.LimitReader(file, headBytes), unicode.BOMOverride(transform.Nop)))
}

var errNoExport = errors.New("a file is there that is not an export: move it away, or give mugen export another name")

// exportMayGo allows an export to replace an earlier one, ours or a peer's,
// unless the chat is empty: then the old export may be all that is left of it.
func exportMayGo(chatIsEmpty bool) func(io.Reader) error {
	return func(head io.Reader) error {
		decoder := json.NewDecoder(head)
		next := func() json.Token {
			token, _ := decoder.Token() // nil at an error, which matches nothing
			return token
		}
		if next() != json.Delim('{') {
			return errNoExport
		}
		key := next()
		if key == "account" && decoder.Decode(new(json.RawMessage)) == nil { // UniiChat's
			key = next()
		}
		if key != "messages" || next() != json.Delim('[') {
			return errNoExport
		}
		if !decoder.More() {
			next() // the end of the empty list
			if next() != "summaries" {
				return errNoExport
			}
			return nil
		}
		first := message{ID: -1}
		if decoder.Decode(&first) != nil || first.ID != 0 || first.Kind == "" || first.Date == "" {
			return errNoExport
		}
		if chatIsEmpty {
			return errors.New("the chat is empty, and the export that is there is not: check MUGEN_DIR, or move the export away")
		}
		return nil
	}
}

// pageMayGo allows the tree page to replace only an earlier one.
func pageMayGo(head io.Reader) error {
	_, title, _ := strings.Cut(pageHTML, "<title>")
	title, _, _ = strings.Cut(title, "</title>")
	start, err := io.ReadAll(head)
	if err == nil && !strings.Contains(string(start), "<title>"+title+"</title>") {
		return errors.New("a file is there that is not mugen's page: move it away")
	}
	return err
}
