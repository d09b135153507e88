package hub

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/prompt/rules"
	"mugen/internal/store"
	"mugen/internal/store/layout"
	"mugen/internal/summary"
	"mugen/internal/tool"
)

// cutCallReach is how far from the end of a log a call without a result is
// looked for.
const cutCallReach = 256

// load takes the chat up where it was left.
func (h *Hub) load() {
	view, hasView := h.store.LoadView()
	last, err := store.ReadJSON[state](h.store, layout.State)
	if err != nil {
		h.outbox.put(Notice{fmt.Sprintf("%v. Starting without it, in plan mode to be safe: /auto turns that off.", err)})
		last = state{Plan: true}
	}
	for _, warning := range h.store.Warnings() {
		h.outbox.put(Notice{warning})
	}

	h.chosen, h.plan = view.Pick, last.Plan
	h.goal = goal{text: view.Goal, paused: last.GoalPaused, due: true, parked: h.config.Attendance == Errand}
	h.turn = turn{
		conversation: conversation{log: h.store.Log(""), finish: h.finishTurn},
		last:         last.LastTurn,
		instructions: sync.OnceValue(func() []string { return rules.OfProject(h.config.StartDir) }),
	}
	h.loadMind(view, last)

	work := h.catchUp(view, hasView, last)
	if work.Turn || len(last.Shells) > 0 {
		h.closeCutCalls(&h.turn.conversation, last.Shells)
	}
	if h.config.Attendance == Errand {
		h.saved.parked = work
	} else {
		h.resume(work)
	}
}

func (h *Hub) loadMind(view store.View, last state) {
	m, imports := &h.mind, h.store.Imports()
	m.view = memory.Restore(h.store, memory.ChatBounds, imports,
		memory.Saved{Parts: view.Parts, Held: last.Held, Batch: view.Batch}, h.store.Count())
	m.seen = memory.Restore(h.store, memory.CompactorBounds, imports,
		memory.Saved{Parts: view.Seen, Held: last.SeenHeld, Batch: view.SeenBatch}, m.view.Settled())
	m.cuts = make(map[model.Role]prompt.Cuts)
	maps.Copy(m.cuts, last.Cuts)
	m.queue = summary.NewQueue(h.store, h.config.Jobs)
	m.stale, m.importing = true, len(imports) > 0
}

// catchUp returns the work that is really unfinished. A crash can fall between
// logging a waiting message or a report and saving the state that says so.
func (h *Hub) catchUp(view store.View, hasView bool, last state) unfinished {
	work, count := last.unfinished, h.store.Count()
	if hasView { // another program may have run since, and it keeps only this file
		work.Turn, work.Agents = view.Turn, view.Agents
	}
	if len(last.Waiting) > 0 || len(last.Agents) > 0 {
		for id := last.Count; id < count; {
			m, err := h.store.Message(id)
			if err != nil || m.Imported {
				break
			}
			id = m.End()
			handedOver := func(w waiting) bool { return m.Kind == chat.User && m.Act == w.Act }
			reported := func(name string) bool { return m.Kind == chat.Work && strings.HasPrefix(m.Text, reportHead(name)) }
			if slices.ContainsFunc(work.Waiting, handedOver) || slices.ContainsFunc(last.Agents, reported) {
				work.Unread = append(work.Unread, m.ID)
				work.Waiting = slices.DeleteFunc(work.Waiting, handedOver)
				work.Agents = slices.DeleteFunc(slices.Clone(work.Agents), reported)
			}
		}
	}
	gone := func(id int) bool { return id < 0 || id >= count }
	work.Task, work.Unread = slices.DeleteFunc(work.Task, gone), slices.DeleteFunc(work.Unread, gone)
	work.Agents = slices.DeleteFunc(work.Agents, func(name string) bool { return !h.store.HasAgent(name) })
	if !work.Turn {
		work.Task = nil
	}
	return work
}

func (h *Hub) resume(work unfinished) {
	t := &h.turn
	t.task, t.unread, h.inbox.waiting = work.Task, work.Unread, work.Waiting
	names := work.Agents
	if work.Turn {
		names = append([]string{t.name()}, names...)
	}
	if len(names) == 0 {
		return
	}
	note := "mugen restarted, cutting " + strings.Join(names, ", ") + "; nothing was lost: go on."
	if work.Turn {
		h.carryOn(&t.conversation, note)
	} else {
		h.note(&t.conversation, "%s", note)
	}
	for _, name := range work.Agents {
		a := h.enlist(name)
		h.closeCutCalls(&a.conversation, nil)
		h.carryOn(&a.conversation, note)
	}
}

// closeCutCalls gives a result to each call, and each of the user's commands,
// that a crash left without one. None is run again.
func (h *Hub) closeCutCalls(c *conversation, commands []int) {
	cut, answered := slices.Clone(commands), make(map[int]bool)
	nextIsEcho := false // in a peer's log a result has no Of, and follows its call
	for id, steps := c.log.Count()-1, 0; id >= 0 && steps < cutCallReach; steps++ {
		m, err := c.log.Message(id)
		if err != nil || m.Imported {
			break
		}
		if m.Kind == chat.Echo {
			answered[m.Of] = true
		} else if m.Kind == chat.Tool && !nextIsEcho {
			cut = append(cut, m.ID)
		}
		id, nextIsEcho = m.ID-1, m.Kind == chat.Echo && m.Of == 0
	}
	slices.Sort(cut)
	for _, id := range cut {
		if !answered[id] {
			h.echo(c, id, tool.Failf("interrupted: mugen stopped while call %d ran. It may have taken effect in part, and was not run again.", id), nil)
		}
	}
}
