// Package wholefile replaces a file whole or not at all, by way of a temporary
// file beside it. What it writes is private to the user.
//
// Two packages need more, and do their own replacing. The store's disk passes each
// step through a file system that tests can fail, under temporary names that its
// layout lists. The computer's tools prepare several files before they commit
// any, and keep each one's owner, attributes and hard links.
package wholefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Stream durably puts at path what write produces. On an error, what was there stays.
func Stream(path string, write func(io.Writer) error) error {
	return replace(path, write, (*renameio.PendingFile).CloseAtomicallyReplace)
}

// Write is Stream for data that is at hand. A file that is there keeps its permissions.
func Write(path string, data []byte) error {
	return replace(path, writing(data), (*renameio.PendingFile).CloseAtomicallyReplace, renameio.WithExistingPermissions())
}

// WriteScratch does not wait for the disk, for a file that need not survive a power cut.
func WriteScratch(path string, data []byte) error {
	return replace(path, writing(data), func(f *renameio.PendingFile) error { return os.Rename(f.Name(), path) })
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func replace(path string, write func(io.Writer) error, commit func(*renameio.PendingFile) error, options ...renameio.Option) error {
	options = append(options, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	file, err := renameio.NewPendingFile(path, options...)
	if err != nil {
		// The cause alone: its path is that of the temporary file.
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer file.Cleanup() //nolint:errcheck // it only closes, and removes what was not renamed
	if err := write(file); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return commit(file)
}
