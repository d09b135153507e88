package disk

import (
	"errors"
	"io/fs"
	"os"
	"unicode/utf8"
)

// A Tail is the end of a file, during an Append.
type Tail struct {
	disk *Disk
	file File
	path string
	end  int64
}

// Write adds whole lines to the file, in one write.
func (t *Tail) Write(lines []byte) error {
	n, err := t.file.WriteAt(lines, t.end)
	t.end += int64(n)
	return err
}

// Sync makes durable what has been written.
func (t *Tail) Sync() error { return t.disk.flush(t.file, t.path) }

// End returns the size of the file.
func (t *Tail) End() int64 { return t.end }

// Append lets write add lines to a file, starting on a fresh line. If it
// fails, its bytes are taken back: at once, or else before the next Append.
// Until it has succeeded, Size does not count them.
func (d *Disk) Append(path string, write func(*Tail) error) error {
	return d.with(path, func(f File) error {
		t := &Tail{disk: d, file: f, path: path}
		if err := t.undo(); err != nil {
			return err
		}
		if err := t.mend(); err != nil {
			return err
		}
		d.mu.Lock()
		d.unfinished[path] = t.end
		d.mu.Unlock()
		if err := write(t); err != nil {
			_ = t.undo() // tried again by the next Append
			return err
		}
		d.finish(path)
		return nil
	})
}

// AppendLines appends lines to a file in one write, and syncs it if durable.
func (d *Disk) AppendLines(path string, lines []byte, durable bool) error {
	return d.Append(path, func(t *Tail) error {
		if err := t.Write(lines); err != nil || !durable {
			return err
		}
		return t.Sync()
	})
}

// Mend ends a torn last line, and takes back a failed append.
func (d *Disk) Mend(path string) error { return d.Append(path, func(*Tail) error { return nil }) }

// Unfinished returns the files with an append that is under way or that failed
// and could not be taken back.
func (d *Disk) Unfinished() (paths []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for path := range d.unfinished {
		paths = append(paths, path)
	}
	return paths
}

// Size returns the size of a file, less any unfinished Append. A file that
// does not exist is empty.
func (d *Disk) Size(path string) (int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size, ok := d.unfinished[path]; ok {
		return size, nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (d *Disk) finish(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.unfinished, path)
}

// undo cuts off the bytes of a failed append, which nobody was told are there.
func (t *Tail) undo() error {
	t.disk.mu.Lock()
	size, failed := t.disk.unfinished[t.path]
	t.disk.mu.Unlock()
	if !failed {
		return nil
	}
	if err := t.file.Truncate(size); err != nil {
		return err
	}
	if err := t.disk.syncFile(t.file); err != nil {
		return err
	}
	t.disk.finish(t.path)
	return nil
}

// mend finds the end of the file and ends its last line. Half a character is
// dropped first, since it would shift the offsets that other programs compute.
func (t *Tail) mend() (err error) {
	t.end, err = t.disk.Size(t.path)
	if err != nil {
		return err
	}
	if t.end == 0 {
		t.disk.setNamed(t.path, false)
		return nil
	}
	last, err := ReadAt(t.path, max(t.end-utf8.UTFMax, 0), t.end)
	if err != nil || last[len(last)-1] == '\n' {
		return err
	}
	for i := range last {
		if !utf8.FullRune(last[i:]) {
			t.end -= int64(len(last) - i)
			if err := t.file.Truncate(t.end); err != nil {
				return err
			}
			break
		}
	}
	return t.Write([]byte{'\n'})
}
