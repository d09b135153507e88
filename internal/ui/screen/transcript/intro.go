package transcript

import "mugen/internal/ui/screen/block"

// An intro is the opening status. It starts out at the end of the log, and
// moves up once the screen's size is known.
type intro struct {
	key, home key  // where it is and where it started; zero if there is none
	due       bool // it has yet to move
}

// introSlack is the rows kept free, so that the screen stays still if the intro
// grows a little.
const introSlack = 2

// Intro sets the opening status. It stands before as many of the last messages
// as fit on the first screen with it.
func (t *Transcript) Intro(text string) {
	v, in := &t.view, &t.intro
	if in.home == (key{}) {
		in.home = t.list.tail()
		in.key, in.due = in.home, true
	}
	t.list.put(in.key, &entry{block: block.Intro(text)})
	if v.following && v.pinned && v.top.key == in.key && v.lastRows(v.height).compare(v.top) > 0 {
		t.moveIntro(in.home) // it has outgrown its place
		in.due = true
	}
	t.touch()
}

func (t *Transcript) placeIntro() {
	t.intro.due = false
	if !t.view.following {
		return
	}
	t.view.follow()
	first := t.view.lastRows(max(t.view.height-introSlack, 0))
	k := first.key
	if first.piece != gap {
		k = t.list.next(k)
	}
	for k.compare(t.intro.home) < 0 && k.rank != messageRank && t.list.prev(k) != start {
		k = t.list.next(k)
	}
	if k.compare(t.intro.home) < 0 {
		k = key{at: k.at, rank: k.rank - k.rank%2} // just before it
		t.moveIntro(k)
		t.view.top, t.view.pinned = place{key: k}, true
	}
	t.touch()
}

func (t *Transcript) moveIntro(to key) {
	if e := t.list.take(t.intro.key); e != nil {
		t.list.put(to, e)
	}
	t.intro.key = to
}
