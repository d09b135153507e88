package store

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

const (
	imagesPerPage    = 20
	importBatchBytes = 1 << 20
)

// Append logs a message and returns it as logged: with its id, its pages and a
// date, as valid UTF-8 and without mugen's own credentials. On an error nothing
// is logged, and a later call may succeed.
func (s *Store) Append(m chat.Message) (chat.Message, error) {
	m, err := s.prepare(m)
	if err != nil {
		return chat.Message{}, err
	}
	var pages []chat.Message
	err = s.appendToLog(func(t *disk.Tail) error {
		m.ID = s.Count()
		var lines []byte
		for _, page := range paginate(m) {
			lines = record.Message{Message: page, Open: page.More}.Append(lines)
			pages = append(pages, withMarkedImages(page))
		}
		return writeAndSync(t, lines)
	})
	if err != nil {
		return chat.Message{}, fmt.Errorf("cannot write the log: %w", err)
	}
	s.counts.raise("", m.ID+len(pages))
	return join(pages), nil
}

func (s *Store) appendToLog(write func(*disk.Tail) error) error {
	if err := s.mayWrite(); err != nil {
		return err
	}
	day := s.today()
	if s.lostAtEnd() > 0 {
		day++ // so that today's file can be put back without replacing what comes now
	}
	return s.log.Append(day, write)
}

func writeAndSync(t *disk.Tail, lines []byte) error {
	if err := t.Write(lines); err != nil {
		return err
	}
	return t.Sync()
}

// prepare returns m as the format can hold it.
func (s *Store) prepare(m chat.Message) (chat.Message, error) {
	if !slices.Contains(chat.Kinds, m.Kind) {
		return m, fmt.Errorf("%q is not a kind of message", m.Kind)
	}
	for _, name := range m.Images {
		if err := CheckImageName(name); err != nil {
			return m, err
		}
	}
	if m.Date.IsZero() || m.Date.UTC().Year() < 1 || m.Date.UTC().Year() > 9999 {
		m.Date = s.now()
	}
	m.Date = m.Date.UTC().Truncate(time.Millisecond)
	m.Text, m.Line, m.Act = clean(m.Text), clean(m.Line), clean(m.Act)
	m.More, m.Pages = false, 0
	return m, nil
}

// paginate splits m into the records that hold it, from m.ID on.
func paginate(m chat.Message) []chat.Message {
	texts := chat.Pages(m.Text)
	albums := slices.Collect(slices.Chunk(m.Images, imagesPerPage))
	pages := make([]chat.Message, max(len(texts), len(albums)))
	piped := m.Piped // counted from the page at hand
	for i := range pages {
		page := chat.Message{ID: m.ID + i, Kind: m.Kind, Date: m.Date, Of: m.Of, Imported: m.Imported, More: i < len(pages)-1}
		if i < len(texts) {
			page.Text = texts[i]
		}
		if piped > 0 {
			lineEnds := strings.Count(page.Text, "\n")
			if piped <= lineEnds+1 {
				page.Piped = piped
			}
			piped = max(piped-lineEnds, 1)
		}
		if album := i - (len(pages) - len(albums)); album >= 0 {
			page.Images = albums[album]
		}
		pages[i] = page
	}
	pages[0].Line, pages[len(pages)-1].Act = m.Line, m.Act
	return pages
}

// Imports returns the imported stretches of the log, in order.
func (s *Store) Imports() (imports []chat.Import) {
	s.log.Inspect(func(c *logCatalog) { imports = slices.Clone(c.Imports) })
	return imports
}

// importState is import.json, which tells UniiChat that the stretch [A, B)
// still needs summaries.
type importState struct {
	A     int     `json:"a"`
	B     int     `json:"b"`
	Said  int     `json:"said"`
	Spent float64 `json:"spent"`
	Why   *string `json:"why"`
}

// Import logs all of ms as imported, with their own dates, or none of them.
// While ms runs it may read the store, but not append to the log.
func (s *Store) Import(source string, ms iter.Seq2[chat.Message, error]) (chat.Import, error) {
	var w importWriter
	err := s.appendToLog(func(t *disk.Tail) error {
		w = importWriter{tail: t, Import: chat.Import{From: s.Count(), To: s.Count(), Source: clean(source)}}
		for m, err := range ms {
			if err != nil {
				return err
			}
			m, err = s.prepare(m)
			if err != nil {
				return err
			}
			if err := w.add(m); err != nil {
				return err
			}
		}
		return w.commit()
	})
	if err != nil {
		return chat.Import{}, err
	}
	if w.To > w.From {
		s.counts.raise("", w.To)
		s.log.Checkpoint()
		s.announceImport(w.Import, w.said)
	}
	return w.Import, nil
}

// announceImport may fail without harm to mugen, which learns of imports from the log.
func (s *Store) announceImport(im chat.Import, said int) {
	state, err := ReadJSON[importState](s, layout.Import)
	if err != nil || state.B == 0 {
		state = importState{A: im.From}
	}
	state.B, state.Said = im.To, state.Said+said
	_ = WriteJSON(s, layout.Import, state)
}

// ImportSummarized notes that no import waits for summaries any more.
func (s *Store) ImportSummarized() error { return s.remove(layout.Import) }

// An importWriter writes every record as open but the last, which it can only
// know by holding each one back until the next comes.
type importWriter struct {
	chat.Import
	said  int // messages other than notes
	tail  *disk.Tail
	lines []byte
	last  record.Message // not in lines yet
}

func (w *importWriter) add(m chat.Message) error {
	m.ID, m.Imported = w.To, true
	if m.Kind != chat.Note {
		w.said++
	}
	for _, page := range paginate(m) {
		next := record.Message{Message: page, Open: true}
		if page.ID == w.From {
			next.Source, w.First, w.Last = w.Source, m.Date, m.Date
		} else {
			w.lines = w.last.Append(w.lines)
		}
		w.last = next
	}
	w.Import = widen(w.Import, chat.Import{To: w.last.ID + 1, First: m.Date, Last: m.Date})
	if w.To >= record.MaxID {
		return errors.New("the log cannot hold so many messages")
	}
	if len(w.lines) < importBatchBytes {
		return nil
	}
	err := w.tail.Write(w.lines)
	w.lines = w.lines[:0]
	return err
}

// commit syncs twice, so that the last record cannot reach the disk before the others.
func (w *importWriter) commit() error {
	if w.To == w.From {
		return nil
	}
	if err := writeAndSync(w.tail, w.lines); err != nil {
		return err
	}
	w.last.Open = false
	return writeAndSync(w.tail, w.last.Append(nil))
}
