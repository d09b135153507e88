package store

import (
	"errors"
	"fmt"

	"mugen/internal/store/daylog"
	"mugen/internal/store/record"
)

// A sequence gives the lines of one log their ids, in the order of the file. An
// id may be the very thing that was damaged, so a line's neighbours have a say.
type sequence struct {
	count int  // of the ids that are committed
	next  int  // the id after that of the last record
	gaps  bool // some id below count may have no record of its own
	known int  // how many ids the log is known to have given out
}

// An unreadable is the flaw of a line that is no record.
type unreadable struct {
	id  int // that a record in its place would have
	err error
}

func (u unreadable) Error() string { return u.err.Error() }

// place reads a line. The entry's slot is the id that the record must have,
// which is not always the one that it states.
func (q sequence) place(line []byte, following daylog.Peek) (record.Message, daylog.Entry, error) {
	m, err := record.SkimMessage(line)
	if errors.Is(err, record.ErrNoID) {
		return m, daylog.Entry{Skip: true}, nil
	} else if err != nil {
		return m, daylog.Entry{Skip: true, Flaw: unreadable{q.expected(), err}}, nil
	}
	id, err := q.idOf(m, following)
	entry := daylog.Entry{Slot: id, Weak: m.Lost}
	switch {
	case id != m.ID:
		entry.Flaw = fmt.Errorf("message %d is damaged: its id reads %d", id, m.ID)
	case m.Integrity == record.Changed:
		entry.Flaw = fmt.Errorf("message %d was edited or damaged: %w", id, record.ErrChanged)
	case id < q.count && !q.gaps && !m.Lost:
		entry.Flaw = fmt.Errorf("message %d is logged a second time, which hides the first", id)
	}
	return m, entry, err
}

func (q sequence) expected() int { return max(q.next, q.count) }

func (q sequence) idOf(m record.Message, following daylog.Peek) (int, error) {
	if m.ID == q.expected() || m.ID == q.count || m.Integrity == record.Intact || m.Lost {
		return m.ID, nil
	}
	after, err := q.idAfter(following)
	switch {
	case after == q.expected()+1: // both neighbours leave it this id
		return q.expected(), err
	case m.Integrity == record.Changed && after != m.ID+1: // nothing bears its own out
		return q.expected(), err
	}
	return m.ID, err
}

// idAfter returns the id of the next record, or that one would get. It is 0 if
// that is not known.
func (q sequence) idAfter(following daylog.Peek) (int, error) {
	line, err := following()
	if line == nil {
		return q.known, err
	}
	m, _ := record.SkimMessage(line) // zero if it is no record
	return m.ID, err
}
