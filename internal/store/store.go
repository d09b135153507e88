// Package store keeps a chat on disk, in UniiChat's format: the log of messages,
// the tree of summaries, the agents' logs and the small files around them.
// docs/files.md describes the files.
//
// One process, the holder of the lock, writes; any number read beside it. What
// a write has acknowledged survives a crash or a power cut, and a write that
// fails leaves nothing. Indexes are derived, checked when used, and rebuilt when
// missing or wrong, so neither opening nor reading passes over the whole log.
//
// An id is never given twice. While a log lacks something that it had, every
// write fails; after a restart the ids of what is lost stay taken.
//
// Package layout names the files, disk changes them, record spells their lines,
// and daylog indexes them. Package forget is the one thing that alters what
// was logged.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"mugen/internal/chat"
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
	lock     *disk.Lock // nil in a reader
	warnings []string

	log      *daylog.Log[*logCatalog]
	tree     *daylog.Log[*treeCatalog]
	agents   agentLogs
	counts   counts
	stamps   stamps
	rewrites rewrites

	files     sync.Mutex        // taken to replace a small file, and guards lastSaved
	lastSaved map[string][]byte // by name, of the files that hold the chat's state
	lines     sync.Mutex        // taken to add to the history or a display file

	refreshing sync.Mutex // guards generation
	generation string

	closing sync.Once
}

// Open opens a data dir for writing, and creates it if need be. If another
// process holds it, the error is a *LockedError.
func Open(dir string, o Options) (*Store, error) {
	d := disk.New(o.FS, o.Sync)
	if err := d.MakeRoot(dir); err != nil {
		return nil, fmt.Errorf("cannot create the data dir: %w", err)
	}
	lock, err := disk.TakeLock(dir)
	if err != nil {
		return nil, err
	}
	s := newStore(dir, d, o.Now)
	s.lock = lock
	if err := s.load(o.Progress, s.warnOfDamage); err != nil {
		return nil, errors.Join(err, s.release())
	}
	if err := s.setDamagedViewAside(); err != nil {
		return nil, errors.Join(err, s.release())
	}
	if lost := s.lostAtEnd(); lost > 0 {
		s.warnOfMissing(fmt.Sprintf("its last part: %s, from id %d", chat.Counted(lost, "message"), s.Count()-lost))
		s.saveCounts() // before the checkpoint, which may replace the only proof
	}
	s.log.Checkpoint()
	s.tree.Checkpoint()
	return s, nil
}

