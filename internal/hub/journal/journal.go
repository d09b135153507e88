// Package journal is the hub's way to the disk. While the disk fails, it keeps
// in order what has happened and must still be logged.
package journal

import (
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
)

// RetryEvery is how often a disk that has failed is tried again.
const RetryEvery = 2 * time.Second

// A Journal is for one goroutine. Its methods name a log by its agent, which is
// empty for the chat's.
type Journal struct {
	store   *store.Store
	tell    func(proto.Event)
	backlog []entry
	fault   error
	retry   time.Time
}

type entry struct {
	agent   string
	message chat.Message
	logged  func(chat.Message)
}

// New returns a journal that calls tell with the news of each write.
func New(st *store.Store, tell func(proto.Event)) *Journal {
	return &Journal{store: st, tell: tell}
}

// Fault returns why the disk cannot be written, or nil if it can.
func (j *Journal) Fault() error { return j.fault }

// RetryAt returns when a fault is due for a Flush.
func (j *Journal) RetryAt() time.Time { return j.retry }

// Append logs a message now or not at all. It is for what can still be refused.
func (j *Journal) Append(agent string, m chat.Message) (chat.Message, error) {
	if err := j.Flush(); err != nil {
		return m, err
	}
	return j.append(agent, m)
}

// Record logs a message now, or as soon as the disk allows, and then calls
// logged, if that is not nil. It is for what has happened already.
func (j *Journal) Record(agent string, m chat.Message, logged func(chat.Message)) {
	j.backlog = append(j.backlog, entry{agent, m, logged})
	if j.fault == nil {
		_ = j.Flush() // Fault has the error
	}
}

// Notef records a note.
func (j *Journal) Notef(agent, format string, args ...any) {
	j.Record(agent, chat.Message{Kind: chat.Note, Text: fmt.Sprintf(format, args...)}, nil)
}

// Show adds to a display file. That may be lost, so a failure is no fault.
func (j *Journal) Show(agent string, aside chat.Aside) {
	aside, _ = j.store.Log(agent).AddAside(aside)
	j.tell(proto.Shown{Agent: agent, Aside: aside})
}

// Write makes any other change to the disk, unless that has a fault. If the
// change fails, it has one from then on.
func (j *Journal) Write(change func() error) error {
	if j.fault != nil {
		return j.fault
	}
	if err := change(); err != nil {
		j.fault, j.retry = err, time.Now().Add(RetryEvery)
	}
	return j.fault
}

// Flush gives the disk another chance, and logs what was kept for it.
func (j *Journal) Flush() error {
	j.fault = nil
	for len(j.backlog) > 0 {
		e := j.backlog[0]
		m, err := j.append(e.agent, e.message)
		if err != nil {
			return err
		}
		j.backlog = j.backlog[1:]
		if e.logged != nil {
			e.logged(m)
		}
	}
	j.backlog = nil
	return nil
}

func (j *Journal) append(agent string, m chat.Message) (logged chat.Message, err error) {
	err = j.Write(func() error {
		logged, err = j.store.Log(agent).Append(m)
		return err
	})
	if err != nil {
		return m, err
	}
	j.tell(proto.Logged{Agent: agent, Message: logged})
	return logged, nil
}

// Loss returns the fault together with every message that it has kept out of
// the log, so that the user has their words. It is nil without a fault.
func (j *Journal) Loss() error {
	if j.fault == nil {
		return nil
	}
	var lost strings.Builder
	for _, e := range j.backlog {
		lost.WriteString("\nnot logged: " + e.message.Shown())
	}
	lost.WriteString("\nThe next start goes on from the last state that was saved, without any stop since.")
	return fmt.Errorf("%w%s", j.fault, lost.String())
}
