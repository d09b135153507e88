package memory

import (
	"cmp"
	"maps"
	"slices"

	"mugen/internal/chat"
)

// Fold merges lines until the view is down to its lower bound, or no pair has
// a parent yet.
func (v *View) Fold() {
	lines, _ := v.merged()
	v.replace(lines)
	v.batch = v.size > v.bounds.Low
}

// merged returns what a fold would leave.
func (v *View) merged() (lines []Line, size int) {
	shown := make(map[chat.Span]Line, len(v.lines))
	pairs := ranking{imports: v.imports, count: v.Reach()}
	show := func(line Line) {
		shown[line.Span], size = line, size+len(line.Text)
		left, right := line.Parent().Halves()
		if shown[left].N > 0 && shown[right].N > 0 {
			pairs.add(line.Parent())
		}
	}
	for _, line := range v.lines {
		if line.State == Held {
			line = v.lineAt(line.Span)
		}
		show(line)
	}
	for size > v.bounds.Low && len(pairs.queue) > 0 {
		parent, built := v.tree.Node(pairs.takeMostDue())
		if !built {
			continue
		}
		left, right := parent.Halves()
		size -= len(shown[left].Text) + len(shown[right].Text)
		delete(shown, left)
		delete(shown, right)
		show(Line{parent, Built})
	}
	return inOrder(shown), size
}

// unbuiltWeight is about what a line without text takes up in a request.
const unbuiltWeight = 128

func weight(line Line) int {
	if line.State != Built {
		return unbuiltWeight
	}
	return len(line.Text)
}

// swollen reports whether the view is far beyond what folding is meant for:
// it was lost, or the summariser has been away for very long.
func (v *View) swollen() bool { return v.size+v.unbuilt*unbuiltWeight > 2*v.bounds.High }

// layOut makes the view anew from the top of the tree, at a cost that does not
// depend on count: every leaf if they all fit, or else what a fold would leave.
func (v *View) layOut(count int) {
	lines, whole := v.opened(count, v.bounds.High)
	if !whole {
		lines, _ = v.opened(count, v.bounds.Low)
	}
	v.replace(lines)
	v.batch = false
}

// opened runs a fold backwards: from the roots, it opens the line that would
// have been merged last, for as long as the budget allows.
func (v *View) opened(count, budget int) (lines []Line, whole bool) {
	shown := make(map[chat.Span]Line)
	pairs := ranking{imports: v.imports, count: count}
	show := func(line Line) {
		shown[line.Span], budget = line, budget-weight(line)
		if line.N > 1 && (line.State == Built || !v.imports.Hold(line.Span)) {
			pairs.add(line.Span)
		}
	}
	for _, root := range chat.Cover(0, count) {
		show(v.lineAt(root))
	}
	for len(pairs.queue) > 0 {
		parent := pairs.takeLeastDue()
		l, r := parent.Halves()
		left, right := v.lineAt(l), v.lineAt(r)
		budget += weight(shown[parent])
		if weight(left)+weight(right) > budget {
			return inOrder(shown), false
		}
		delete(shown, parent)
		show(left)
		show(right)
	}
	return inOrder(shown), true
}

func inOrder(shown map[chat.Span]Line) []Line {
	return slices.SortedFunc(maps.Values(shown), func(a, b Line) int { return a.ID - b.ID })
}

// A ranking orders pairs of lines, named by their parents, by how due their
// merge is.
type ranking struct {
	imports Imports
	count   int    // messages in the view
	queue   []pair // least due first
}

type pair struct {
	parent chat.Span
	due    float64 // exact, since the divisor is a power of two
}

// add ranks a pair by its age in units of one of its halves; of two equals the
// older is more due. Imports count as having come before the whole chat, so
// that they age no real message.
func (r *ranking) add(parent chat.Span) {
	age := r.count - parent.ID - r.imports.count(parent.ID, r.count)
	if r.imports.Hold(parent) {
		age = r.count - r.imports.count(0, parent.ID)
	}
	p := pair{parent, float64(age+1) / float64(parent.N/2)}
	i, _ := slices.BinarySearchFunc(r.queue, p, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.due, b.due), b.parent.ID-a.parent.ID)
	})
	r.queue = slices.Insert(r.queue, i, p)
}

func (r *ranking) takeMostDue() chat.Span {
	last := len(r.queue) - 1
	p := r.queue[last]
	r.queue = r.queue[:last]
	return p.parent
}

func (r *ranking) takeLeastDue() chat.Span {
	p := r.queue[0]
	r.queue = r.queue[1:]
	return p.parent
}
