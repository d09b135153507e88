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
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"

	"mugen/internal/store/disk"
)

// rolloverBytes leaves any one append ample room within 32-bit offsets.
const rolloverBytes = 1 << 30

// ErrSkip is a Catalog's answer for a line that is neither a record nor damage.
var ErrSkip = errors.New("not to be indexed")

// A Catalog gives lines their slots and keeps what it learns from them. It is
// a pointer to a struct, whose exported fields are saved with the index.
type Catalog interface {
	// Admit is given each line, in order. An error other than ErrSkip is damage.
	Admit(line []byte) (Entry, error)
	// Slots returns the length of the index.
	Slots() int
}

// An Entry is a line's claim to a slot, which it takes from any earlier line.
type Entry struct {
	Slot, Size int
	Weak       bool // only if the slot is empty
}

// Damage is a line that a scan skipped.
type Damage struct {
	Path   string
	Offset int64
	Err    error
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

	appending sync.Mutex // held while an append writes and syncs, which reads do not wait for

	mu      sync.Mutex
	state   progress[C]
	index   index
	unsaved int64 // bytes scanned since the last checkpoint
	files   map[Day]*os.File
	closed  bool
}

// Open returns the log in dir as of its last checkpoint. CatchUp does the rest.
func Open[C Catalog](d *disk.Disk, dir string, newCatalog func() C) *Log[C] {
	l := &Log[C]{dir: dir, disk: d, newCatalog: newCatalog, files: map[Day]*os.File{}}
	l.load()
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
// write fails, nothing is added.
func (l *Log[C]) Append(today Day, write func(*disk.Tail) error) error {
	l.appending.Lock()
	defer l.appending.Unlock()
	day, err := l.prepare(today)
	if err != nil {
		return err
	}
	var end int64
	err = l.disk.Append(l.path(day), func(t *disk.Tail) error {
		err := write(t)
		if end = t.End(); end > math.MaxUint32 {
			return fmt.Errorf("%s would be over 4 GB: add less at a time", l.path(day))
		}
		return err
	})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// The lines are logged even if they cannot be read back just now. The next
	// append sees that the file has grown, and scans them first.
	if l.scan(dayFile{day, end}, Watcher{}) == nil && l.unsaved >= checkpointBytes {
		l.checkpoint()
	}
	return nil
}

// prepare returns the day to append to, once the index holds all that is there.
func (l *Log[C]) prepare(today Day) (Day, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return 0, os.ErrClosed
	}
	if err := l.settle(); err != nil {
		return 0, err
	}
	newest := l.state.Files.newest()
	day := max(today, newest.Day)
	size, err := l.disk.Size(l.path(day))
	if err != nil {
		return 0, err
	}
	if day > newest.Day || size != newest.Size {
		if err := l.refresh(); err != nil {
			return 0, err
		}
		l.checkpoint() // which syncs the file that is being left
		newest = l.state.Files.newest()
	}
	if newest.Size >= rolloverBytes {
		newest.Day++
	}
	return max(today, newest.Day), nil
}

// settle takes back what a failed append left, before another day's file can
// bury it.
func (l *Log[C]) settle() error {
	for _, path := range l.disk.Unsettled() {
		if filepath.Dir(path) == l.dir {
			if err := l.disk.Mend(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close saves the index, if it can, and releases the files.
func (l *Log[C]) Close() error {
	l.appending.Lock()
	defer l.appending.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	err := l.settle()
	l.checkpoint()
	l.reset()
	l.closed = true
	return err
}
