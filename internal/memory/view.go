package memory

import (
	"slices"

	"mugen/internal/chat"
)

// Bounds say when a view folds: over High bytes, down to Low.
type Bounds struct{ Low, High int }

// The bounds of the chat's view and of the summariser's.
var (
	ChatBounds      = Bounds{64_000, 128_000}
	CompactorBounds = Bounds{16_000, 32_000}
)

// A Line is a node of a view. Only a Built line has text.
type Line struct {
	chat.Node
	State State
}

// State says what a line shows.
type State uint8

// The states of a line.
const (
	Built State = iota
	// Pending is a leaf whose summary is on its way, and is filled in on arrival.
	Pending
	// Held is a placeholder for a stretch too long to wait for: an import, or
	// what piled up in a long outage. It is replaced only at a fold.
	Held
)

// A View is a run of lines that covers the messages from the first on, each
// once. Between folds it changes only at its end, which keeps it cached.
type View struct {
	tree    Tree
	bounds  Bounds
	imports Imports

	lines   []Line
	size    int  // bytes of text
	unbuilt int  // lines without text
	batch   bool // a fold has not reached Low yet
	folds   int
}

// Saved is what a view is restored from.
type Saved struct {
	Parts []chat.Span
	Held  []chat.Span
	Batch bool
}

// Restore returns the view of count messages that was saved, with what has
// been logged since at its end. From the zero Saved it lays one out anew.
func Restore(tree Tree, bounds Bounds, imports Imports, saved Saved, count int) *View {
	v := &View{tree: tree, bounds: bounds, imports: imports, batch: saved.Batch}
	listed, reach := make(map[chat.Span]State, len(saved.Parts)), 0
	for _, s := range saved.Parts {
		listed[s], reach = Built, max(reach, min(s.End(), count))
	}
	for _, s := range saved.Held {
		if _, ok := listed[s]; ok {
			listed[s] = Held
		}
	}
	for _, root := range chat.Cover(0, reach) {
		v.descend(root, listed)
	}
	v.grow(count)
	v.foldIfWorthIt()
	return v
}

// descend appends the listed lines under s, and leaves where none is listed.
func (v *View) descend(s chat.Span, listed map[chat.Span]State) {
	if v.swollen() {
		return
	}
	state, isListed := listed[s]
	line := v.lineAt(s)
	switch {
	case state == Held:
		v.push(placeholder(s))
	case s.N == 1, isListed && line.State == Built, line.State == Held && v.imports.Hold(s):
		v.push(line)
	default:
		left, right := s.Halves()
		v.descend(left, listed)
		v.descend(right, listed)
	}
}

// Extend takes in the messages up to count, and folds if that is due.
func (v *View) Extend(count int) {
	if count <= v.Reach() {
		return
	}
	v.grow(count)
	if v.size > v.bounds.High || v.batch {
		v.Fold()
	}
}

func (v *View) grow(count int) {
	for id := v.Reach(); id < count && !v.swollen(); id = v.Reach() {
		im, imported := v.imports.At(id)
		if !imported {
			v.push(v.lineAt(chat.Leaf(id)))
			continue
		}
		for _, s := range chat.Cover(id, min(im.To, count)) {
			v.push(placeholder(s))
		}
	}
	if v.swollen() {
		v.layOut(count)
	}
}

// Take tells the view of nodes that were just added to the tree.
func (v *View) Take(nodes ...chat.Node) {
	for _, node := range nodes {
		if i, ok := Covering(v.lines, node.ID); ok && v.lines[i].Span == node.Span && v.lines[i].State != Held {
			v.tally(v.lines[i], -1)
			v.lines[i] = Line{node, Built}
			v.tally(v.lines[i], +1)
		}
	}
	v.foldIfWorthIt()
}

// foldIfWorthIt folds if that is worth a cache write: once every placeholder has its
// summary, or when an overfull view can get far down in one go.
func (v *View) foldIfWorthIt() {
	if v.placeholdersBuilt() {
		v.layOut(v.Reach())
	}
	if v.size <= v.bounds.High {
		return
	}
	if lines, size := v.merged(); size <= max(v.bounds.Low, v.size-v.bounds.High) {
		v.replace(lines)
	}
	v.batch = v.size > v.bounds.Low
}

func (v *View) placeholdersBuilt() bool {
	found := false
	for _, line := range slices.Backward(v.lines) {
		if line.State == Held {
			_, found = v.tree.Node(line.Span)
			if !found {
				return false
			}
		}
	}
	return found
}

// Lines returns the lines, oldest first. They are valid until the view changes.
func (v *View) Lines() []Line { return v.lines }

// Size returns the bytes of the lines' text.
func (v *View) Size() int { return v.size }

// Folds counts the times that lines were merged or replaced.
func (v *View) Folds() int { return v.folds }

// Reach returns the number of messages covered.
func (v *View) Reach() int {
	if len(v.lines) == 0 {
		return 0
	}
	return v.lines[len(v.lines)-1].End()
}

// Settled returns the id of the first Pending line, or else the reach.
func (v *View) Settled() int {
	if i := slices.IndexFunc(v.lines, func(l Line) bool { return l.State == Pending }); i >= 0 {
		return v.lines[i].ID
	}
	return v.Reach()
}

// Save returns what Restore needs.
func (v *View) Save() Saved {
	saved := Saved{Parts: make([]chat.Span, len(v.lines)), Batch: v.batch}
	for i, line := range v.lines {
		saved.Parts[i] = line.Span
		if line.State == Held {
			saved.Held = append(saved.Held, line.Span)
		}
	}
	return saved
}

// Covering returns the index of the line that covers a message.
func Covering(lines []Line, id int) (index int, ok bool) {
	index, _ = slices.BinarySearchFunc(lines, id+1, func(l Line, end int) int { return l.End() - end })
	return index, index < len(lines)
}

// lineAt returns the line for s as the tree stands.
func (v *View) lineAt(s chat.Span) Line {
	if node, built := v.tree.Node(s); built {
		return Line{node, Built}
	}
	if s.N == 1 && !v.imports.Hold(s) {
		return Line{chat.Node{Span: s}, Pending}
	}
	return placeholder(s)
}

func placeholder(s chat.Span) Line { return Line{chat.Node{Span: s}, Held} }

func (v *View) push(line Line) {
	v.lines = append(v.lines, line)
	v.tally(line, +1)
}

func (v *View) tally(line Line, sign int) {
	v.size += sign * len(line.Text)
	if line.State != Built {
		v.unbuilt += sign
	}
}

func (v *View) replace(lines []Line) {
	if slices.Equal(lines, v.lines) {
		return
	}
	v.lines, v.size, v.unbuilt = lines, 0, 0
	for _, line := range lines {
		v.tally(line, +1)
	}
	v.folds++
}
