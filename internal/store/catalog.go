package store

import (
	"errors"
	"fmt"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/store/daylog"
	"mugen/internal/store/record"
)

// In the size field of a slot of the log, the top bit says that the record is open.
const (
	openBit = 1 << 31
	maxSize = openBit - 1
)

// logCatalog is what a scan of the log learns. A message's slot is its id.
type logCatalog struct {
	Count   int           `json:"count"`
	Gaps    bool          `json:"gaps,omitempty"` // some id below Count may have no record
	Imports []chat.Import `json:"imports,omitempty"`

	next      int         // the id after the last record seen
	importing chat.Import // not committed yet
}

func (c *logCatalog) Slots() int { return c.Count }

func (c *logCatalog) Admit(line []byte) (daylog.Entry, error) {
	m, err := record.SkimMessage(line)
	if errors.Is(err, record.ErrNoID) {
		return daylog.Entry{}, daylog.ErrSkip
	} else if err != nil {
		return daylog.Entry{}, err
	}
	c.Gaps = c.Gaps || m.ID > c.Count && m.ID != c.next
	c.next = m.ID + 1
	c.noteImport(m)
	entry := daylog.Entry{Slot: m.ID, Size: min(max(m.Size, 0), maxSize), Weak: m.Lost}
	if m.Open {
		entry.Size |= openBit
		if c.Count == m.ID+1 {
			c.Count-- // the last id was used again, and is not committed this time
		}
	} else {
		c.Count = max(c.Count, m.ID+1)
	}
	return entry, nil
}

func (c *logCatalog) noteImport(m record.Message) {
	run := &c.importing
	if !m.Imported {
		*run = chat.Import{}
		return
	}
	if run.To == 0 || run.To != m.ID {
		*run = chat.Import{From: m.ID, Source: m.Source, First: m.Date, Last: m.Date}
	}
	*run = widen(*run, chat.Import{To: m.ID + 1, First: m.Date, Last: m.Date})
	if !m.Open {
		c.commitImport(*run)
		*run = chat.Import{}
	}
}

func (c *logCatalog) commitImport(im chat.Import) {
	at, _ := slices.BinarySearchFunc(c.Imports, im.To, func(other chat.Import, to int) int { return other.From - to })
	switch {
	case at > 0 && c.Imports[at-1].To > im.From: // records written a second time
	case at > 0 && c.Imports[at-1].To == im.From && im.Source == "":
		c.Imports[at-1] = widen(c.Imports[at-1], im)
	default:
		c.Imports = slices.Insert(c.Imports, at, im)
	}
}

// widen returns im extended by the stretch that follows it.
func widen(im, next chat.Import) chat.Import {
	im.To = next.To
	if next.First.Before(im.First) {
		im.First = next.First
	}
	if next.Last.After(im.Last) {
		im.Last = next.Last
	}
	return im
}

// treeCatalog is what a scan of the tree learns.
type treeCatalog struct {
	Length int `json:"slots"`
	Reach  int `json:"reach"` // the first id that no node covers

	count func() int // of the log
}

func (c *treeCatalog) Slots() int { return c.Length }

func (c *treeCatalog) Admit(line []byte) (daylog.Entry, error) {
	n, err := record.SkimNode(line)
	if err != nil {
		return daylog.Entry{}, err
	}
	if n.End() > c.Reach && n.End() > c.count() {
		return daylog.Entry{}, fmt.Errorf("summary %v is of messages that the log does not have", n.Span)
	}
	slot := slotOf(n.Span)
	c.Length, c.Reach = max(c.Length, slot+1), max(c.Reach, n.End())
	return daylog.Entry{Slot: slot, Size: min(max(n.Size, 0), maxSize)}, nil
}

// slotOf returns the place of a node in an in-order walk of the tree.
func slotOf(sp chat.Span) int { return 2*sp.ID + sp.N - 1 }
