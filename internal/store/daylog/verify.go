package daylog

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"mugen/internal/store/disk"
)

// A sighting is how the files looked when they were last found whole.
type sighting struct {
	dir, newest fs.FileInfo // nil if there was none
	turn        int         // picks the older file to look at next
}

// Verify returns a *disk.LossError if the files no longer hold all that was
// indexed. It costs three stats unless one of them shows a change.
func (l *Log[C]) Verify() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.verify()
}

func (l *Log[C]) verify() error {
	if l.closed {
		return os.ErrClosed
	}
	if l.looksUnchanged() {
		return nil
	}
	l.seen = sighting{}
	seen := l.look() // before the listing, so that a change in between shows next time
	ls, err := l.listWhole()
	if err != nil {
		return err
	}
	l.closeFiles() // any of them may have been replaced by a copy
	l.seen = seen
	l.behind = l.behind || !slices.Equal(ls, l.state.Files)
	return nil
}

func (l *Log[C]) look() sighting {
	dir, _ := os.Stat(l.dir)
	newest, _ := os.Stat(l.path(l.state.Files.newest().Day))
	return sighting{dir: dir, newest: newest}
}

// looksUnchanged looks at the directory, whose time moves when a file comes or
// goes, at the newest file, and at one older file, each in its turn.
func (l *Log[C]) looksUnchanged() bool {
	files := l.state.Files
	dir, err := os.Stat(l.dir)
	if len(files) == 0 {
		return errors.Is(err, fs.ErrNotExist)
	}
	if err != nil || !os.SameFile(dir, l.seen.dir) || !dir.ModTime().Equal(l.seen.dir.ModTime()) {
		return false
	}
	newest, unchanged := l.stat(files.newest())
	if !unchanged || !os.SameFile(newest, l.seen.newest) {
		return false
	}
	if older := files[:len(files)-1]; len(older) > 0 {
		l.seen.turn++
		_, unchanged = l.stat(older[l.seen.turn%len(older)])
	}
	return unchanged
}

func (l *Log[C]) stat(f dayFile) (info fs.FileInfo, sameSize bool) {
	info, err := os.Stat(l.path(f.Day))
	return info, err == nil && info.Size() == f.Size
}

// listWhole is List, but a writer gets an error in place of a listing that
// lacks anything that was indexed.
func (l *Log[C]) listWhole() (Listing, error) {
	ls, err := l.List()
	files := l.state.Files
	if err != nil || !l.disk.Writable() || len(files) == 0 {
		return ls, err
	}
	for _, known := range files[:len(files)-1] {
		i, found := slices.BinarySearchFunc(ls, known.Day, func(f dayFile, day Day) int { return cmp.Compare(f.Day, day) })
		switch {
		case !found && known.Size > 0:
			return nil, disk.Missing(l.path(known.Day))
		case found && ls[i].Size < known.Size:
			return nil, disk.Cut(l.path(known.Day), ls[i].Size, known.Size)
		}
	}
	return ls, l.newestHolds()
}

// newestHolds checks the end of what is indexed.
func (l *Log[C]) newestHolds() error {
	s := &l.state
	path := l.path(s.Files.newest().Day)
	if l.fingerprintDue {
		fingerprint, err := disk.Fingerprint(path, s.Done)
		if err != nil {
			return cmp.Or(disk.Holds(path, s.Done, fingerprint), err)
		}
		s.Fingerprint, l.fingerprintDue = fingerprint, false
		return nil
	}
	return disk.Holds(path, s.Done, s.Fingerprint)
}

// Oldest returns the path of the first file that was indexed, or "".
func (l *Log[C]) Oldest() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.state.Files) == 0 {
		return ""
	}
	return l.path(l.state.Files[0].Day)
}
