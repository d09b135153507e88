package prompt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/store"
)

// Messages without a summary are shown as their own text: the newest at some
// length, older ones at a summary's, and those beyond the budget not at all.
const (
	// BacklogLimit is how many bytes of them a turn takes on without waiting.
	BacklogLimit  = 32_000
	backlogBudget = 96_000
	newClip       = 2000
	oldClip       = 400
)

// A Snapshot is a view as it stood at one moment. It never changes, so workers
// may read it while the chat moves on.
type Snapshot struct {
	store  *store.Store
	stable []memory.Line // before the cache mark
	recent []memory.Line // from the first Pending line on
	cuts   Cuts
}

// Cuts are the places where earlier requests ended a block of the view.
//
// A cache entry is found only at a block's end, and only within 20 blocks of
// the mark. So each request keeps the old cuts and puts all its new lines in
// one more block: however many they are, the last entry is one block back.
type Cuts []Cut

// A Cut lies after so many lines, which cover so many messages. A fold changes
// the one and not the other, which is how a stale cut is known.
type Cut [2]int

// Snap takes the lines of view that start before a message, and returns the
// cuts to pass next time.
func Snap(st *store.Store, view *memory.View, before int, cuts Cuts) (Snapshot, Cuts) {
	lines := view.Lines()
	shown, _ := slices.BinarySearchFunc(lines, before, func(l memory.Line, id int) int { return l.ID - id })
	lines = slices.Clone(lines[:shown])
	stable, _ := memory.Covering(lines, view.Settled())

	var kept Cuts
	last := 0
	for _, cut := range cuts {
		if cut[0] <= last || cut[0] > stable || lines[cut[0]-1].End() != cut[1] {
			break
		}
		kept = append(kept, cut)
		last = cut[0]
	}
	if last < stable {
		kept = append(kept, Cut{stable, lines[stable-1].End()})
	}
	return Snapshot{st, lines[:stable], lines[stable:], kept}, kept
}

// Backlogged reports whether the messages before one that still lack a summary
// come to more than BacklogLimit.
func Backlogged(st *store.Store, view *memory.View, before int) bool {
	size := 0
	for _, line := range slices.Backward(view.Lines()) {
		if line.State == memory.Pending && line.ID < before {
			size += len(excerpt(st, line.ID, newClip))
			if size > BacklogLimit {
				return true
			}
		}
	}
	return false
}

// end returns the first id that the snapshot does not cover.
func (s Snapshot) end() int {
	for _, lines := range [][]memory.Line{s.recent, s.stable} {
		if len(lines) > 0 {
			return lines[len(lines)-1].End()
		}
	}
	return 0
}

// blocks returns the <chat> section. Messages in elsewhere are given in full
// further on, and need no excerpt.
func (s Snapshot) blocks(elsewhere func(id int) bool) []model.Block {
	blocks, from := []model.Block{text("<chat>\n")}, 0
	for _, cut := range s.cuts {
		var b strings.Builder
		for _, line := range s.stable[from:cut[0]] {
			b.WriteString(s.render(line))
			b.WriteByte('\n')
		}
		blocks = append(blocks, text(b.String()))
		from = cut[0]
	}
	blocks[len(blocks)-1].Mark = true
	return append(blocks, text(s.backlog(elsewhere)+"</chat>\n\n"))
}

// backlog returns the lines after the cache mark.
func (s Snapshot) backlog(elsewhere func(id int) bool) string {
	var lines []string
	size := 0
	for _, line := range slices.Backward(s.recent) {
		if size > backlogBudget {
			lines = append(lines, fmt.Sprintf("(messages %d to %d have no summaries yet: search or zoom them)\n",
				s.recent[0].ID, line.End()-1))
			break
		}
		switch {
		case line.State != memory.Pending:
		case elsewhere(line.ID):
			line.Text = "(given below)"
		case size > BacklogLimit:
			line.Text = excerpt(s.store, line.ID, oldClip)
		default:
			line.Text = excerpt(s.store, line.ID, newClip)
		}
		rendered := s.render(line) + "\n"
		lines = append(lines, rendered)
		size += len(rendered)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

func (s Snapshot) render(line memory.Line) string {
	line.Node = memory.Explain(s.store, line.Node)
	imports := memory.Imports(s.store.Imports())
	im, _ := imports.At(line.ID)
	switch imported := imports.Hold(line.Span); {
	case line.State == memory.Held && imported:
		line.Text = fmt.Sprintf("(%s, %s to %s; no summary yet: search or zoom it)",
			strings.TrimSpace("imported history "+im.Source), im.First.UTC().Format(time.DateOnly), im.Last.UTC().Format(time.DateOnly))
	case line.State == memory.Held:
		line.Text = "(no summary yet: search or zoom it)"
	case imported:
		page, _ := s.store.Page(line.ID) // without it the line only lacks its date
		line.Text = "(imported, " + page.Date.UTC().Format(time.DateOnly) + ") " + line.Text
	}
	return line.Render()
}

// showsWhole reports whether a message can be read in full in the snapshot.
func (s Snapshot) showsWhole(page chat.Message) bool {
	source := memory.LeafSource(page)
	for _, lines := range [][]memory.Line{s.stable, s.recent} {
		if i, ok := memory.Covering(lines, page.ID); ok {
			if lines[i].State == memory.Pending {
				return len(source) <= oldClip
			}
			return len(source) <= chat.MaxLineBytes && strings.Contains(chat.Flatten(lines[i].Text), chat.Flatten(source))
		}
	}
	return false
}

// excerpt returns a page's own text, each of its parts clipped to chars.
func excerpt(st *store.Store, id, chars int) string {
	page, err := st.Page(id)
	if err != nil {
		return "(cannot be read: " + err.Error() + ")"
	}
	if page.Line != "" {
		return chat.Clip(page.Line, chars)
	}
	var clipped []string
	for _, part := range page.Parts() {
		part.Text = chat.Clip(part.Text, chars)
		clipped = append(clipped, part.Attributed())
	}
	return strings.Join(clipped, "\n")
}
