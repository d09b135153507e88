// Package faultfs is a disk that fails on request, and that knows at every
// moment what a crash or a power cut would leave of it.
package faultfs

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mugen/internal/store/disk"
)

// An Op is one change to the disk.
type Op struct {
	Name string // open, write, truncate, sync, mkdir, rename, remove or syncdir
	Path string // under the root
}

// An FS is a disk.FS for the real files under one root. It never really syncs.
type FS struct {
	root string

	mu      sync.Mutex
	before  func(Op) error
	names   map[string]*inode
	durable map[string]*inode // as of each directory's last sync
}

type inode struct {
	dir          bool
	data, synced []byte // never changed in place
}

// New returns an FS on which all that root holds already is durable.
func New(root string) (*FS, error) {
	f := &FS{root: root, names: map[string]*inode{}}
	err := filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		node := &inode{dir: e.IsDir()}
		if !node.dir {
			node.data, err = os.ReadFile(path)
		}
		node.synced, f.names[path] = node.data, node
		return err
	})
	f.durable = maps.Clone(f.names)
	return f, err
}

// Before has hook called ahead of every operation, which fails if hook does. A
// write that fails has written half of its bytes.
func (f *FS) Before(hook func(Op) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.before = hook
}

func (f *FS) ask(name, path string) error {
	f.mu.Lock()
	hook := f.before
	f.mu.Unlock()
	if hook == nil {
		return nil
	}
	rel, _ := filepath.Rel(f.root, path) // both are absolute
	return hook(Op{name, rel})
}

// do runs an operation on the real disk and, if that works, on the model.
func (f *FS) do(name, path string, onDisk func() error, onModel func()) error {
	if err := f.ask(name, path); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if onDisk != nil {
		if err := onDisk(); err != nil {
			return err
		}
	}
	onModel()
	return nil
}

// Open implements disk.FS.
func (f *FS) Open(path string) (disk.File, error) {
	opened := &file{fs: f, path: path}
	err := f.do("open", path, func() (err error) {
		opened.File, err = disk.OS{}.Open(path)
		return err
	}, func() {
		if f.names[path] == nil {
			f.names[path] = new(inode)
		}
		opened.node = f.names[path]
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// Mkdir implements disk.FS.
func (f *FS) Mkdir(path string) error {
	return f.do("mkdir", path, func() error { return disk.OS{}.Mkdir(path) }, func() { f.names[path] = &inode{dir: true} })
}

// Rename implements disk.FS.
func (f *FS) Rename(from, to string) error {
	return f.do("rename", to, func() error { return os.Rename(from, to) }, func() {
		f.names[to] = f.names[from]
		delete(f.names, from)
	})
}

// Remove implements disk.FS.
func (f *FS) Remove(path string) error {
	return f.do("remove", path, func() error { return os.Remove(path) }, func() { delete(f.names, path) })
}

// SyncDir implements disk.FS.
func (f *FS) SyncDir(dir string) error {
	return f.do("syncdir", dir, nil, func() {
		maps.DeleteFunc(f.durable, func(path string, _ *inode) bool { return filepath.Dir(path) == dir })
		for path, node := range f.names {
			if filepath.Dir(path) == dir {
				f.durable[path] = node
			}
		}
	})
}

type file struct {
	disk.File
	fs   *FS
	path string
	node *inode
}

func (f *file) WriteAt(p []byte, offset int64) (int, error) {
	fault := f.fs.ask("write", f.path)
	if fault != nil {
		p = p[:len(p)/2]
	}
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	n, err := f.File.WriteAt(p, offset)
	f.node.data = resized(f.node.data, max(len(f.node.data), int(offset)+n))
	copy(f.node.data[offset:], p[:n])
	if err == nil {
		err = fault
	}
	return n, err
}

func (f *file) Truncate(size int64) error {
	return f.fs.do("truncate", f.path, func() error { return f.File.Truncate(size) }, func() {
		f.node.data = resized(f.node.data, int(size))
	})
}

func (f *file) Sync() error {
	return f.fs.do("sync", f.path, nil, func() { f.node.synced = f.node.data })
}

// resized returns a copy of data, cut or filled with zeros to a size.
func resized(data []byte, size int) []byte {
	return slices.Concat(data[:min(len(data), size)], make([]byte, max(size-len(data), 0)))
}
