package hub

import (
	"reflect"
	"time"

	"mugen/internal/hub/proto"
	"mugen/internal/prompt"
)

// publish sends the events of a step, and then the status if it has changed.
func (h *Hub) publish() {
	last, now := h.feed.Status(), h.describe()
	now.Version = last.Version
	if !reflect.DeepEqual(last, now) {
		now.Version++
		h.outbox.put(now)
	}
	if events := h.outbox.take(); len(events) > 0 {
		h.feed.Publish(events...)
	}
}

// describe returns the state of things as front ends are told it.
func (h *Hub) describe() proto.Status {
	view := h.keeper.Progress()
	s := proto.Status{
		Ready: h.gate.ready, Account: h.account, Pick: h.pick(), Plan: h.plan,
		Goal: h.goal.Text(), GoalPaused: h.goal.Text() != "" && h.gate.goalPaused,

		Messages: h.store.Count(), ViewLines: view.Lines, ViewBytes: view.Bytes, ContextLeft: view.Room,
		Unsummarized: view.Unsummarized, ImportLeft: view.ImportLeft, Summarizing: view.Working,
		SummaryFault: textOf(view.Fault), DiskFault: textOf(h.journal.Fault()),

		Turn: h.turn.activity(), Shells: h.shells.running(),
	}
	if s.Turn.Phase == proto.Idle {
		s.Turn = h.checker.activity()
	}
	for _, a := range h.agents.all {
		s.Agents = append(s.Agents, a.activity())
	}
	for _, item := range h.turn.inbox.Waiting() {
		s.Waiting = append(s.Waiting, item.Message.Text)
	}
	return s
}

// scene returns the state of things as the model is told it.
func (h *Hub) scene() prompt.Scene {
	return prompt.Scene{
		Now: time.Now(), StartDir: h.config.StartDir, Devices: h.config.Devices(), Agents: h.agents.names(), Plan: h.plan,
	}
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
