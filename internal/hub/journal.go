package hub

import (
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
)

// diskRetry is how often a disk that has failed is tried again.
const diskRetry = 2 * time.Second

// The journal is the hub's way to the logs. While the disk fails it keeps, in
// order, what has already happened and must be logged, and nothing new starts.
type journal struct {
	unlogged []entry
	fault    error
	retry    time.Time
}

type entry struct {
	to      *conversation
	message chat.Message
	unread  bool // the model is to be handed it
}

func (j *journal) fail(err error) error {
	j.fault, j.retry = err, time.Now().Add(diskRetry)
	return err
}

// append logs a message now or not at all: for what can still be refused.
func (h *Hub) append(c *conversation, m chat.Message) (chat.Message, error) {
	if h.journal.fault != nil {
		h.flush()
	}
	if h.journal.fault != nil {
		return m, h.journal.fault
	}
	return h.write(c, m)
}

// record logs a message now, or as soon as the disk allows.
func (h *Hub) record(e entry) {
	h.journal.unlogged = append(h.journal.unlogged, e)
	if h.journal.fault == nil {
		h.flush()
	}
}

func (h *Hub) note(c *conversation, format string, args ...any) {
	h.record(entry{to: c, message: chat.Message{Kind: chat.Note, Text: fmt.Sprintf(format, args...)}})
}

// nudge logs a note that the model is to act on.
func (h *Hub) nudge(c *conversation, text string) {
	h.record(entry{to: c, message: chat.Message{Kind: chat.Note, Text: text}, unread: true})
}

func (h *Hub) flush() {
	j := &h.journal
	for j.fault = nil; len(j.unlogged) > 0; j.unlogged = j.unlogged[1:] {
		e := j.unlogged[0]
		m, err := h.write(e.to, e.message)
		if err != nil {
			return
		}
		if e.unread {
			e.to.unread = append(e.to.unread, m.ID)
		}
	}
	j.unlogged = nil
}

func (h *Hub) write(c *conversation, m chat.Message) (chat.Message, error) {
	logged, err := c.log.Append(m)
	if err != nil {
		return m, h.journal.fail(err)
	}
	h.outbox.put(Logged{c.agent, logged})
	h.mind.extend(h.store.Count())
	h.config.Index.Poke()
	return logged, nil
}

func (h *Hub) retryJournal() {
	if h.journal.fault != nil && !time.Now().Before(h.journal.retry) {
		h.saved.forget() // saving again tries the disk even if nothing is unlogged
		if h.flush(); h.journal.fault == nil {
			h.save()
		}
	}
}

// show adds to a display file. That may be lost, so a failure is no fault.
func (h *Hub) show(c *conversation, aside chat.Aside) {
	aside, _ = c.log.AddAside(aside)
	h.outbox.put(Shown{c.agent, aside})
}

// lastWords tries the disk once more, and hands back what it will not take.
func (h *Hub) lastWords() error {
	if h.flush(); h.journal.fault == nil {
		h.save()
	}
	if h.journal.fault == nil {
		return nil
	}
	var lost strings.Builder
	for _, e := range h.journal.unlogged {
		lost.WriteString("\nnot logged: " + e.message.Shown())
	}
	return fmt.Errorf("%w%s", h.journal.fault, lost.String())
}
