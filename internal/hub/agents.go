package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/store"
)

// maxAgents is how many agents work at once. More wait for a place.
const maxAgents = 16

// agents are the subagents that are at work or wait to be, oldest first.
type agents struct {
	*shared
	chat *conversation // where their reports go
	all  []*agent
}

type agent struct {
	conversation
	group *agents
	view  *prompt.Snapshot // as of its spawn; nil once used
}

// enlist returns the agent of a name, which it queues unless it is at work.
func (g *agents) enlist(name string) *agent {
	if a := g.find(name); a != nil {
		return a
	}
	a := &agent{group: g}
	a.conversation = conversation{shared: g.shared, agent: name, role: model.Agent, owner: a}
	a.enter(proto.Queued, time.Time{})
	g.all = append(g.all, a)
	return a
}

// find returns the agent at work under a name in any letter case, or nil.
func (g *agents) find(name string) *agent {
	for _, a := range g.all {
		if strings.EqualFold(a.agent, name) {
			return a
		}
	}
	return nil
}

func (g *agents) names() (names []string) {
	for _, a := range g.all {
		names = append(names, a.agent)
	}
	return names
}

func (g *agents) deadlines() (times []time.Time) {
	for _, a := range g.all {
		times = append(times, a.deadline())
	}
	return times
}

// spawn enlists an agent for each task. They share one view, and so its cache entry.
func (g *agents) spawn(tasks []string, effort chat.Effort) (names []string) {
	view := g.keeper.Snap(model.Agent, g.store.Count())
	taken := func(name string) bool { return g.find(name) != nil || g.store.HasAgent(name) }
	for _, task := range tasks {
		name := newName(taken)
		g.enlist(name).view = &view
		g.journal.Record(name, store.AgentHeader(effort), nil)
		g.tell(name, task)
		names = append(names, name)
	}
	return names
}

// tell gives an agent a message from the chat's model, and puts it to work.
func (g *agents) tell(name, text string) {
	g.enlist(name).deliver(inbox.Chat, g.chat.inbox.Ticket(), chat.Message{Kind: chat.User, Text: text})
}

// advance starts queued agents while there are places.
func (g *agents) advance(scene func() prompt.Scene) {
	working := 0
	for _, a := range g.all {
		a.checkLimit()
		if a.run != nil {
			working++
		}
	}
	for _, a := range g.all {
		if a.phase == proto.Queued && working < maxAgents && g.gate.mayAnswer(&a.inbox) {
			a.begin(scene())
			working++
		}
	}
}

func (g *agents) stop(name string) error {
	a := g.find(name)
	if a == nil {
		return refusef(proto.NotFound, "no agent %s is at work.%s", name, didYouMean(name, g.names()))
	}
	a.stop()
	return nil
}

func (g *agents) stopAll() {
	for _, a := range slices.Clone(g.all) {
		a.stop()
	}
}

func (a *agent) begin(scene prompt.Scene) {
	if a.view == nil {
		a.view = new(a.keeper.Snap(model.Agent, a.store.Count()))
	}
	view := *a.view
	a.view = nil

	log, pick := a.store.Log(a.agent), a.pick()
	pick.Effort = cmp.Or(log.Effort(), pick.Effort)
	count := log.Count()
	a.inbox.HandOver() // the request holds the whole log, and so these too
	a.start(pick, scene, func(_ context.Context, scene prompt.Scene) ([]model.Block, error) {
		return prompt.Agent(view, scene, a.agent, count)
	})
}

func (a *agent) steer() []chat.Message { return a.inbox.HandOver() }

func (a *agent) finished(e ending) {
	stopped := errors.Is(e.err, errStopped)
	toldMore := a.inbox.Due() // just as it was ending
	switch {
	case toldMore && e.err == nil:
		a.replies = e.replies // one report will cover both
	case stopped:
		if len(e.replies) > 0 {
			a.journal.Record("", a.report(e.replies), nil) // for the record only: it starts no turn
		}
		noteStop(a.shared, a.agent)
	case e.err != nil:
		a.group.chat.deliver(inbox.Report, inbox.Newest(e.tickets), a.report(append(e.replies, "failed: "+e.err.Error())))
		toldMore = false // it would only fail again
	default:
		a.group.chat.deliver(inbox.Report, inbox.Newest(e.tickets), a.report(e.replies))
	}

	if toldMore {
		a.enter(proto.Queued, time.Time{})
	} else {
		a.group.all = slices.DeleteFunc(a.group.all, func(other *agent) bool { return other == a })
	}
}

func (a *agent) report(replies []string) chat.Message {
	text := fmt.Sprintf("%s%s\n\nFull chat: zoom(%q)", reportHead(a.agent), strings.Join(replies, "\n\n"), a.agent)
	return chat.Message{Kind: chat.Work, Text: text}
}

// reportHead is how the chat format opens an agent's report.
func reportHead(name string) string { return "[" + name + "]\n" }
