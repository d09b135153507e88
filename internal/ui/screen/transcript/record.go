package transcript

import (
	"fmt"
	"maps"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/ui/screen/block"
)

// A record is a log as far as events have told of it. The store may be ahead.
type record struct {
	store    *store.Store
	agent    string
	count    int
	messages map[int]chat.Message // under their first id and their last
	asides   map[int][]chat.Aside // by At; those at count are always here
	weight   *int                 // grows by what is cached
}

// entryWeight is roughly the bytes that anything cached costs beside its text.
const entryWeight = 1 << 10

func newRecord(st *store.Store, agent string, weight *int) *record {
	r := &record{st, agent, st.Log(agent).Count(), map[int]chat.Message{}, map[int][]chat.Aside{}, weight}
	r.asidesAt(r.count)
	return r
}

// message returns the message that has an id: all of it, unless block.IsHuge.
func (r *record) message(id int) chat.Message {
	m, ok := r.messages[id]
	if !ok {
		m = r.keep(orNote(id, r.read))
	}
	return m
}

func (r *record) read(id int) (chat.Message, error) {
	if r.agent == "" {
		if head, err := r.store.Head(id); err != nil || !head.More || block.IsHuge(head) {
			return head, err
		}
	}
	return r.store.Log(r.agent).Message(id)
}

// orNote returns what read does, or a note that says why it failed.
func orNote(id int, read func(id int) (chat.Message, error)) chat.Message {
	m, err := read(id)
	if err != nil {
		return chat.Message{ID: id, Kind: chat.Note, Text: fmt.Sprintf("Message %d cannot be read: %v", id, err)}
	}
	return m
}

// keep caches a message, and returns it as it is shown.
func (r *record) keep(m chat.Message) chat.Message {
	if r.agent != "" {
		m = m.InAgentLog()
	}
	if block.IsHuge(m) {
		m.Text = "" // its block reads the pages that it needs
	}
	r.messages[m.ID], r.messages[m.End()-1] = m, m
	*r.weight += len(m.Text) + entryWeight
	return m
}

// asidesAt returns the asides that stand before an id.
func (r *record) asidesAt(id int) []chat.Aside {
	asides, ok := r.asides[id]
	if !ok {
		asides, _ = r.store.Log(r.agent).Asides(id, id+1) // they may be lost without harm
		r.asides[id] = asides
		*r.weight += entryWeight * (1 + len(asides))
	}
	return asides
}

func (r *record) addMessage(m chat.Message) {
	r.keep(m)
	if m.End() > r.count {
		r.count = m.End()
		r.asides[r.count] = nil
	}
}

// addAside returns the index of a among those at its id. It may have been
// read from the store before its event came.
func (r *record) addAside(a chat.Aside) int {
	if a.At > r.count {
		r.count, r.asides[a.At] = a.At, nil
	}
	asides := r.asidesAt(a.At)
	if i := slices.Index(asides, a); i >= 0 {
		return i
	}
	r.asides[a.At] = append(asides, a)
	*r.weight += len(a.Text) + entryWeight
	return len(asides)
}

// sweep forgets what is not near.
func (r *record) sweep(near func(id int) bool) {
	maps.DeleteFunc(r.messages, func(_ int, m chat.Message) bool { return !near(m.ID) && !near(m.End()) })
	maps.DeleteFunc(r.asides, func(at int, _ []chat.Aside) bool { return !near(at) && at != r.count })
}

// Count and Message make a record a chat.Log.
func (r *record) Count() int                           { return r.count }
func (r *record) Message(id int) (chat.Message, error) { return r.message(id), nil }

// resultOf returns the echo that is shown in a call's block. One that came much
// later is shown where it came, under its call's header again.
func (r *record) resultOf(call chat.Message) (chat.Message, bool) { return chat.ResultOf(r, call) }

func (r *record) callOf(m chat.Message) (chat.Message, bool) { return chat.CallOf(r, m) }

// home returns the message in whose block m is shown: its call, or itself.
func (r *record) home(m chat.Message) chat.Message {
	if call, ok := r.callOf(m); ok {
		if result, ok := r.resultOf(call); ok && result.ID == m.ID {
			return call
		}
	}
	return m
}

// timing returns the aside that says how a call went, or a zero one.
func (r *record) timing(call, result chat.Message) chat.Aside {
	for _, a := range r.asidesAt(result.ID) {
		if a.Kind == chat.Timing && a.Call == call.ID {
			return a
		}
	}
	return chat.Aside{}
}
