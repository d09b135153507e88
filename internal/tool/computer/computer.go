// Package computer holds the tools that work on the computer they run on:
// shell, read, write and edit. Package device takes them to other computers.
package computer

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/sys/proc"
	"mugen/internal/tool"
)

// bodyChars is a page less room for a result's closing lines, so that a result
// is one record of the log.
const bodyChars = chat.PageChars - 500

var (
	//go:embed shell.md
	shellDescription string
	//go:embed read.md
	readDescription string
	//go:embed write.md
	writeDescription string
	//go:embed edit.md
	editDescription string
)

// Config says where a Computer works.
type Config struct {
	WorkRoot  string // holds a work dir for each workspace
	OutputDir string // holds the whole output of commands whose result was clipped
	DataDir   string // of the open chat, if there is one: it is not made again if it goes
	Groups    *proc.Groups
}

// makeDir makes a directory and its parents, short of a data dir that has been
// moved: a new one would be in the way when that is put back.
func (c Config) makeDir(dir string) error {
	if c.DataDir != "" && strings.HasPrefix(dir, c.DataDir+"/") {
		if _, err := os.Stat(c.DataDir); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the data dir %s is missing", c.DataDir)
		}
	}
	return os.MkdirAll(dir, 0o700)
}

// A Computer runs commands and works on files. It is safe for concurrent use.
type Computer struct {
	config   Config
	changing sync.Mutex // held from loading a file to saving it, so that no edit is lost
	seen     seenFiles
}

// New touches nothing: directories are made as they are needed.
func New(config Config) *Computer { return &Computer{config: config} }

// Tools returns shell, read, write and edit.
func (c *Computer) Tools() []tool.Tool {
	spec := func(name, description, schema string) model.ToolSpec {
		return model.ToolSpec{
			Name:        name,
			Description: strings.TrimSpace(description),
			Schema:      json.RawMessage(schema),
			Overlaps:    name == "read",
		}
	}
	return []tool.Tool{
		{ToolSpec: spec("shell", shellDescription, shellSchema), Cuttable: true, Run: tool.Typed(c.shell)},
		{ToolSpec: spec("read", readDescription, readSchema), ReadOnly: true, Run: tool.Typed(c.read)},
		{ToolSpec: spec("write", writeDescription, writeSchema), Run: tool.Typed(c.write)},
		{ToolSpec: spec("edit", editDescription, editSchema), Run: tool.Typed(c.edit)},
	}
}

// workDir returns the caller's work dir, which it creates if need be.
func (c *Computer) workDir(call tool.Call) (string, error) {
	name := cmp.Or(call.Workspace, tool.MainWorkspace)
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q is not the name of a work dir", name)
	}
	dir := filepath.Join(c.config.WorkRoot, name)
	if err := c.config.makeDir(dir); err != nil {
		return "", fmt.Errorf("cannot make the work dir %s: %s", dir, reason(err))
	}
	return dir, nil
}

// statFile refuses all but regular files, before opening one could block or
// have an effect.
func statFile(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missingFile{path}
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a pipe, socket or device, not a regular file")
	}
	return info, nil
}

// reason is err without the operation and path that package os puts in front.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}

// valid replaces each run of bytes that are not UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
