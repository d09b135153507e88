// Package disk is the only way that the store changes files: it appends lines
// and replaces files so that a failure or a crash leaves the old state or the
// new one. Reading needs no such care and goes straight to package os.
package disk

import (
	"io"
	"os"
)

// FS is every operation that changes the disk, so that tests can fail each.
type FS interface {
	// Open opens a file for writing, and creates it if need be.
	Open(path string) (File, error)
	Mkdir(path string) error
	Rename(from, to string) error
	Remove(path string) error
	// SyncDir makes the names in a directory durable.
	SyncDir(path string) error
}

// A File is open for writing.
type File interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// OS is the real file system. What it creates is private to the user.
type OS struct{}

// Open implements FS.
func (OS) Open(path string) (File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600) }

// Mkdir implements FS.
func (OS) Mkdir(path string) error { return os.Mkdir(path, 0o700) }

// Rename implements FS.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements FS.
func (OS) Remove(path string) error { return os.Remove(path) }

// SyncDir implements FS.
func (OS) SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
