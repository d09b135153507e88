package disk

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"mugen/internal/store/layout"
)

// ErrReader is the error of any change made through Reader.
var ErrReader = errors.New("this chat is open for reading only")

// A Disk changes files through an FS. It is safe for concurrent use, as long
// as each file has one writer at a time.
type Disk struct {
	fs   FS
	sync bool
	root string // a directory that is not made again if it goes

	mu         sync.Mutex
	unfinished map[string]int64 // for each file with an append under way or not yet undone, its size before
	named      map[string]bool  // paths whose directory entry is known to be durable
}

// New returns a Disk on fsys, or on the OS if that is nil. Without sync,
// nothing is ever flushed.
func New(fsys FS, sync bool) *Disk {
	if fsys == nil {
		fsys = OS{}
	}
	return &Disk{fs: fsys, sync: sync, unfinished: map[string]int64{}, named: map[string]bool{}}
}

// Reader returns a Disk that refuses every change.
func Reader() *Disk { return &Disk{} }

// Writable reports whether d accepts changes.
func (d *Disk) Writable() bool { return d.fs != nil }

// MkdirAll durably creates a directory and its parents.
func (d *Disk) MkdirAll(dir string) error {
	if !d.Writable() {
		return ErrReader
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if dir == d.root {
		return Missing(dir)
	}
	if err := d.MkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := d.fs.Mkdir(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return explain(err)
	}
	if err := d.syncDir(filepath.Dir(dir)); err != nil {
		_ = d.fs.Remove(dir) // so that the next try does not take it for durable
		return explain(err)
	}
	return nil
}

// MakeRoot creates the directory that d works in, before d is shared. If that
// goes later, writes fail: making it again would start a second chat in its place.
func (d *Disk) MakeRoot(dir string) error {
	err := d.MkdirAll(dir)
	d.root = filepath.Clean(dir)
	return err
}

// Update opens a file, creating it if need be, lets change write to it, and
// flushes it and its name.
func (d *Disk) Update(path string, change func(File) error) error {
	return d.with(path, func(f File) error {
		if err := change(f); err != nil {
			return err
		}
		return d.flush(f, path)
	})
}

// Sync flushes a file and its name.
func (d *Disk) Sync(path string) error { return d.Update(path, func(File) error { return nil }) }

// WriteFile replaces a file with data, atomically and durably.
func (d *Disk) WriteFile(path string, data []byte) error {
	return d.Replace(path, path+layout.TempSuffix, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Replace replaces a file with what write produces, by way of the file temp.
func (d *Disk) Replace(path, temp string, write func(io.Writer) error) error {
	err := d.with(temp, func(f File) error {
		if err := f.Truncate(0); err != nil {
			return err
		}
		w := bufio.NewWriterSize(io.NewOffsetWriter(f, 0), 64<<10)
		if err := write(w); err != nil {
			return err
		}
		if err := w.Flush(); err != nil {
			return err
		}
		return d.syncFile(f)
	})
	if err == nil {
		err = d.Rename(temp, path)
	}
	if err != nil && d.Writable() {
		_ = d.fs.Remove(temp) // it only takes up room
	}
	return err
}

// Rename durably renames a file within its directory.
func (d *Disk) Rename(from, to string) error {
	if !d.Writable() {
		return ErrReader
	}
	if err := d.fs.Rename(from, to); err != nil {
		return explain(err)
	}
	return explain(d.syncDir(filepath.Dir(to)))
}

// Remove durably removes those of the files that exist, in order.
func (d *Disk) Remove(paths ...string) error {
	if !d.Writable() {
		return ErrReader
	}
	for _, path := range paths {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := d.fs.Remove(path); err != nil {
			return explain(err)
		}
		d.setNamed(path, false)
		if err := d.syncDir(filepath.Dir(path)); err != nil {
			return explain(err)
		}
	}
	return nil
}

func (d *Disk) with(path string, use func(File) error) error {
	if !d.Writable() {
		return ErrReader
	}
	f, err := d.fs.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := d.MkdirAll(filepath.Dir(path)); err != nil {
			return err
		}
		f, err = d.fs.Open(path)
	}
	if err != nil {
		return explain(err)
	}
	defer f.Close()
	return explain(use(f))
}

// flush syncs a file and, the first time, its directory: whoever created the
// file may have died before doing so.
func (d *Disk) flush(f File, path string) error {
	if err := d.syncFile(f); err != nil {
		return err
	}
	d.mu.Lock()
	named := d.named[path]
	d.mu.Unlock()
	if named {
		return nil
	}
	err := d.syncDir(filepath.Dir(path))
	d.setNamed(path, err == nil)
	return err
}

func (d *Disk) setNamed(path string, named bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.named[path] = named
}

func (d *Disk) syncFile(f File) error {
	if !d.sync {
		return nil
	}
	return f.Sync()
}

func (d *Disk) syncDir(dir string) error {
	if !d.sync {
		return nil
	}
	return d.fs.SyncDir(dir)
}

// explain adds the next step to the errors that a user can do something about.
func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the disk is full: free some space (%w)", err)
	case errors.Is(err, syscall.EROFS):
		return fmt.Errorf("the disk is read-only: make it writable, or set MUGEN_DIR (%w)", err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("mugen may not write there: fix the permissions, or set MUGEN_DIR (%w)", err)
	}
	return err
}
