package transcript

import (
	"maps"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/ui/screen/block"
)

// Apply takes any event, and ignores those that are not this log's business.
// The chat's transcript also follows the calls of agents.
func (t *Transcript) Apply(e proto.Event) {
	switch e := e.(type) {
	case proto.Logged:
		t.logged(e.Agent, e.Message)
	case proto.Shown:
		t.shown(e.Agent, e.Aside)
	case proto.Delta:
		if e.Agent == t.list.agent {
			t.write(e.Text, e.Thinking)
		}
	case proto.Void:
		if e.Agent == t.list.agent {
			t.dropDrafts()
		}
	case proto.Output:
		t.output(callRef{e.Agent, e.Call}, e.Tail)
	case proto.Notice:
		if t.list.agent == "" {
			t.add(&entry{block: block.Message(chat.Message{Kind: chat.Note, Text: e.Text})})
		}
	case proto.Missed:
		t.catchUp()
	case proto.Status:
		t.status(e)
	}
	t.sweep()
}

func (t *Transcript) dropDrafts() {
	t.endDraft(thinking, thinking)
	t.endDraft(replying, replying)
}

// catchUp forgets all that missed events may have outdated, to read it anew.
func (t *Transcript) catchUp() {
	t.dropDrafts()
	l := t.list
	l.own = newRecord(l.store, l.agent, &l.weight)
	clear(l.others)
	clear(l.keys)
	clear(l.entries)
	t.touch()
}

// concerns reports whether an agent's calls show here.
func (t *Transcript) concerns(agent string) bool { return t.list.agent == "" || t.list.agent == agent }

func (t *Transcript) logged(agent string, m chat.Message) {
	if !t.concerns(agent) {
		return
	}
	r := t.list.record(agent)
	if agent == t.list.agent {
		delete(t.list.keys, r.count)
		t.touch()
	}
	r.addMessage(m)
	if call, ok := r.callOf(m); ok {
		delete(t.list.running, callRef{agent, call.ID})
		t.renew(callRef{agent, call.ID})
	}
	if agent == t.list.agent && m.Kind == chat.Reply {
		t.endDraft(replying, messageKey(m.ID))
	}
}

func (t *Transcript) shown(agent string, a chat.Aside) {
	if !t.concerns(agent) {
		return
	}
	r := t.list.record(agent)
	if agent != t.list.agent {
		r.addAside(a)
		return
	}
	delete(t.list.keys, r.count)
	delete(t.list.keys, a.At)
	if n := r.addAside(a); a.Kind == chat.Thought {
		t.endDraft(thinking, asideKey(a.At, n))
	}
	t.touch()
}

func (t *Transcript) output(call callRef, tail string) {
	if !t.concerns(call.agent) {
		return
	}
	t.list.running[call] = tail
	for k, e := range t.list.entries {
		if e.call != nil && *e.call == call {
			delete(t.list.entries, k)
			if call.agent == t.list.agent || !t.list.folded(k) {
				t.touch()
			}
		}
	}
}

func (t *Transcript) status(s proto.Status) {
	running := map[callRef]string{}
	for _, activity := range slices.Concat(s.Agents, []proto.Activity{{Calls: s.Turn.Calls}, {Calls: s.Shells}}) {
		for _, c := range activity.Calls {
			if ref := (callRef{activity.Agent, c.Call.ID}); t.concerns(ref.agent) {
				running[ref] = t.list.running[ref]
			}
		}
	}
	was := t.list.running
	t.list.running = running
	for ref := range running {
		if _, ok := was[ref]; !ok {
			t.renew(ref)
		}
		delete(was, ref)
	}
	for ref := range was {
		t.renew(ref)
	}
}

// renew has a call's block built again.
func (t *Transcript) renew(call callRef) {
	maps.DeleteFunc(t.list.entries, func(_ key, e *entry) bool { return e.call != nil && *e.call == call })
	t.touch()
}
