package store

import (
	"errors"
	"io/fs"
	"os"

	"mugen/internal/store/disk"
)

// Verify comes before every write to the data dir. In a writer it fails for as
// long as a log lacks something that it had, or another process has the dir:
// whatever was written meanwhile would be in the way when that is put right.
func (s *Store) Verify() error {
	if !s.disk.Writable() {
		return nil
	}
	// The lock comes last, since taking it anew makes a file.
	for _, verify := range [...]func() error{s.log.Verify, s.tree.Verify, s.agents.verify, s.lock.Keep} {
		if err := verify(); err != nil {
			return s.blameDataDir(err)
		}
	}
	return nil
}

// blameDataDir names the data dir in place of a file that went with it.
func (s *Store) blameDataDir(err error) error {
	if _, statErr := os.Stat(s.dir); disk.IsLoss(err) && errors.Is(statErr, fs.ErrNotExist) {
		return disk.Missing(s.dir)
	}
	return err
}

// holdsThisChat reports whether the data dir, whatever it has lost, is still
// the place of this chat and this process's to write to.
func (s *Store) holdsThisChat() bool {
	if s.lock.InPlace() {
		return true
	}
	_, err := os.Stat(s.log.Oldest())
	return err == nil && s.lock.Keep() == nil
}

// mayWrite is Verify for the store's own writes, of which a reader makes none.
func (s *Store) mayWrite() error {
	if !s.disk.Writable() {
		return disk.ErrReader
	}
	return s.Verify()
}

// remove deletes one of the small files, if it is there.
func (s *Store) remove(name string) error {
	if err := s.mayWrite(); err != nil {
		return err
	}
	return s.disk.Remove(s.Path(name))
}
