package prompt

import (
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
	"mugen/internal/memory"
	"mugen/internal/model"
)

// A goal check reads the latest messages themselves, since the proof is there.
const (
	latestBytes = 24_000
	latestClip  = 4000
)

// GoalCheck returns the message that asks whether a goal is met.
func GoalCheck(view Snapshot, goal string) []model.Block {
	var latest []string
	from := view.end()
	for size := 0; from > 0 && size < latestBytes; {
		from--
		leaf := chat.Node{Span: chat.Leaf(from), Text: excerpt(view.store, from, latestClip)}
		line := memory.Explain(view.store, leaf).Render()
		latest = append(latest, line)
		size += len(line)
	}
	slices.Reverse(latest)
	return append(view.blocks(func(id int) bool { return id >= from }),
		text(section("The latest messages:", escape.Latest, strings.Join(latest, "\n"))),
		text("Goal check: is this goal met?\n\n"+escape.Frame(goal)))
}
