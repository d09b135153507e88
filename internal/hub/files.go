package hub

import (
	"reflect"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/store"
	"mugen/internal/store/layout"
)

// files keeps the hub's state on the disk: in view.json what the chat format has
// a key for, and in state.json the rest.
type files struct {
	store *store.Store

	// What each file holds, to tell when it needs writing; nil if unknown.
	view  *viewKey
	state *stateFile
}

type stateFile struct {
	// Count is the length of the log at the time. What was logged later may have
	// made the rest out of date.
	Count int `json:"count"`
	// Dir is where the file was written. In any other place it is a copy's.
	Dir string `json:"dir,omitempty"`
	work

	Plan       bool                       `json:"plan,omitempty"`
	GoalPaused bool                       `json:"goal_paused,omitempty"`
	Shells     []int                      `json:"shells,omitempty"`
	Held       []chat.Span                `json:"held,omitempty"`
	SeenHeld   []chat.Span                `json:"seen_held,omitempty"`
	Cuts       map[model.Role]prompt.Cuts `json:"cuts,omitempty"`
	Cached     cached                     `json:"last_turn,omitzero"`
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

// markUnsaved has the next save write both files.
func (f *files) markUnsaved() { f.view, f.state = nil, nil }

// save writes what has changed: view.json first, which load relies on.
func (f *files) save(s state, folds int) error {
	view, seen := s.views.Chat, s.views.Seen
	key := &viewKey{folds, [2]bool{view.Batch, seen.Batch}, s.chosen, s.goal, s.Turn, s.Agents}
	if !reflect.DeepEqual(key, f.view) {
		err := f.store.SaveView(store.View{
			Parts: view.Parts, Batch: view.Batch, Seen: seen.Parts, SeenBatch: seen.Batch,
			Pick: s.chosen, Goal: s.goal, Turn: s.Turn, Agents: s.Agents,
		})
		if err != nil {
			return err
		}
		f.view = key
	}

	file := &stateFile{
		Dir: f.store.Dir(), work: s.work, Plan: s.plan, GoalPaused: s.goalPaused, Shells: s.shells,
		Held: view.Held, SeenHeld: seen.Held, Cuts: s.views.Cuts, Cached: s.cached,
	}
	if reflect.DeepEqual(file, f.state) {
		return nil
	}
	counted := *file
	counted.Count = f.store.Count()
	if err := store.WriteJSON(f.store, layout.State, counted); err != nil {
		return err
	}
	f.state = file
	return nil
}
