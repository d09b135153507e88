package hub

import (
	"maps"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
	"mugen/internal/summary"
)

// state is all of the hub that outlives it.
type state struct {
	views      summary.Views
	chosen     chat.Pick
	plan       bool
	goal       string
	cached     cached
	goalPaused bool
	shells     []int // the ids of the user's commands that run
	work
}

// work is what the turn and the agents have yet to do.
type work struct {
	Turn    bool                 `json:"turn,omitempty"`
	Task    []int                `json:"task,omitempty"`
	Unread  []int                `json:"unread,omitempty"`
	Sources map[int]inbox.Source `json:"sources,omitempty"` // of Unread
	Paused  []int                `json:"paused,omitempty"`  // those of Unread that are
	Waiting []waiting            `json:"waiting,omitempty"`
	Agents  []string             `json:"agents,omitempty"`
	// Stopped names the conversations whose runs were still ending after a stop.
	// They are not in Turn or Agents, so nothing carries them on.
	Stopped []string `json:"stopped,omitempty"`
}

// waiting is an inbox item that is not logged yet.
type waiting struct {
	Act    string   `json:"act"`
	Text   string   `json:"text"`
	Images []string `json:"images,omitempty"`
	Piped  int      `json:"piped,omitempty"`
	Goal   string   `json:"goal,omitempty"`
	Paused bool     `json:"paused,omitempty"`
}

func (w waiting) item() *inbox.Item {
	m := chat.Message{Kind: chat.User, Act: w.Act, Text: w.Text, Images: w.Images, Piped: w.Piped}
	return &inbox.Item{Source: inbox.User, Message: m, Goal: w.Goal, Paused: w.Paused}
}

// save writes what has changed, unless the disk has a fault.
func (h *Hub) save() error {
	return h.journal.Write(func() error {
		s := state{
			views: h.keeper.Views(), chosen: h.chosen, plan: h.plan, goal: h.goal.Text(),
			cached: h.turn.cached, goalPaused: h.gate.goalPaused, work: h.deferred.clone(),
		}
		for _, c := range h.shells.pending {
			s.shells = append(s.shells, c.Call.ID)
		}
		s.addTurn(h.turn)
		s.addAgents(h.agents)
		return h.files.save(s, h.keeper.Folds())
	})
}

// saveNow is save that first gives a failed disk another chance.
func (h *Hub) saveNow() error {
	if err := h.journal.Flush(); err != nil {
		return err
	}
	return h.save()
}

// clone returns a copy that can be added to.
func (w work) clone() work {
	w.Task, w.Unread, w.Waiting = slices.Clone(w.Task), slices.Clone(w.Unread), slices.Clone(w.Waiting)
	w.Agents, w.Paused, w.Sources = slices.Clone(w.Agents), slices.Clone(w.Paused), maps.Clone(w.Sources)
	return w
}

// setPaused pauses or unpauses all that waits or is unread.
func (w *work) setPaused(paused bool) {
	for i := range w.Waiting {
		w.Waiting[i].Paused = paused
	}
	w.Paused = nil
	if paused {
		w.Paused = slices.Clone(w.Unread)
	}
}

// stopped returns what a stop of everything would leave of w.
func (w work) stopped() work {
	left := work{Waiting: slices.Clone(w.Waiting)}
	left.setPaused(true)
	for _, id := range w.Unread {
		if w.Sources[id] == inbox.Report || slices.Contains(w.Paused, id) {
			left.addUnread(id, w.Sources[id], true)
		}
	}
	return left
}

// names lists the conversations that are at work.
func (w work) names() []string {
	if w.Turn {
		return append([]string{turnName}, w.Agents...)
	}
	return w.Agents
}

func (w *work) addTurn(t *turn) {
	if t.stopping {
		w.Stopped = append(w.Stopped, t.agent)
	} else if t.phase != proto.Idle {
		w.Turn = true
	}
	for _, item := range t.inbox.Task() {
		w.Task = append(w.Task, item.Message.ID)
	}
	for _, item := range t.inbox.Unread() {
		w.addUnread(item.Message.ID, item.Source, item.Paused)
	}
	for _, item := range t.inbox.Waiting() {
		m := item.Message
		w.Waiting = append(w.Waiting, waiting{m.Act, m.Text, m.Images, m.Piped, item.Goal, item.Paused})
	}
}

func (w *work) addUnread(id int, source inbox.Source, paused bool) {
	if w.Sources == nil {
		w.Sources = make(map[int]inbox.Source)
	}
	w.Unread = append(w.Unread, id)
	w.Sources[id] = source
	if paused {
		w.Paused = append(w.Paused, id)
	}
}

func (w *work) addAgents(g *agents) {
	for _, a := range g.all {
		if a.stopping {
			w.Stopped = append(w.Stopped, a.agent)
		} else if !slices.Contains(w.Agents, a.agent) {
			w.Agents = append(w.Agents, a.agent)
		}
	}
	slices.Sort(w.Agents)
}
