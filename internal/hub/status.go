package hub

import (
	"reflect"

	"mugen/internal/memory"
)

// publish sends the status if it has changed.
func (h *Hub) publish() {
	last, now := h.status.Load(), h.describe()
	if now.Version = last.Version; reflect.DeepEqual(last, &now) {
		return
	}
	now.Version++
	h.status.Store(&now)
	h.outbox.put(now)
}

func (h *Hub) describe() Status {
	m := &h.mind
	s := Status{
		Pick: h.pick(), Plan: h.plan, Goal: h.goal.text, GoalPaused: h.goal.paused, Account: h.account,
		Messages: h.store.Count(), ViewLines: len(m.view.Lines()), ViewBytes: m.view.Size(),
		ContextLeft: max(100-100*m.view.Size()/memory.ChatBounds.High, 0),
		ImportLeft:  m.importLeft,
		Summarizing: m.queue.Working() || m.stale && !m.importing,
		Turn:        h.turn.activity(),
		Shells:      running(h.shells),
	}
	for _, line := range m.view.Lines() {
		if line.State == memory.Pending {
			s.Unsummarized++
		}
	}
	if err := m.queue.Fault(); err != nil {
		s.SummaryFault = err.Error()
	}
	if err := h.journal.fault; err != nil {
		s.DiskFault = err.Error()
	}
	if h.goal.check != nil && s.Turn.Phase == Idle {
		s.Turn = Activity{Phase: CheckingGoal, Since: h.goal.check.since}
	}
	for _, a := range h.agents {
		s.Agents = append(s.Agents, a.activity())
	}
	for _, w := range h.inbox.waiting {
		s.Waiting = append(s.Waiting, w.Text)
	}
	return s
}

func (c *conversation) activity() Activity {
	if c.phase == Idle {
		return Activity{}
	}
	a := Activity{Agent: c.agent, Phase: c.phase, Since: c.since, Until: c.until}
	if c.run != nil {
		a.Calls = running(c.run.calls)
	}
	return a
}

func running(calls []*call) (all []Running) {
	for _, c := range calls {
		all = append(all, c.Running)
	}
	return all
}
