package prompt_test

import (
	"testing"

	"mugen/internal/memory"
	"mugen/internal/prompt"
	"mugen/internal/store"
	"mugen/internal/testkit/bigchat"
)

// BenchmarkView lays out a full view, as each turn does before its request.
func BenchmarkView(b *testing.B) {
	dir := b.TempDir()
	if err := bigchat.Write(dir, 5000); err != nil {
		b.Fatal(err)
	}
	st := must(store.Open(dir, store.Options{}))
	defer st.Close()
	view, _ := prompt.Snap(st, memory.Restore(st, memory.ChatBounds, nil, memory.Saved{}, st.Count()), st.Count(), nil)
	turn := prompt.Turn{View: view}
	b.SetBytes(int64(len(textOf(turn.Blocks()))))
	for b.Loop() {
		turn.Blocks()
	}
}
