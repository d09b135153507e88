package daylog

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"mugen/internal/store/disk"
)

const (
	reportBytes = 4 << 20
	spillBlocks = 1024 // a writer's long scan keeps no more in memory
)

// CatchUp indexes the files as listed. If anything but the end of the log has
// changed, it starts over.
func (l *Log[C]) CatchUp(ls Listing, w Watcher) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.catchUp(ls, w)
}

// Rebuild indexes the files as listed, trusting nothing from before.
func (l *Log[C]) Rebuild(ls Listing, w Watcher) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reset()
	return l.catchUp(ls, w)
}

// Reload goes back to the last checkpoint on disk.
func (l *Log[C]) Reload() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.load()
}

// Behind returns how many bytes CatchUp would scan.
func (l *Log[C]) Behind(ls Listing) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.continues(ls) {
		return ls.Bytes()
	}
	return ls.Bytes() - l.state.Files.Bytes()
}

// Bytes returns the size of what is indexed.
func (l *Log[C]) Bytes() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.Files.Bytes()
}

// Mend ends the last line of the newest file, if a crash tore it.
func (l *Log[C]) Mend(ls Listing) {
	if len(ls) == 0 || !l.disk.Writable() {
		return
	}
	newest := &ls[len(ls)-1]
	_ = l.disk.Mend(l.path(newest.Day)) // tried again by each append
	if size, err := l.disk.Size(l.path(newest.Day)); err == nil {
		newest.Size = size
	}
}

func (l *Log[C]) refresh() error {
	ls, err := l.List()
	if err != nil {
		return err
	}
	return l.catchUp(ls, Watcher{})
}

func (l *Log[C]) continues(ls Listing) bool {
	if !ls.extends(l.state.Files) {
		return false
	}
	seal, err := l.seal()
	return err == nil && seal == l.state.Seal
}

func (l *Log[C]) catchUp(ls Listing, w Watcher) error {
	if l.closed {
		return os.ErrClosed
	}
	if !l.continues(ls) {
		l.reset()
	}
	for _, f := range ls[max(len(l.state.Files)-1, 0):] {
		if err := l.scan(f, w); err != nil {
			return err
		}
	}
	return nil
}

// scan indexes the rest of f, which is the newest file known or a later one.
func (l *Log[C]) scan(f dayFile, w Watcher) (err error) {
	s := &l.state
	if f == s.Files.newest() {
		return nil
	}
	if f.Size > math.MaxUint32 {
		return fmt.Errorf("%s is over 4 GB, more than the index can address: move its later lines to the next day's file", l.path(f.Day))
	}
	if f.Day != s.Files.newest().Day {
		s.Files, s.Done = append(s.Files, dayFile{Day: f.Day}), 0
	}
	known := &s.Files[len(s.Files)-1]
	if err = l.scanLines(f, w); err != nil {
		f.Size = s.Done
	}
	l.unsaved += max(f.Size-known.Size, 1)
	known.Size = f.Size
	seal, sealErr := l.seal()
	s.Seal = seal
	return errors.Join(err, sealErr)
}

func (l *Log[C]) scanLines(f dayFile, w Watcher) error {
	reported := l.state.Done
	report := func(upTo int64) {
		if w.Scanned != nil {
			w.Scanned(upTo - reported)
		}
		reported = upTo
	}
	for line, err := range disk.Lines(l.path(f.Day), l.state.Done, f.Size) {
		if err != nil {
			return err
		}
		text, offset := line.Text()
		entry, err := l.admit(text)
		switch {
		case err == nil:
			if err := l.place(entry, Slot{uint32(offset), f.Day, uint32(len(text)), uint32(entry.Size)}); err != nil {
				return err
			}
		case !errors.Is(err, ErrSkip) && w.Damaged != nil:
			w.Damaged(Damage{l.path(f.Day), offset, err})
		}
		// A whole record needs no line end to count. Anything else without
		// one may still be growing.
		if err == nil || line.Ended() {
			l.state.Done = line.End()
		}
		if line.End()-reported >= reportBytes {
			report(line.End())
		}
	}
	report(f.Size)
	return nil
}

func (l *Log[C]) admit(line []byte) (Entry, error) {
	if len(bytes.TrimSpace(line)) == 0 {
		return Entry{}, ErrSkip
	}
	return l.state.Catalog.Admit(line)
}

func (l *Log[C]) place(e Entry, s Slot) error {
	if e.Weak {
		if old, err := l.index.get(e.Slot); err != nil || !old.Empty() {
			return err
		}
	}
	blocks := len(l.index.changed)
	if err := l.index.set(e.Slot, s); err != nil {
		return err
	}
	if n := len(l.index.changed); n > blocks && n%spillBlocks == 0 && l.disk.Writable() {
		l.spill()
	}
	return nil
}

// spill moves slots to the index file, committed or not, or leaves them in
// memory if it cannot.
func (l *Log[C]) spill() {
	size, err := l.disk.Size(indexPath(l.dir))
	if err != nil || l.disk.Sync(l.path(l.state.Files.newest().Day)) != nil {
		return
	}
	blocks := slices.Max(slices.Collect(maps.Keys(l.index.changed))) + 1
	_ = l.writeIndex(max(blocks*blockSlots, int(size/slotBytes)))
}

// Audit scans everything again and returns the slots that the index had wrong.
// From then on the log uses what it found.
func (l *Log[C]) Audit(w Watcher) (wrong []int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old, ls, slots := l.index, l.state.Files, l.state.Catalog.Slots()
	defer old.close()
	l.index = index{}
	l.reset()
	if err := l.catchUp(ls, w); err != nil {
		return nil, err
	}
	found, newest := l.state.Catalog.Slots(), ls.newest()
	for first, end := 0, max(slots, found); first < end; first += blockSlots {
		n := min(blockSlots, end-first)
		had, err1 := old.getMany(first, 1, n)
		right, err2 := l.index.getMany(first, 1, n)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		for i, s := range had {
			if first+i >= min(slots, found) || s != right[i] && !l.addedSince(newest, s) {
				wrong = append(wrong, first+i)
			}
		}
	}
	return wrong, nil
}

// addedSince reports whether s points at bytes that a writer has added since
// newest was listed.
func (l *Log[C]) addedSince(newest dayFile, s Slot) bool {
	if s.Day < newest.Day || s.Day == newest.Day && s.end() <= newest.Size {
		return false
	}
	size, err := l.disk.Size(l.path(s.Day))
	return err == nil && s.end() <= size
}
