package store

import (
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
	Count     int           `json:"count"`
	Gaps      bool          `json:"gaps,omitempty"` // some id below Count may have no record
	Imports   []chat.Import `json:"imports,omitempty"`
	StatedIDs map[int]int   `json:"stated,omitempty"` // by id, of the records whose id is damaged

	counts    *counts
	next      int         // the id after the last record seen
	importing chat.Import // not committed yet
}

func (c *logCatalog) Slots() int { return c.Count }

func (c *logCatalog) Admit(line []byte, following daylog.Peek) (daylog.Entry, error) {
	m, entry, err := sequence{count: c.Count, next: c.next, gaps: c.Gaps, known: c.counts.of("")}.place(line, following)
	if err != nil || entry.Skip {
		return entry, err
	}
	if m.ID != entry.Slot {
		if c.StatedIDs == nil {
			c.StatedIDs = map[int]int{}
		}
		c.StatedIDs[entry.Slot] = m.ID
		m.ID = entry.Slot
	}
	c.Gaps = c.Gaps || m.Lost || m.ID > c.Count && m.ID != c.next
	c.next = m.ID + 1
	c.noteImport(m)
	entry.Size = min(max(m.Size, 0), maxSize)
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

	store   *Store
	lastEnd int // of the node on the last line
}

func (c *treeCatalog) Slots() int { return c.Length }

func (c *treeCatalog) Admit(line []byte, _ daylog.Peek) (daylog.Entry, error) {
	n, err := record.SkimNode(line)
	if err != nil {
		return daylog.Entry{Skip: true, Flaw: err}, nil
	}
	believed := c.believes(n)
	c.lastEnd = n.End()
	if !believed {
		return daylog.Entry{Skip: true, Flaw: fmt.Errorf("summary %v is of messages that the log does not have", n.Span)}, nil
	}
	ours, err := c.store.madeFromLog(n)
	switch {
	case err != nil:
		return daylog.Entry{}, err
	case !ours && n.Upto == lostStamp: // the message is back
		return daylog.Entry{Skip: true}, nil
	case !ours:
		return daylog.Entry{Skip: true, Flaw: fmt.Errorf("summary %v was made from other messages than the log has", n.Span)}, nil
	}
	slot := slotOf(n.Span)
	c.Length, c.Reach = max(c.Length, slot+1), max(c.Reach, n.End())
	return daylog.Entry{Slot: slot, Size: min(max(n.Size, 0), maxSize)}, nil
}

// believes reports whether the log has had a node's messages. A node past the
// log's end shows that messages were lost, unless its own id is damaged: without
// a checksum it must follow on from the line before.
func (c *treeCatalog) believes(n record.Node) bool {
	return n.Integrity == record.Intact || n.End() <= max(c.Reach, c.lastEnd+1) || n.End() <= c.store.Count()
}

// slotOf returns the place of a node in an in-order walk of the tree.
func slotOf(sp chat.Span) int { return 2*sp.ID + sp.N - 1 }
