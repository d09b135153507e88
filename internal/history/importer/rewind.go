package importer

import (
	"iter"
	"slices"
)

// turns finds what the user rewound in a Claude Code transcript. A turn is a
// prompt and all that descends from it up to the next prompt, so that parallel
// tool calls, which also fork, are not taken for branches.
type turns struct {
	all    []turn      // all[0] holds what comes before any prompt
	turnOf map[key]int // by a record's uuid
	runs   []run       // in the order of the entries
}

type turn struct {
	parent int
	after  key // the record that its prompt follows; 0 if none
}

// A run is entries of one turn, up to the next run.
type run struct{ from, turn int }

func newTurns() turns {
	return turns{all: make([]turn, 1), turnOf: map[key]int{}, runs: make([]run, 1)}
}

func (t *turns) current() int { return t.runs[len(t.runs)-1].turn }

// link returns the turn of a record. The first word on a uuid stands.
func (t *turns) link(uuid, parent string, isPrompt bool) int {
	self, after := keyOf(uuid), keyOf(parent)
	if known, ok := t.turnOf[self]; ok {
		return known
	}
	index, linked := t.turnOf[after]
	if !linked {
		index = t.current()
	}
	if uuid == "" {
		return index
	}
	if isPrompt {
		if parent == "" {
			index, after = 0, 0
		}
		t.all = append(t.all, turn{index, after})
		index = len(t.all) - 1
	}
	t.turnOf[self] = index
	return index
}

// rewound yields the ranges, out of size entries, that were abandoned. Of the
// prompts that follow one record the last is live, unless the transcript ends
// under another.
func (t *turns) rewound(size int) iter.Seq2[int, int] {
	live := map[key]int{}
	for i, turn := range t.all {
		live[turn.after] = i
	}
	for i := t.current(); i > 0; i = t.all[i].parent {
		live[t.all[i].after] = i
	}
	dead := make([]bool, len(t.all))
	for i, turn := range t.all {
		dead[i] = dead[turn.parent] || turn.after != 0 && live[turn.after] != i
	}
	return func(yield func(from, to int) bool) {
		for _, run := range slices.Backward(t.runs) {
			if dead[run.turn] && !yield(run.from, size) {
				return
			}
			size = run.from
		}
	}
}
