// Package store keeps a chat on disk, in UniiChat's format: the log of messages,
// the tree of summaries, the agents' logs and the small files around them.
// docs/files.md describes the files.
//
// One process, the holder of the lock, writes; any number read beside it. What
// a write has acknowledged survives a crash or a power cut, and a write that
// fails leaves nothing. Indexes are derived, checked when used, and rebuilt when
// missing or wrong, so neither opening nor reading passes over the whole log.
//
// Package disk changes the files, record spells their lines, and daylog indexes
// them. Package forget is the one thing that alters what was logged.
package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"mugen/internal/store/daylog"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/sys/secret"
)

const maxWarnings = 5

type (
	// FS is every operation with which a Store changes the disk.
	FS = disk.FS
	// A LockedError says that another process holds the data dir.
	LockedError = disk.LockedError
)

// Options are the choices of a writer.
type Options struct {
	Sync bool             // flush each write before acknowledging it
	Now  func() time.Time // nil: time.Now
	FS   FS               // nil: the OS
	// Progress, if set, is told how far Open is with the bytes it has to index.
	Progress func(done, total int)
}

// A Store is an open data dir. It is safe for concurrent use.
type Store struct {
	dir      string
	disk     *disk.Disk
	now      func() time.Time
	lock     io.Closer // nil in a reader
	warnings []string

	log      *daylog.Log[*logCatalog]
	tree     *daylog.Log[*treeCatalog]
	agents   agentLogs
	rewrites rewrites

	files sync.Mutex // held to replace a small file
	lines sync.Mutex // held to add to the history or a display file

	refreshing sync.Mutex // guards generation
	generation string
}

// Open opens a data dir for writing, and creates it if need be. If another
// process holds it, the error is a *LockedError.
func Open(dir string, o Options) (*Store, error) {
	d := disk.New(o.FS, o.Sync)
	if err := d.MkdirAll(dir); err != nil {
		return nil, fmt.Errorf("cannot create the data dir: %w", err)
	}
	lock, err := disk.Lock(dir)
	if err != nil {
		return nil, err
	}
	s := newStore(dir, d, o.Now)
	s.lock = lock
	if err := s.catchUp(o.Progress, s.warn); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.log.Checkpoint()
	s.tree.Checkpoint()
	if err := s.setViewAside(); err != nil {
		s.warnings = append(s.warnings, err.Error())
	}
	s.rewrites.load(s)
	return s, nil
}

// OpenReader opens a data dir without its lock, as it is now. A missing one is
// an empty chat. progress is as in Options.
func OpenReader(dir string, progress func(done, total int)) (*Store, error) {
	s := newStore(dir, disk.Reader(), nil)
	if err := s.catchUp(progress, nil); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.rewrites.load(s)
	return s, nil
}

func newStore(dir string, d *disk.Disk, now func() time.Time) *Store {
	if now == nil {
		now = time.Now
	}
	s := &Store{dir: dir, disk: d, now: now}
	s.generation = s.readGeneration()
	s.log = daylog.Open(d, s.Path(layout.Log), func() *logCatalog { return new(logCatalog) })
	s.tree = daylog.Open(d, s.Path(layout.Tree), func() *treeCatalog { return &treeCatalog{count: s.Count} })
	return s
}

// Refresh brings a reader up to date. A writer always is.
func (s *Store) Refresh() error {
	if s.disk.Writable() {
		return nil
	}
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if generation := s.readGeneration(); generation != s.generation {
		s.generation = generation
		s.log.Reload()
		s.tree.Reload()
		s.agents.clear()
	}
	return s.catchUp(nil, nil)
}

func (s *Store) catchUp(progress func(done, total int), damaged func(daylog.Damage)) error {
	// The tree is listed first, so that none of its nodes is newer than the log.
	nodes, err := s.tree.List()
	if err != nil {
		return fmt.Errorf("cannot read the tree: %w", err)
	}
	messages, err := s.log.List()
	if err != nil {
		return fmt.Errorf("cannot read the log: %w", err)
	}
	s.log.Mend(messages)
	s.tree.Mend(nodes)
	w := daylog.Watcher{Damaged: damaged}
	if progress != nil {
		w.Scanned = counting(progress, s.log.Behind(messages)+s.tree.Behind(nodes))
	}
	if err := s.log.CatchUp(messages, w); err != nil {
		return fmt.Errorf("cannot read the log: %w", err)
	}
	index := s.tree.CatchUp
	if s.treeReach() > s.Count() {
		index = s.tree.Rebuild // the log has lost its end, whose ids will be used again
	}
	if err := index(nodes, w); err != nil {
		return fmt.Errorf("cannot read the tree: %w", err)
	}
	return nil
}

// counting turns steps into a running total.
func counting(progress func(done, total int), total int64) func(step int64) {
	var done int64
	return func(step int64) {
		done += step
		progress(int(min(done, total)), int(total))
	}
}

func (s *Store) warn(d daylog.Damage) {
	switch {
	case len(s.warnings) < maxWarnings:
		s.warnings = append(s.warnings, s.describe(d))
	case len(s.warnings) == maxWarnings:
		s.warnings = append(s.warnings, "More lines were skipped: mugen check lists them.")
	}
}

func (s *Store) describe(d daylog.Damage) string {
	name := strings.TrimPrefix(d.Path, filepath.Clean(s.dir)+string(filepath.Separator))
	return fmt.Sprintf("%s: skipped the line at byte %d: %v", name, d.Offset, d.Err)
}

// Close saves the indexes and gives up the lock.
func (s *Store) Close() error {
	err := errors.Join(s.log.Close(), s.tree.Close())
	for _, path := range s.disk.Unsettled() {
		err = errors.Join(err, s.disk.Mend(path))
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// Dir returns the data dir.
func (s *Store) Dir() string { return s.dir }

// Warnings describes the damage that Open met.
func (s *Store) Warnings() []string { return s.warnings }

// Generation changes when forget has rewritten the log.
func (s *Store) Generation() string {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	return s.generation
}

func (s *Store) readGeneration() string {
	data, _ := os.ReadFile(s.Path(layout.Generation)) // missing until something is forgotten
	return string(data)
}

// Path returns where one of package layout's names is.
func (s *Store) Path(name string) string { return filepath.Join(s.dir, name) }

func (s *Store) today() daylog.Day { return daylog.DayOf(s.now()) }

// clean returns text as it may be stored.
func clean(text string) string { return secret.Redact(strings.ToValidUTF8(text, "\uFFFD")) }
