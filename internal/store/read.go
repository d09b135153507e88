package store

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store/daylog"
	"mugen/internal/store/record"
)

const lostText = "(This message was lost to damage on disk.)"

// LostLine is the leaf of a message that is lost without a trace.
const LostLine = string(chat.Note) + ": " + lostText

var errStaleIndex = errors.New("the files changed while they were read: try again")

// Count returns how many ids the log has given out.
func (s *Store) Count() int { return max(s.indexedCount(), s.counts.of("")) }

func (s *Store) indexedCount() (count int) {
	s.log.Inspect(func(c *logCatalog) { count = c.Count })
	return count
}

func (s *Store) hasGaps() (gaps bool) {
	s.log.Inspect(func(c *logCatalog) { gaps = c.Gaps })
	return gaps
}

// lostAtEnd returns how many ids have been given out after the last record.
func (s *Store) lostAtEnd() int { return max(s.counts.of("")-s.indexedCount(), 0) }

// Page returns one record. For an id that damage took, it is a note saying so.
func (s *Store) Page(id int) (chat.Message, error) { return s.Log("").Page(id) }

// Pages yields those of the records [from, to) that exist, in order.
func (s *Store) Pages(from, to int) iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		for r, err := range s.records(from, to) {
			if !yield(withMarkedImages(r.Message), err) {
				return
			}
		}
	}
}

// Message returns the whole message that id is a page of.
func (s *Store) Message(id int) (chat.Message, error) {
	page, err := s.Page(id)
	if err != nil {
		return chat.Message{}, err
	}
	pages := []chat.Message{page}
	for at := id - 1; at >= 0 && s.mayGoOn(at); at-- {
		page, err := s.Page(at)
		if err != nil {
			return chat.Message{}, err
		}
		if !page.More {
			break
		}
		pages = append(pages, page)
	}
	slices.Reverse(pages)
	for page.More {
		page, err = s.Page(page.ID + 1)
		if err != nil {
			return chat.Message{}, err
		}
		pages = append(pages, page)
	}
	return join(pages), nil
}

// mayGoOn spares reading a record that the index knows to end its message.
func (s *Store) mayGoOn(id int) bool {
	slot, err := s.log.Slot(id)
	return err != nil || slot.Empty() || slot.Size&openBit != 0
}

func join(pages []chat.Message) chat.Message {
	m := pages[0]
	m.Pages, m.More, m.Act = len(pages), false, pages[len(pages)-1].Act
	if len(pages) == 1 {
		return m
	}
	texts := make([]string, len(pages))
	m.Images = nil
	lineEnds := 0
	for i, page := range pages {
		if m.Piped == 0 && page.Piped > 0 {
			m.Piped = lineEnds + page.Piped
		}
		lineEnds += strings.Count(page.Text, "\n")
		texts[i] = page.Text
		m.Images = append(m.Images, page.Images...)
	}
	m.Text = strings.Join(texts, "")
	return m
}

// missing is the record of an id that has none. No line of a log has its Size.
func missing(id int) record.Message {
	return record.Message{Message: chat.Message{ID: id, Kind: chat.Note, Text: lostText}, Lost: true, Size: -1}
}

func (s *Store) records(from, to int) iter.Seq2[record.Message, error] {
	return s.readRecords(from, to, record.ParseMessage)
}

func (s *Store) readRecords(from, to int, parse func([]byte) (record.Message, error)) iter.Seq2[record.Message, error] {
	from = max(from, 0)
	return readSlots(s.log, from, 1, min(to, s.Count())-from, func(id int, line []byte) (m record.Message, belongs bool) {
		if line == nil {
			s.log.Inspect(func(c *logCatalog) { belongs = c.Gaps || id >= c.Count })
			return missing(id), belongs
		}
		m, err := parse(line)
		if err != nil || m.ID == id {
			return m, err == nil
		}
		s.log.Inspect(func(c *logCatalog) {
			stated, damaged := c.StatedIDs[id]
			belongs = damaged && stated == m.ID
		})
		m.ID = id
		return m, belongs
	})
}

// readSlots yields the records in n slots, stride apart. When decode finds that
// a line does not belong in its slot, the index is rebuilt and the slot read again.
func readSlots[C daylog.Catalog, R any](
	log *daylog.Log[C], first, stride, n int, decode func(slot int, line []byte) (R, bool),
) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		for done, healed := 0, false; done < n; {
			lines, err := log.Read(first+done*stride, stride, n-done)
			for _, line := range lines {
				r, ok := decode(first+done*stride, line)
				if !ok {
					err = errStaleIndex
					if !healed {
						err, healed = log.Heal(), true
					}
					break
				}
				done++
				if !yield(r, nil) {
					return
				}
			}
			if err != nil {
				yield(none, fmt.Errorf("cannot read the chat: %w", err))
				return
			}
		}
	}
}
