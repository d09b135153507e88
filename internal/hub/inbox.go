package hub

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"mugen/internal/chat"
)

// The inbox holds what the user sent during a turn. A message is logged only
// when it is handed over, so that until then it can be taken back.
type inbox struct {
	waiting []waiting
	// held is set when a turn is stopped or fails: what waits then starts no
	// turn by itself.
	held bool
}

type waiting struct {
	// Act is logged with the message, so that after a crash it is known whether
	// the handover happened.
	Act    string   `json:"act"`
	Text   string   `json:"text"`
	Images []string `json:"images,omitempty"`
}

func checkText(text, ifBlank string) error {
	if len(text) > chat.MaxMessageBytes {
		return fmt.Errorf("that is over the limit of %d MB: put it in a file, and send its path", chat.MaxMessageBytes>>20)
	}
	if strings.TrimSpace(text) == "" {
		return errors.New(ifBlank)
	}
	return nil
}

func (h *Hub) send(m Send) error {
	if err := checkText(m.Text+strings.Join(m.Images, ""), "there is nothing to send"); err != nil {
		return err
	}
	accept := h.deliver
	if h.turn.run != nil {
		accept = h.enqueue
	}
	if err := accept(waiting{Text: m.Text, Images: m.Images}); err != nil {
		return err
	}
	h.inbox.held = false
	h.goal.resume()
	if h.turn.phase == AwaitingLimit {
		h.turn.phase = Queued // the user may know better: another model, a bigger plan
	}
	return nil
}

func (h *Hub) enqueue(m waiting) error {
	m.Act = rand.Text()[:12]
	h.inbox.waiting = append(h.inbox.waiting, m)
	if h.flush(); h.journal.fault == nil {
		h.save()
	}
	if h.journal.fault != nil {
		h.inbox.waiting = h.inbox.waiting[:len(h.inbox.waiting)-1]
	}
	return h.journal.fault
}

// deliver logs a message for the next turn, after any that still wait.
func (h *Hub) deliver(m waiting) error {
	if err := h.logWaiting(); err != nil {
		return err
	}
	return h.logSent(m)
}

func (h *Hub) logWaiting() error {
	for ; len(h.inbox.waiting) > 0; h.inbox.waiting = h.inbox.waiting[1:] {
		if err := h.logSent(h.inbox.waiting[0]); err != nil {
			return err
		}
	}
	h.inbox.waiting = nil
	return nil
}

func (h *Hub) logSent(m waiting) error {
	logged, err := h.append(&h.turn.conversation, chat.Message{Kind: chat.User, Text: m.Text, Images: m.Images, Act: m.Act})
	if err == nil {
		h.turn.unread = append(h.turn.unread, logged.ID)
	}
	return err
}

func (h *Hub) takeBack() error {
	last := len(h.inbox.waiting) - 1
	if last < 0 {
		return errors.New("no message is waiting")
	}
	m := h.inbox.waiting[last]
	h.inbox.waiting = h.inbox.waiting[:last]
	h.outbox.put(TakenBack{Send{m.Text, m.Images}})
	return nil
}

func (h *Hub) sendNow() {
	h.inbox.held = false
	waits := len(h.inbox.waiting) > 0
	switch r := h.turn.run; {
	case r == nil:
		cutCommands(h.shells)
		if h.turn.phase == AwaitingLimit && waits {
			h.turn.phase = Queued
		}
	case cutCommands(r.calls):
		r.hurried = true
	case waits:
		h.turn.stop()
	}
}
