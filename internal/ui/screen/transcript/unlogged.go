package transcript

import (
	"maps"
	"slices"

	"mugen/internal/search"
	"mugen/internal/ui/screen/block"
)

// The keys of the drafts: what the model is still writing.
var (
	thinking = key{at: live, rank: 0}
	replying = key{at: live, rank: 2}
)

const (
	// afterDrafts is the rank of what is added while there is a draft.
	afterDrafts = 4
	// mostUnlogged is how many unlogged blocks are kept; the oldest go first.
	mostUnlogged = 500
)

// Info adds preformatted lines at the end.
func (t *Transcript) Info(text string) { t.add(&entry{block: block.Info(text)}) }

// Error adds an error's text at the end.
func (t *Transcript) Error(text string) { t.add(&entry{block: block.Error(text)}) }

// Hits adds a search's hits at the end, for Click to name.
func (t *Transcript) Hits(hits []search.Hit) {
	for _, hit := range hits {
		t.add(&entry{block: block.Hit(hit), hit: &hit})
	}
}

func (t *Transcript) add(e *entry) {
	k := t.list.tail()
	if t.list.drafting() {
		k.at, k.rank = live, afterDrafts
	}
	if len(t.list.unlogged) >= mostUnlogged {
		t.list.take(slices.MinFunc(slices.Collect(maps.Keys(t.list.unlogged)), key.compare))
	}
	t.list.put(k, e)
	t.touch()
}

func (l *list) drafting() bool { return l.unlogged[thinking] != nil || l.unlogged[replying] != nil }

func (l *list) put(k key, e *entry) {
	l.unlogged[k] = e
	delete(l.keys, k.at)
}

func (l *list) take(k key) *entry {
	e := l.unlogged[k]
	delete(l.unlogged, k)
	delete(l.keys, k.at)
	return e
}

func (t *Transcript) write(delta string, isThought bool) {
	k, newBlock := replying, block.Reply
	if isThought {
		k, newBlock = thinking, block.Thought
	}
	if t.list.unlogged[k] == nil {
		t.list.put(k, &entry{block: newBlock("")})
	}
	t.list.unlogged[k].block.Write(delta)
	t.touch()
}

// endDraft drops a draft for the block that replaces it, if any. What was added
// meanwhile goes to the log's end.
func (t *Transcript) endDraft(draft, successor key) {
	if t.list.take(draft) == nil {
		return
	}
	t.rename(draft, successor)
	t.touch()
	if t.list.drafting() {
		return
	}
	for _, k := range t.list.keysAt(live) {
		moved := t.list.tail()
		t.list.put(moved, t.list.take(k))
		t.rename(k, moved)
	}
}

// rename hands a block's place on the screen, and its fold, to another key.
func (t *Transcript) rename(from, to key) {
	if t.view.top.key == from {
		t.view.top.key = to
	}
	if folded, ok := t.list.folds.clicked[from]; ok {
		t.list.folds.set(to, folded)
		delete(t.list.folds.clicked, from)
	}
}
