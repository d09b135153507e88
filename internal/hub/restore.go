package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/store"
	"mugen/internal/sys/home"
)

// restore takes the chat up where it was left.
func (h *Hub) restore(last loaded) {
	h.chosen, h.plan, h.turn.cached = last.chosen, last.plan, last.cached
	h.goal.Set(last.goal)
	h.goal.MakeDue()
	h.gate.goalPaused = last.goalPaused

	closeCutCalls(h.shared, last)
	for _, agent := range last.Stopped {
		noteStop(h.shared, cmp.Or(agent, turnName))
	}
	last.Stopped = nil
	if last.copiedFrom != "" {
		last.work = leaveToOriginal(h.shared, last)
	}
	if h.config.Attendance == OneOff {
		h.deferred = last.work
		return
	}

	h.turn.inbox = restoreInbox(h.store, last.work)
	if len(last.names()) == 0 {
		return
	}
	note := "mugen restarted, cutting " + strings.Join(last.names(), ", ") + "; nothing was lost: go on."
	if last.Turn {
		h.turn.carryOn(note)
	} else {
		h.journal.Notef("", "%s", note)
	}
	for _, name := range last.Agents {
		h.agents.enlist(name).carryOn(note)
	}
}

// leaveToOriginal treats a copy's unfinished work as stopped, since the original
// may be doing it at this moment. It returns what is left to wait for the user.
func leaveToOriginal(s *shared, last loaded) work {
	s.gate.pauseGoal()
	if names := last.names(); len(names) > 0 {
		text := fmt.Sprintf("This chat was copied or moved from %s, so its unfinished work (%s) waits for the user. Send a message to go on.",
			home.Shorten(last.copiedFrom), strings.Join(names, ", "))
		s.journal.Notef("", "%s", text)
	}
	return last.stopped()
}

func restoreInbox(st *store.Store, w work) inbox.Inbox {
	logged := func(ids []int) (items []*inbox.Item) {
		for _, id := range ids {
			m, err := st.Message(id)
			if err != nil {
				m = chat.Message{ID: id, Kind: chat.Note, Text: "A message for you could not be read back: " + err.Error()}
			}
			source := cmp.Or(w.Sources[id], usualSource(m.Kind))
			items = append(items, &inbox.Item{Source: source, Message: m, Logged: true, Paused: slices.Contains(w.Paused, id)})
		}
		return items
	}
	var waiting []*inbox.Item
	for _, m := range w.Waiting {
		waiting = append(waiting, m.item())
	}
	return inbox.Restore(waiting, logged(w.Unread), logged(w.Task))
}

// usualSource is the source of a message whose own was not saved.
func usualSource(kind chat.Kind) inbox.Source {
	switch kind {
	case chat.User:
		return inbox.User
	case chat.Work:
		return inbox.Report
	}
	return inbox.CarryOn
}

// closeCutCalls gives a result to each call, and each of the user's commands,
// that a crash left without one. None is run again.
func closeCutCalls(s *shared, last loaded) {
	for _, agent := range last.cut {
		var commands []int
		if agent == "" {
			commands = last.shells
		}
		cs := calls{shared: s, agent: agent}
		for _, id := range chat.Unanswered(s.store.Log(agent), commands) {
			how := fmt.Sprintf("mugen stopped while call %d ran. It may have taken effect in part, and was not run again.", id)
			cs.recordResult(id, 0, interrupted(how), nil)
		}
	}
}
