package hub

import (
	"maps"
	"reflect"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/store"
	"mugen/internal/store/layout"
)

// state is what the hub keeps beyond view.json, whose keys are not ours to add to.
type state struct {
	// Count is the length of the log at the time. What was logged later may have
	// made the rest out of date.
	Count int `json:"count"`
	unfinished

	Plan       bool                       `json:"plan,omitempty"`
	GoalPaused bool                       `json:"goal_paused,omitempty"`
	Shells     []int                      `json:"shells,omitempty"`
	Held       []chat.Span                `json:"held,omitempty"`
	SeenHeld   []chat.Span                `json:"seen_held,omitempty"`
	Cuts       map[model.Role]prompt.Cuts `json:"cuts,omitempty"`
	LastTurn   lastTurn                   `json:"last_turn,omitzero"`
}

// unfinished is the work that the next start carries on.
type unfinished struct {
	Turn    bool      `json:"turn,omitempty"`
	Task    []int     `json:"task,omitempty"`
	Unread  []int     `json:"unread,omitempty"`
	Waiting []waiting `json:"waiting,omitempty"`
	Agents  []string  `json:"agents,omitempty"`
}

// saved is what the files hold, to tell when they need writing.
type saved struct {
	state  *state
	view   *viewKey
	parked unfinished // from an earlier start, and left for a later one
}

// viewKey changes when view.json must. Lines that were only appended to a view
// need no saving.
type viewKey struct {
	folds   int
	batches [2]bool
	pick    chat.Pick
	goal    string
	turn    bool
	agents  []string
}

func (s *saved) forget() { s.state, s.view = nil, nil }

func (h *Hub) unfinished() unfinished {
	parked := h.saved.parked
	agents := slices.Concat(parked.Agents, h.agentNames())
	slices.Sort(agents)
	return unfinished{
		Turn:    parked.Turn || h.turn.phase != Idle,
		Task:    slices.Concat(parked.Task, h.turn.task),
		Unread:  slices.Concat(parked.Unread, h.turn.unread),
		Waiting: slices.Concat(parked.Waiting, h.inbox.waiting),
		Agents:  slices.Compact(agents),
	}
}

// save writes what has changed: view.json first, which catchUp relies on.
func (h *Hub) save() {
	if h.journal.fault != nil {
		return
	}
	m, work := &h.mind, h.unfinished()
	view, seen := m.view.Save(), m.seen.Save()
	key := &viewKey{m.view.Folds() + m.seen.Folds(), [2]bool{view.Batch, seen.Batch}, h.chosen, h.goal.text, work.Turn, work.Agents}
	if !reflect.DeepEqual(key, h.saved.view) {
		err := h.store.SaveView(store.View{
			Parts: view.Parts, Batch: view.Batch, Seen: seen.Parts, SeenBatch: seen.Batch,
			Pick: key.pick, Goal: key.goal, Turn: key.turn, Agents: key.agents,
		})
		if err != nil {
			_ = h.journal.fail(err)
			return
		}
		h.saved.view = key
	}

	now := state{
		unfinished: work, Plan: h.plan, GoalPaused: h.goal.paused,
		Held: view.Held, SeenHeld: seen.Held, Cuts: maps.Clone(m.cuts), LastTurn: h.turn.last,
	}
	for _, c := range h.shells {
		now.Shells = append(now.Shells, c.Call.ID)
	}
	if !reflect.DeepEqual(&now, h.saved.state) {
		counted := now
		counted.Count = h.store.Count()
		if err := store.WriteJSON(h.store, layout.State, counted); err != nil {
			_ = h.journal.fail(err)
			return
		}
		h.saved.state = &now
	}
}
