package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// ErrDamaged tells a small file that does not parse from one that cannot be read.
var ErrDamaged = errors.New("damaged")

// ReadJSON reads one of mugen's small state files. A missing one is zero.
func ReadJSON[T any](s *Store, name string) (T, error) {
	var v, zero T
	data, err := disk.ReadText(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	} else if err != nil {
		return zero, err
	}
	if err := json.Unmarshal(data, &v); err != nil {
		return zero, fmt.Errorf("%s is %w: %w", s.Path(name), ErrDamaged, err)
	}
	return v, nil
}

// WriteJSON replaces one of mugen's small state files, atomically and durably.
func WriteJSON[T any](s *Store, name string, v T) error {
	data, err := marshal(v)
	if err != nil {
		return err
	}
	return s.writeFile(name, data)
}

// marshal returns v as a line of JSON.
func marshal[T any](v T) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return b.Bytes(), err
}

func (s *Store) writeFile(name string, text []byte) error {
	return s.writeBytes(name, []byte(clean(string(text))))
}

func (s *Store) writeBytes(name string, data []byte) error {
	return s.changeFile(name, &s.files, func(path string) error {
		err := s.disk.WriteFile(path, data)
		if err == nil && (name == layout.View || name == layout.State) {
			s.lastSaved[name] = data
		}
		return err
	})
}

// saveDeletedState writes the view and the state again if they have gone since
// they last changed, or the next start would lack the goal and plan mode.
func (s *Store) saveDeletedState() (err error) {
	s.files.Lock()
	defer s.files.Unlock()
	for name, data := range s.lastSaved {
		if _, statErr := os.Lstat(s.Path(name)); errors.Is(statErr, fs.ErrNotExist) {
			err = errors.Join(err, s.disk.WriteFile(s.Path(name), data))
		}
	}
	return err
}

// appendLine adds to a file that is not worth a sync.
func (s *Store) appendLine(name string, line []byte) error {
	return s.changeFile(name, &s.lines, func(path string) error { return s.disk.AppendLines(path, line, false) })
}

func (s *Store) changeFile(name string, mu *sync.Mutex, change func(path string) error) error {
	if err := s.mayWrite(); err != nil {
		return err
	}
	mu.Lock()
	defer mu.Unlock()
	if err := change(s.Path(name)); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// Draft returns the unsent text of the input.
func (s *Store) Draft() (string, error) {
	data, err := os.ReadFile(s.Path(layout.Draft))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot read the unsent input, and what you type will replace it: %w", err)
	}
	return string(data), nil
}

// SaveDraft keeps the unsent text of the input for the next start.
func (s *Store) SaveDraft(text string) error {
	if text == "" {
		return s.remove(layout.Draft)
	}
	return s.writeFile(layout.Draft, []byte(text))
}

// AddHistory remembers something that the user sent.
func (s *Store) AddHistory(entry string) error {
	entry = clean(entry)
	if entry == "" {
		return nil
	}
	line := []byte(entry)
	if strings.ContainsAny(entry, "\r\n\uFEFF") || entry[0] == '"' {
		line = record.AppendString(nil, entry)
	}
	return s.appendLine(layout.History, append(line, '\n'))
}

// History returns the newest entries, oldest first, reading little more than them.
func (s *Store) History(most int) ([]string, error) {
	size, err := s.disk.Size(s.Path(layout.History))
	if err != nil || most <= 0 {
		return nil, err
	}
	for window := int64(64 << 10); ; window *= 4 {
		from := max(size-window, 0)
		entries, err := s.historyAfter(from, size)
		if err != nil || len(entries) >= most || from == 0 {
			return entries[max(len(entries)-most, 0):], err
		}
	}
}

func (s *Store) historyAfter(from, to int64) (entries []string, err error) {
	for line, err := range disk.Lines(s.Path(layout.History), from, to) {
		if err != nil {
			return nil, err
		}
		text, _ := line.Text()
		if len(text) == 0 || from > 0 && line.Offset == from {
			continue // blank, or the rest of a line that starts earlier
		}
		var entry string
		if text[0] != '"' || json.Unmarshal(text, &entry) != nil {
			entry = string(text)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
