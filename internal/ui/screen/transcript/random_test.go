package transcript_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
)

// happen makes something happen in the chat.
func happen(r *rig, random *rand.Rand, calls *[]chat.Message) {
	text := numbered("some *words* %d\n", 1+random.IntN(3)*random.IntN(40))
	switch random.IntN(9) {
	case 0:
		r.log([]chat.Kind{chat.User, chat.Reply, chat.Note, chat.Work}[random.IntN(4)], text)
	case 1:
		*calls = append(*calls, r.log(chat.Tool, `shell {"command":"ls"}`))
	case 2:
		if n := len(*calls); n > 0 {
			i := random.IntN(n)
			r.answer((*calls)[i], text+"(exit 0 in 0.1 s)")
			*calls = append((*calls)[:i], (*calls)[i+1:]...)
		}
	case 3:
		r.Apply(proto.Delta{Text: text, Thinking: random.IntN(2) == 0})
	case 4:
		r.Apply(proto.Void{})
	case 5:
		r.show(chat.Aside{Kind: chat.Thought, Text: fmt.Sprint(random.Int(), text)})
	case 6:
		call := r.agentCalls("Ann", `date {"id":1}`)
		r.draw()
		r.logAs("Ann", chat.Message{Kind: chat.Echo, Of: call.ID, Text: text})
	case 7:
		r.now = r.now.AddDate(0, 0, 1)
	}
}

// TestAnyOrderOfThings ends with the same screen as a transcript that only read
// the store, and lets the user do anything on the way without a blank screen.
func TestAnyOrderOfThings(t *testing.T) {
	for seed := range uint64(20) {
		r, random := newRig(t, 40, 10), rand.New(rand.NewPCG(seed, 0))
		r.fill(1)
		var calls []chat.Message
		moves := []func(){
			r.Top, r.End, r.FoldAll,
			func() { r.Scroll(random.IntN(81) - 40) },
			func() { r.Click(random.IntN(12)) },
			func() { r.Jump(random.IntN(r.store.Count())) },
			func() { r.resize(10+random.IntN(60), 5+random.IntN(20)) },
			func() { r.Below() },
		}
		if seed%2 == 1 {
			moves = append(moves, func() { r.Info("info") }, func() { r.Intro(intro) })
		}
		for step := range 300 {
			happen(r, random, &calls)
			moves[random.IntN(len(moves))]()
			if random.IntN(2) == 0 && r.text() == "" {
				t.Fatalf("seed %d: blank at step %d", seed, step)
			}
		}
		if seed%2 == 1 {
			continue
		}
		r.Apply(proto.Void{})
		r.resize(40, 400)
		r.End()
		r.FoldAll()
		once := r.text()
		r.FoldAll()
		twice := r.text()
		r.reopen("")
		if r.text() != once && r.text() != twice {
			t.Fatalf("seed %d: loaded:\n%s\nlive:\n%s\nor:\n%s", seed, r.text(), once, twice)
		}
	}
}
