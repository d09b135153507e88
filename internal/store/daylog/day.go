package daylog

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	daySeconds = 24 * 60 * 60
	nameLayout = "2006-01-02.jsonl"
)

// A Day names a file: the days from 1970-01-01 to its date.
type Day uint32

// DayOf returns the date of t in its own zone, and never the empty day 0.
func DayOf(t time.Time) Day {
	_, offset := t.Zone()
	return Day(max((t.Unix()+int64(offset))/daySeconds, 1))
}

// Name returns the name of the day's file.
func (d Day) Name() string {
	return time.Unix(int64(d)*daySeconds, 0).UTC().Format(time.DateOnly) + ".jsonl"
}

// ParseName returns the day whose file has this name.
func ParseName(name string) (Day, bool) {
	t, err := time.Parse(nameLayout, name)
	return DayOf(t), err == nil && t.Unix() > 0
}

type dayFile struct {
	Day  Day   `json:"day"`
	Size int64 `json:"size"`
}

// A Listing is the day files of a log and their sizes at one moment, oldest first.
type Listing []dayFile

func (ls Listing) newest() dayFile {
	if len(ls) == 0 {
		return dayFile{}
	}
	return ls[len(ls)-1]
}

// Bytes returns the size of all the files.
func (ls Listing) Bytes() (total int64) {
	for _, f := range ls {
		total += f.Size
	}
	return total
}

// extends reports whether ls is old with nothing but additions at its end.
func (ls Listing) extends(old Listing) bool {
	if len(old) == 0 {
		return true
	}
	last := len(old) - 1
	return len(ls) > last && slices.Equal(ls[:last], old[:last]) &&
		ls[last].Day == old[last].Day && ls[last].Size >= old[last].Size
}

// List looks at every day file, since another program may have added to any.
func (l *Log[C]) List() (Listing, error) {
	entries, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	ls := make(Listing, 0, len(entries))
	for _, e := range entries {
		if day, ok := ParseName(e.Name()); ok {
			size, err := l.disk.Size(l.dir + string(filepath.Separator) + e.Name())
			if err != nil {
				return nil, err
			}
			ls = append(ls, dayFile{day, size})
		}
	}
	slices.SortFunc(ls, func(a, b dayFile) int { return cmp.Compare(a.Day, b.Day) })
	return ls, nil
}

func (l *Log[C]) path(day Day) string { return filepath.Join(l.dir, day.Name()) }