// OpenReader opens a data dir without its lock, as it is now. A missing one is
// an empty chat. progress is as in Options.
func OpenReader(dir string, progress func(done, total int)) (*Store, error) {
	s := newStore(dir, disk.Reader(), nil)
	if err := s.load(progress, nil); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

func newStore(dir string, d *disk.Disk, now func() time.Time) *Store {
	if now == nil {
		now = time.Now
	}
	s := &Store{dir: dir, disk: d, now: now, lastSaved: map[string][]byte{}}
	s.agents.indexes, s.agents.written = map[string]*agentIndex{}, map[string]fileEnd{}
	s.log = daylog.New(d, s.Path(layout.Log), func() *logCatalog { return &logCatalog{counts: &s.counts} })
	s.tree = daylog.New(d, s.Path(layout.Tree), func() *treeCatalog { return &treeCatalog{store: s} })
	return s
}

func (s *Store) load(progress func(done, total int), damaged func(daylog.Damage)) (err error) {
	s.generation, err = s.readGeneration()
	if err != nil {
		return err
	}
	if err := s.counts.load(s.Path(layout.Counts)); err != nil {
		return err
	}
	s.log.Load()
	s.tree.Load()
	s.counts.raise("", s.indexedCount()) // the log had so many when its index was saved
	hadAll, hadReach := s.indexedCount() > 0 && !s.hasGaps(), s.treeReach()
	if err := s.catchUp(progress, damaged); err != nil {
		return err
	}
	if hadAll && s.hasGaps() {
		s.warnOfMissing("some messages that it had")
	}
	if s.treeReach() < hadReach {
		s.warnings = append(s.warnings, "The tree is missing lines that it had, so the model will write them again. "+
			"To spare that cost, quit and put tree/ back if a backup has it.")
	}
	return s.rewrites.load(s)
}

// Refresh brings a reader up to date. A writer always is.
func (s *Store) Refresh() error {
	if s.disk.Writable() {
		return nil
	}
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	generation, err := s.readGeneration()
	if err != nil {
		return err
	}
	if generation != s.generation {
		s.generation = generation
		s.log.Load()
		s.tree.Load()
		s.agents.dropIndexes()
	}
	indexed := s.indexedCount()
	if err := s.catchUp(nil, nil); err != nil || s.indexedCount() >= indexed {
		return err
	}
	// This may be another chat by now, so only what its own files say counts.
	if err := s.counts.load(s.Path(layout.Counts)); err != nil {
		return err
	}
	s.countTreeReach()
	return nil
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

	// The tree's index holds only for the messages that it was checked against.
	indexTree, treeBytes := s.tree.CatchUp, s.tree.Behind(nodes)
	logBytes := s.log.Behind(messages)
	if logBytes == messages.Bytes() || logBytes > 0 && s.lostAtEnd() > 0 {
		s.stamps.clear()
		indexTree, treeBytes = s.tree.Rebuild, nodes.Bytes()
	}
	w := daylog.Watcher{Damaged: damaged}
	if progress != nil {
		w.Scanned = counting(progress, logBytes+treeBytes)
	}
	if err := s.log.CatchUp(messages, w); err != nil {
		return fmt.Errorf("cannot read the log: %w", err)
	}
	err = indexTree(nodes, w)
	if err == nil && s.countTreeReach() {
		err = s.tree.Rebuild(nodes, daylog.Watcher{}) // for the nodes that were not believed
	}
	if err != nil {
		return fmt.Errorf("cannot read the tree: %w", err)
	}
	return nil
}

// countTreeReach takes the ids that only the tree still knows of, and reports
// whether there were any.
func (s *Store) countTreeReach() bool {
	reach := s.treeReach()
	if reach <= s.Count() {
		return false
	}
	s.counts.raise("", reach)
	return true
}

// treeReach returns the first id that no line of the tree covers.
func (s *Store) treeReach() (reach int) {
	s.tree.Inspect(func(c *treeCatalog) { reach = c.Reach })
	return reach
}

// counting turns steps into a running total.
func counting(progress func(done, total int), total int64) func(step int64) {
	var done int64
	return func(step int64) {
		done += step
		progress(int(min(done, total)), int(total))
	}
}

func (s *Store) warnOfDamage(d daylog.Damage) {
	switch {
	case len(s.warnings) < maxWarnings:
		s.warnings = append(s.warnings, s.describe(d))
	case len(s.warnings) == maxWarnings:
		s.warnings = append(s.warnings, "More lines are damaged: mugen check lists them.")
	}
}

func (s *Store) warnOfMissing(what string) {
	s.warnings = append(s.warnings, "The log is missing "+what+
		". No id is used again. Put the lines back if a backup has them.")
}

func (s *Store) describe(d daylog.Damage) string {
	if d.Skip {
		return fmt.Sprintf("%s: skipped the line at byte %d: %v", s.nameOf(d.Path), d.Offset, d.Flaw)
	}
	return fmt.Sprintf("%s: at byte %d, %v", s.nameOf(d.Path), d.Offset, d.Flaw)
}

// nameOf undoes Path.
func (s *Store) nameOf(path string) string {
	name, _ := filepath.Rel(s.dir, path) // path was joined to it
	return name
}

// Close saves the indexes and gives up the lock.
func (s *Store) Close() (err error) {
	s.closing.Do(func() { err = errors.Join(s.save(), s.release()) })
	return err
}

func (s *Store) save() error {
	if !s.disk.Writable() {
		return nil
	}
	if s.mayWrite() != nil {
		if s.holdsThisChat() {
			s.saveCounts()
		}
		return nil // all that was acknowledged was written
	}
	err := errors.Join(s.log.Save(), s.tree.Save(), s.saveDeletedState())
	for _, path := range s.disk.Unfinished() {
		err = errors.Join(err, s.disk.Mend(path))
	}
	s.saveCounts()
	return err
}

func (s *Store) release() error {
	s.log.Close()
	s.tree.Close()
	if s.lock == nil {
		return nil
	}
	return s.lock.Close()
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

func (s *Store) readGeneration() (string, error) {
	data, err := os.ReadFile(s.Path(layout.Generation))
	if errors.Is(err, fs.ErrNotExist) { // until something is forgotten
		return "", nil
	}
	return string(data), err
}

// Path returns where one of package layout's names is.
func (s *Store) Path(name string) string { return filepath.Join(s.dir, name) }

func (s *Store) today() daylog.Day { return daylog.DayOf(s.now()) }

// clean returns text as it may be stored.
func clean(text string) string { return secret.Redact(strings.ToValidUTF8(text, "\uFFFD")) }
