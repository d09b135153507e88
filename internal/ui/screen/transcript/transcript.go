// Package transcript shows one log as a column of blocks that can be scrolled
// and folded.
//
// Every block has a key that orders it, and what is on the screen is named by a
// place: a key and a row. All else is a cache, filled from the store or by
// events and emptied at will, so a block is built in one way whether it is live
// or years old, and nothing costs more than the rows that show.
package transcript

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A Transcript is for use by one goroutine.
type Transcript struct {
	theme *styled.Theme
	list  *list
	view  view
	intro intro

	frame        []row // what the last Draw showed
	stale, dirty bool  // the frame must be built again; drawn again
}

// New returns the transcript of an agent's log, or with "" the chat's. It starts
// at the end.
func New(st *store.Store, agent string, theme *styled.Theme) *Transcript {
	t := &Transcript{theme: theme, list: newList(st, agent)}
	t.view = view{list: t.list, look: flow.Look{Theme: new(*theme), Width: 80}, height: 1, following: true, marked: end}
	t.touch()
	return t
}

func (t *Transcript) touch() { t.stale, t.dirty = true, true }

// Dirty reports whether Draw would show something new in the same area.
func (t *Transcript) Dirty() bool { return t.dirty || *t.theme != *t.view.look.Theme }

// Draw fills the area.
func (t *Transcript) Draw(scr uv.Screen, area uv.Rectangle) {
	if area.Empty() {
		return
	}
	look := flow.Look{Theme: t.view.look.Theme, Width: area.Dx()}
	if *t.theme != *look.Theme {
		look.Theme = new(*t.theme)
	}
	if look != t.view.look || area.Dy() != t.view.height {
		t.view.resize(look, area.Dy())
		t.touch()
	}
	if t.intro.due {
		t.placeIntro()
	}
	t.refresh()
	for y := range area.Dy() {
		t.row(y).line.Draw(scr, area.Min.X, area.Min.Y+y, area.Dx())
	}
	t.dirty = false
}

// refresh brings the frame up to date.
func (t *Transcript) refresh() {
	if t.stale {
		t.frame, t.stale = t.view.frame(), false
		t.sweep()
	}
}

func (t *Transcript) sweep() { t.list.sweep(t.view.top.key, t.view.bottom.key) }

func (t *Transcript) row(y int) row {
	if y < 0 || y >= len(t.frame) {
		return row{place: place{key: end, piece: gap}}
	}
	return t.frame[y]
}

// Joins reports whether a drawn row continues the one above by wrapping.
func (t *Transcript) Joins(row int) bool {
	_, joins := t.row(row).line.Joins()
	return joins
}

// Glue returns the spaces that stood between a row that Joins and the one above.
func (t *Transcript) Glue(row int) string {
	spaces, _ := t.row(row).line.Joins()
	return strings.Repeat(" ", spaces)
}

// Gutter returns how many columns at the start of a drawn row are decoration.
func (t *Transcript) Gutter(row int) int { return t.row(row).line.Gutter() }

// Scroll moves down by that many rows, or up if it is negative. On reaching the
// end the transcript follows it again.
func (t *Transcript) Scroll(rows int) {
	t.refresh()
	t.view.scroll(rows)
	t.touch()
}

// Top goes to the start of the log.
func (t *Transcript) Top() {
	t.view.show(place{key: t.list.next(start), piece: gap})
	t.touch()
}

// End goes to the end, and follows it.
func (t *Transcript) End() {
	t.view.follow()
	t.view.marked = end
	t.touch()
}

// Jump goes to the message with that id, opens it and marks it.
func (t *Transcript) Jump(id int) {
	k, page, ok := t.list.locate(id)
	if !ok {
		return
	}
	t.list.folds.set(k, false)
	target := place{key: k, piece: gap}
	if page > 0 {
		target.piece = t.list.entry(k).block.PieceOfPage(page)
	}
	t.view.marked = k
	t.view.reach(target)
	t.touch()
}

// FoldAll folds all blocks, or opens them if that was done last. Blocks that
// come later are open.
func (t *Transcript) FoldAll() {
	t.refresh()
	t.list.folds.toggleAll(t.list.tail())
	if t.view.following {
		t.view.follow()
	} else {
		t.view.keepHeader(t.view.top.key)
	}
	t.touch()
}

// Click folds or opens the block on a drawn row, or names the hit there.
func (t *Transcript) Click(row int) (hit search.Hit, isHit bool) {
	p := t.row(row).place
	if p.piece == gap || !t.list.has(p.key) {
		return hit, false
	}
	if hit := t.list.entry(p.key).hit; hit != nil {
		return *hit, true
	}
	t.list.folds.set(p.key, !t.list.folded(p.key))
	t.view.keepHeader(p.key)
	t.touch()
	return hit, false
}

// Below says how far off the end is: "42 lines below", "1,204 messages below",
// or "" while the transcript follows it.
func (t *Transcript) Below() string {
	if t.view.following {
		return ""
	}
	t.refresh()
	return t.view.below()
}
