package daylog

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

const (
	maxOpenFiles = 16
	// Records this close together are fetched in one read.
	maxGapBytes = 4 << 10
	// Read returns about so much at a time, and at least one record.
	batchBytes = 256 << 10
)

// Slot returns a slot of the index as it stands, unchecked.
func (l *Log[C]) Slot(slot int) (Slot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.index.get(slot)
}

// Read returns the lines of up to n slots, stride apart, and at least one.
// An empty slot's line is nil. The index may be wrong, so the caller checks that
// each line is the record it wanted, and if it is not calls Heal.
func (l *Log[C]) Read(first, stride, n int) ([][]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, os.ErrClosed
	}
	if l.behind {
		if err := l.refresh(); err != nil {
			return nil, err
		}
	}
	slots, err := l.index.getMany(first, stride, min(n, blockSlots))
	if err != nil {
		return nil, err
	}
	lines := make([][]byte, 0, len(slots))
	for read := 0; len(slots) > 0 && read < batchBytes; {
		if slots[0].Empty() {
			lines, slots = append(lines, nil), slots[1:]
			continue
		}
		run := neighbours(slots)
		start := int64(run[0].Offset)
		data, err := l.readAt(run[0].Day, start, run[len(run)-1].end())
		if err != nil {
			return nil, err
		}
		for _, s := range run {
			size := int64(len(data))
			lines = append(lines, data[min(int64(s.Offset)-start, size):min(s.end()-start, size)])
		}
		slots, read = slots[len(run):], read+len(data)
	}
	return lines, nil
}

// neighbours returns the leading slots that are best fetched in one read.
func neighbours(slots []Slot) []Slot {
	n := 1
	for ; n < len(slots); n++ {
		gap := int64(slots[n].Offset) - slots[n-1].end()
		if slots[n].Day != slots[0].Day || gap < 0 || gap > maxGapBytes || slots[n].end()-int64(slots[0].Offset) > batchBytes {
			break
		}
	}
	return slots[:n]
}

// readAt returns what there is of the bytes [from, to) of a day's file, never nil.
func (l *Log[C]) readAt(day Day, from, to int64) ([]byte, error) {
	f, err := l.open(day)
	if errors.Is(err, fs.ErrNotExist) {
		return []byte{}, nil
	} else if err != nil {
		return nil, err
	}
	if to-from > batchBytes { // a damaged slot may claim gigabytes
		if info, err := f.Stat(); err != nil || info.Size() < to {
			return []byte{}, err
		}
	}
	data := make([]byte, to-from)
	n, err := f.ReadAt(data, from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

func (l *Log[C]) open(day Day) (*os.File, error) {
	if f, ok := l.files[day]; ok {
		return f, nil
	}
	if len(l.files) >= maxOpenFiles {
		l.closeFiles()
	}
	f, err := os.Open(l.path(day))
	if err == nil {
		l.files[day] = f
	}
	return f, err
}

func (l *Log[C]) closeFiles() {
	for _, f := range l.files {
		_ = f.Close()
	}
	clear(l.files)
}

// Heal rebuilds an index that has been caught out. If it is the files that are
// short, a writer keeps its index and gets a *disk.LossError.
func (l *Log[C]) Heal() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	ls, err := l.listWhole()
	if err != nil {
		l.seen = sighting{} // so that Verify finds it too
		return err
	}
	if err := l.rebuild(ls, Watcher{}); err != nil {
		return err
	}
	l.checkpoint()
	return nil
}
