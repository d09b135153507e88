package daylog

import (
	"cmp"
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
	err := l.catchUp(ls, w)
	if err == nil && l.disk.Writable() {
		l.seen = l.look() // which spares the first Verify a second listing
	}
	return err
}

// Rebuild indexes the files as listed, trusting nothing from before.
func (l *Log[C]) Rebuild(ls Listing, w Watcher) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rebuild(ls, w)
}

// Load starts over from the last checkpoint on disk.
func (l *Log[C]) Load() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.load()
}

// Behind returns how many bytes CatchUp would scan.
func (l *Log[C]) Behind(ls Listing) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if continues, _ := l.continues(ls); !continues { // CatchUp reports the error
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
	ls, err := l.listWhole()
	if err == nil {
		err = l.catchUp(ls, Watcher{})
	}
	l.behind = err != nil
	return err
}

// continues reports whether ls is what is indexed, with at most additions at its end.
func (l *Log[C]) continues(ls Listing) (bool, error) {
	if !ls.extends(l.state.Files) {
		return false, nil
	}
	err := l.newestHolds()
	if disk.IsLoss(err) {
		return false, nil
	}
	return err == nil, err
}

func (l *Log[C]) catchUp(ls Listing, w Watcher) error {
	if l.closed {
		return os.ErrClosed
	}
	continues, err := l.continues(ls)
	if err != nil {
		return err
	}
	if !continues {
		return l.rebuild(ls, w)
	}
	return l.scan(ls[max(len(l.state.Files)-1, 0):], w)
}

func (l *Log[C]) rebuild(ls Listing, w Watcher) error {
	old, err := l.replaceIndex(ls, w)
	old.close()
	return err
}

// replaceIndex indexes ls from the start and returns the index that it replaced.
// On an error that one stays, since half an index would pass for half a log.
func (l *Log[C]) replaceIndex(ls Listing, w Watcher) (old index, err error) {
	if l.closed {
		return index{}, os.ErrClosed
	}
	old, state, unsaved, fingerprintDue := l.index, l.state, l.unsaved, l.fingerprintDue
	l.index = index{}
	l.reset()
	if err := l.scan(ls, w); err != nil {
		l.index.close()
		l.index, l.state, l.unsaved, l.fingerprintDue = old, state, unsaved, fingerprintDue
		return index{}, err
	}
	return old, nil
}

// scan indexes the rest of ls, which starts at the newest file known or a later one.
func (l *Log[C]) scan(ls Listing, w Watcher) error {
	for i, f := range ls {
		if err := l.scanFile(f, ls[i+1:], w); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log[C]) scanFile(f dayFile, later Listing, w Watcher) error {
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
	known, done := &s.Files[len(s.Files)-1], s.Done
	err := l.scanLines(f, later, w)
	if err != nil {
		f.Size = s.Done
	}
	l.unsaved += max(f.Size-known.Size, 1)
	known.Size = f.Size
	if s.Done == done && done > 0 {
		return err
	}
	fingerprint, fingerprintErr := disk.Fingerprint(l.path(f.Day), s.Done)
	s.Fingerprint, l.fingerprintDue = fingerprint, fingerprintErr != nil
	return cmp.Or(err, fingerprintErr)
}

func (l *Log[C]) scanLines(f dayFile, later Listing, w Watcher) error {
	reported := l.state.Done
	report := func(upTo int64) {
		if w.Scanned != nil {
			w.Scanned(upTo - reported)
		}
		reported = upTo
	}
	var lineEnd int64
	following := func() ([]byte, error) { return l.lineAfter(lineEnd, f, later) }
	for line, err := range disk.Lines(l.path(f.Day), l.state.Done, f.Size) {
		if err != nil {
			return err
		}
		lineEnd = line.End()
		indexed, err := l.scanLine(f.Day, line, following, w)
		if err != nil {
			return err
		}
		// A whole record needs no line end to count. Anything else without
		// one may still be growing.
		if indexed || line.Ended() {
			l.state.Done = line.End()
		}
		if line.End()-reported >= reportBytes {
			report(line.End())
		}
	}
	report(f.Size)
	return nil
}

func (l *Log[C]) scanLine(day Day, line disk.Line, following Peek, w Watcher) (indexed bool, err error) {
	if line.Blank() {
		return false, nil
	}
	text, offset := line.Text()
	entry, err := l.state.Catalog.Admit(text, following)
	if err != nil {
		return false, err
	}
	if entry.Flaw != nil && w.Damaged != nil {
		w.Damaged(Damage{l.path(day), offset, text, entry})
	}
	if entry.Skip {
		return false, nil
	}
	return true, l.place(entry, Slot{uint32(offset), day, uint32(len(text)), uint32(entry.Size)})
}

// lineAfter returns the first line from an offset of f on, or else of the later files.
func (l *Log[C]) lineAfter(offset int64, f dayFile, later Listing) ([]byte, error) {
	line, err := disk.FirstLine(l.path(f.Day), offset, f.Size)
	if line != nil || err != nil || len(later) == 0 {
		return line, err
	}
	return l.lineAfter(0, later[0], later[1:])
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
// One that points at a damaged line is not wrong. From then on the log uses what it found.
func (l *Log[C]) Audit(w Watcher) (wrong []int, err error) {
	type place struct {
		path   string
		offset int64
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	ls, slots := l.state.Files, l.state.Catalog.Slots()
	damaged := map[place]bool{}
	old, err := l.replaceIndex(ls, Watcher{Scanned: w.Scanned, Damaged: func(d Damage) {
		damaged[place{d.Path, d.Offset}] = true
		w.Damaged(d)
	}})
	if err != nil {
		return nil, err
	}
	defer old.close()
	found, newest := l.state.Catalog.Slots(), ls.newest()
	for first, end := 0, max(slots, found); first < end; first += blockSlots {
		n := min(blockSlots, end-first)
		had, err1 := old.getMany(first, 1, n)
		right, err2 := l.index.getMany(first, 1, n)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		for i, s := range had {
			differs := s != right[i] && !l.addedSince(newest, s)
			if first+i >= min(slots, found) { // one of the two ends here
				differs = !s.Empty() || !right[i].Empty()
			}
			if differs && !damaged[place{l.path(s.Day), int64(s.Offset)}] {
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
