package hub

import (
	"time"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/store/layout"
	"mugen/internal/summary"
)

// surveyRounds bounds the short nodes that one step stores, so that a long run
// of them does not hold up the loop.
const surveyRounds = 16

// The mind is the chat's memory at work: both views, and the summaries to write.
type mind struct {
	view       *memory.View // the chat's
	seen       *memory.View // the summariser's, up to the first unbuilt leaf
	cuts       map[model.Role]prompt.Cuts
	queue      *summary.Queue
	stale      bool // the log or the tree has grown since the last survey
	importing  bool // imports may still lack lines
	importLeft int
}

func (m *mind) extend(count int) {
	if count > m.view.Reach() {
		m.view.Extend(count)
		m.stale = true
	}
}

// snap returns the view of the messages before one, cut for a role's cache.
func (h *Hub) snap(role model.Role, before int) (snapshot prompt.Snapshot) {
	snapshot, h.mind.cuts[role] = prompt.Snap(h.store, h.mind.view, before, h.mind.cuts[role])
	return snapshot
}

// survey stores the nodes that need no model, and queues those that do.
func (h *Hub) survey() {
	m := &h.mind
	for round := 0; m.stale && h.journal.fault == nil && round < surveyRounds; round++ {
		verbatim, err := m.queue.Survey()
		switch {
		case err != nil:
			_ = h.journal.fail(err)
		case len(verbatim) > 0:
			_ = h.addNodes(verbatim...) // the journal has the fault
		default:
			m.stale = false
			h.countImports()
		}
	}
}

func (h *Hub) countImports() {
	if m := &h.mind; m.importing {
		m.importLeft = m.queue.ImportLeft()
		m.importing = m.importLeft > 0 || h.store.ImportSummarized() != nil
	}
}

func (h *Hub) addNodes(nodes ...chat.Node) error {
	if err := h.store.AddNodes(nodes...); err != nil {
		return h.journal.fail(err)
	}
	m := &h.mind
	m.view.Take(nodes...)
	m.seen.Take(nodes...)
	m.seen.Extend(m.view.Settled())
	m.stale = true
	return nil
}

func (h *Hub) advanceSummaries() {
	if h.config.Attendance == Errand && h.turn.phase == Idle && len(h.agents) == 0 {
		return // mugen is about to exit, and would pay for lines that it never gets
	}
	writer := summary.Writer{Backend: h.config.Backend, Pick: h.config.Compactor, Dir: h.store.Path(layout.Run)}
	for _, job := range h.mind.queue.Start(h.mind.seen, time.Now()) {
		h.work(func() func() {
			node, err := writer.Write(h.ctx, job)
			return func() {
				if err == nil {
					err = h.addNodes(node)
				}
				if err == nil {
					h.mind.queue.Done(job.Span)
				} else if h.ctx.Err() == nil {
					h.mind.queue.Fail(job.Span, err, time.Now())
				}
			}
		})
	}
}
