// Package daylog is an append-only log of lines in one file a day, with an
// index of 16-byte slots. The chat's messages are one and its tree another.
//
// The day files are the truth, and scanning them is the only way into the
// index: an append writes its lines and then scans them, as a reader or a
// later start would. Slots gather in memory. Now and then a checkpoint syncs
// the lines, then the slots, and last a progress file that says how far they
// reach, so the index on disk never knows more than a power cut would leave.
package daylog

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"

	"mugen/internal/store/disk"
)

// rolloverBytes leaves any one append ample room within 32-bit offsets.
const rolloverBytes = 1 << 30

// A Catalog gives lines their slots and keeps what it learns from them. It is
// a pointer to a struct, whose exported fields are saved with the index.
type Catalog interface {
	// Admit is given each line that is not blank, in order. An error ends the scan.
	Admit(line []byte, following Peek) (Entry, error)
	// Slots returns the length of the index.
	Slots() int
}

// A Peek returns the line after the one at hand, or nil if that is the last.
type Peek func() ([]byte, error)

// An Entry is what a Catalog makes of a line. A line takes its slot from any earlier one.
type Entry struct {
	Slot, Size int
	Weak       bool  // it takes the slot only if that is empty
	Skip       bool  // it takes none
	Flaw       error // what is wrong with it, if anything
}

// Damage is a line with something wrong.
type Damage struct {
	Path   string
	Offset int64
	Line   []byte // valid only during the call that is given it
	Entry
}

// A Watcher follows a scan. Its functions may be nil.
type Watcher struct {
	Scanned func(bytes int64) // so many more have been read
	Damaged func(Damage)
}

// A Log is safe for concurrent use.
type Log[C Catalog] struct {
	dir        string
	disk       *disk.Disk
	newCatalog func() C

	appending sync.Mutex // locked while an append writes and syncs, which reads do not wait for

	mu      sync.Mutex
	state   progress[C]
	index   index
	unsaved int64 // bytes scanned since the last checkpoint
	files   map[Day]*os.File
	closed  bool

	seen           sighting
	behind         bool // the files are known to hold more than is indexed
	fingerprintDue bool // it could not be read after the last scan
}

// New returns the log in dir with nothing indexed. Load and CatchUp do that.
func New[C Catalog](d *disk.Disk, dir string, newCatalog func() C) *Log[C] {
	l := &Log[C]{dir: dir, disk: d, newCatalog: newCatalog, files: map[Day]*os.File{}}
	l.reset()
	return l
}

// Inspect calls look with the catalog, which it must not keep.
func (l *Log[C]) Inspect(look func(C)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	look(l.state.Catalog)
}

// Append lets write add lines to today's file, or to the newest if that is
// later, and indexes them. The catalog does not advance while write runs. If
// write fails, nothing is added. The caller has just called Verify.
func (l *Log[C]) Append(today Day, write func(*disk.Tail) error) error {
	l.appending.Lock()
	defer l.appending.Unlock()
	day, indexed, err := l.prepare(today)
	if err != nil {
		return err
	}
	var end int64
	err = l.disk.Append(l.path(day), func(t *disk.Tail) error {
		if t.End() < indexed {
			return disk.Cut(l.path(day), t.End(), indexed)
		}
		err := write(t)
		end = t.End()
		if end > math.MaxUint32 {
			return fmt.Errorf("%s would be over 4 GB: add less at a time", l.path(day))
		}
		return err
	})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// The lines are logged even if they cannot be read back just now.
	if l.scan(Listing{{day, end}}, Watcher{}) != nil {
		l.behind = true
	} else if l.unsaved >= checkpointBytes {
		l.checkpoint()
	}
	return nil
}

// prepare brings the index up to date. It returns the day to append to, and how
// many bytes of that day's file are indexed.
func (l *Log[C]) prepare(today Day) (day Day, indexed int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return 0, 0, os.ErrClosed
	}
	if err := l.undoFailed(); err != nil {
		return 0, 0, err
	}
	newest := l.state.Files.newest()
	size, err := l.disk.Size(l.path(max(today, newest.Day)))
	if err != nil {
		return 0, 0, err
	}
	if l.behind || today > newest.Day || size != newest.Size {
		if err := l.refresh(); err != nil {
			return 0, 0, err
		}
		l.checkpoint() // which syncs the file that is being left
		newest = l.state.Files.newest()
	}
	if today > newest.Day || newest.Size >= rolloverBytes {
		return max(today, newest.Day+1), 0, nil
	}
	return newest.Day, l.state.Done, nil
}

// undoFailed takes back what a failed append left, before another day's file
// can bury it.
func (l *Log[C]) undoFailed() error {
	for _, path := range l.disk.Unfinished() {
		if filepath.Dir(path) == l.dir {
			if err := l.disk.Mend(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// Save leaves the files as the next start would best find them.
func (l *Log[C]) Save() error {
	l.appending.Lock()
	defer l.appending.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.undoFailed()
	l.checkpoint()
	return err
}

// Close releases the files, and writes nothing.
func (l *Log[C]) Close() {
	l.appending.Lock()
	defer l.appending.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reset()
	l.closed = true
}
