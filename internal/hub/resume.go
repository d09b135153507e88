package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/sys/home"
)

// resume takes the chat up where it was left.
func (h *Hub) resume(last loaded) {
	h.chosen, h.plan, h.turn.cached = last.chosen, last.plan, last.cached
	h.goal.Set(last.goal)
	h.goal.TurnAnswered()
	h.gate.pause(last.paused...)

	closeCutCalls(h.shared, last.state)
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

	h.turn.restore(last.work)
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

// names lists the conversations that were at work.
func (w work) names() []string {
	if w.Turn {
		return append([]string{turnName}, w.Agents...)
	}
	return w.Agents
}

// leaveToOriginal treats a copy's unfinished work as stopped, since the original
// may be doing it at this moment. It returns what is left to wait for the user.
func leaveToOriginal(s *shared, last loaded) work {
	s.gate.pause(inbox.User, inbox.Report, inbox.Goal)
	if names := last.names(); len(names) > 0 {
		text := fmt.Sprintf("This chat was copied or moved from %s, so its unfinished work (%s) waits for the user. Send a message to go on.",
			home.Shorten(last.copiedFrom), strings.Join(names, ", "))
		s.journal.Notef("", "%s", text)
	}
	return work{Waiting: last.Waiting}
}

// restore fills the turn's inbox.
func (t *turn) restore(w work) {
	logged := func(id int) *inbox.Item {
		m, err := t.store.Message(id)
		if err != nil {
			m = chat.Message{ID: id, Kind: chat.Note, Text: "A message for you could not be read back: " + err.Error()}
		}
		return &inbox.Item{Source: cmp.Or(w.Sources[id], usualSource(m.Kind)), Message: m, Logged: true}
	}
	for _, id := range w.Task {
		t.inbox.Task = append(t.inbox.Task, logged(id))
	}
	for _, id := range w.Unread {
		t.inbox.Add(logged(id))
	}
	for _, m := range w.Waiting {
		t.inbox.Wait(m.item())
	}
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
func closeCutCalls(s *shared, last state) {
	logs := slices.Concat(last.Agents, last.Stopped)
	if last.Turn || len(last.shells) > 0 {
		logs = append(logs, "")
	}
	for _, agent := range logs {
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
