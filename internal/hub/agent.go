package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/prompt"
)

// maxAgents is how many agents work at once. More wait their turn.
const maxAgents = 16

// An agent's log opens with a note of this, which may name an effort.
const (
	agentNote  = "subagent"
	effortNote = agentNote + " at effort "
)

// An agent is a subagent that is at work or waits to be.
type agent struct {
	conversation
	view *prompt.Snapshot // as of its spawn; nil once used
}

// enlist puts the agent of a name to work, or returns it if it is at work.
func (h *Hub) enlist(name string) *agent {
	if a := h.agent(name); a != nil {
		return a
	}
	a := &agent{conversation: conversation{agent: name, log: h.store.Log(name)}}
	a.finish = func(err error) { h.finishAgent(a, err) }
	a.enter(Queued, time.Time{})
	h.agents = append(h.agents, a)
	return a
}

func (h *Hub) agent(name string) *agent {
	for _, a := range h.agents {
		if strings.EqualFold(a.agent, name) {
			return a
		}
	}
	return nil
}

func (h *Hub) agentNames() (names []string) {
	for _, a := range h.agents {
		names = append(names, a.agent)
	}
	return names
}

// spawn enlists an agent for each task. They share one view, and so its cache entry.
func (h *Hub) spawn(tasks []string, effort chat.Effort) (names []string) {
	view := h.snap(model.Agent, h.store.Count())
	opening := agentNote
	if effort != "" {
		opening = effortNote + string(effort)
	}
	for _, task := range tasks {
		a := h.enlist(newName(func(name string) bool { return h.agent(name) != nil || h.store.HasAgent(name) }))
		a.view = &view
		h.note(&a.conversation, "%s", opening)
		h.tell(a, task)
		names = append(names, a.agent)
	}
	return names
}

func (h *Hub) tell(a *agent, text string) {
	h.record(entry{to: &a.conversation, message: chat.Message{Kind: chat.User, Text: text}, unread: true})
}

func (h *Hub) advanceAgents() {
	working := 0
	for _, a := range h.agents {
		if h.endLimit(&a.conversation); a.run != nil {
			working++
		}
	}
	for _, a := range h.agents {
		if a.phase == Queued && working < maxAgents && h.journal.fault == nil {
			h.openAgent(a)
			working++
		}
	}
}

func (h *Hub) openAgent(a *agent) {
	if a.view == nil {
		a.view = new(h.snap(model.Agent, h.store.Count()))
	}
	view, scene, count, pick := *a.view, h.scene(), a.log.Count(), h.pick()
	a.view, a.unread = nil, nil // the request holds the whole log
	if named, ok := strings.CutPrefix(a.messages([]int{0})[0].Text, effortNote); ok {
		if effort, err := chat.ParseEffort(named); err == nil {
			pick.Effort = effort
		}
	}
	h.open(&a.conversation, pick, func(context.Context) ([]model.Block, error) {
		return prompt.Agent(view, scene, a.agent, count)
	})
}

func (h *Hub) finishAgent(a *agent, err error) {
	if err == nil && len(a.unread) > 0 {
		a.enter(Queued, time.Time{}) // it was told more just as it finished
		return
	}
	h.agents = slices.DeleteFunc(h.agents, func(other *agent) bool { return other == a })
	stopped := errors.Is(err, errStopped)
	if err == nil && len(a.replies) == 0 {
		err = errSilent
	}
	if err != nil && !stopped {
		a.replies = append(a.replies, "failed: "+err.Error())
	}
	if len(a.replies) > 0 {
		text := fmt.Sprintf("%s%s\n\nFull chat: zoom(%q)", reportHead(a.agent), strings.Join(a.replies, "\n\n"), a.agent)
		h.record(entry{to: &h.turn.conversation, message: chat.Message{Kind: chat.Work, Text: text}, unread: !stopped})
	}
	if stopped {
		h.note(&h.turn.conversation, "Stopped by the user: %s.", a.name())
	} else {
		h.inbox.held = false
	}
}

func reportHead(name string) string { return "[" + name + "]\n" }

func (h *Hub) stopAgent(name string) error {
	a := h.agent(name)
	if a == nil {
		return fmt.Errorf("no agent %s is at work", name)
	}
	a.stop()
	return nil
}

func (h *Hub) stopAgents() {
	for _, a := range slices.Clone(h.agents) {
		a.stop()
	}
}
