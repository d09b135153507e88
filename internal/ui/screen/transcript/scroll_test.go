package transcript_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
)

// TestScrollingIsAWindowOnTheWhole compares a small screen, moved at random,
// with one that is tall enough for everything.
func TestScrollingIsAWindowOnTheWhole(t *testing.T) {
	const height = 7
	r := newRig(t, 50, 1500)
	for range 3 {
		playTour(r)
		r.log(chat.Reply, numbered("- item %d\n", 200))
	}
	whole := strings.Split(r.text(), "\n")
	r.reopen("")
	r.resize(50, height)
	r.draw()
	random, top := rand.New(rand.NewPCG(1, 2)), len(whole)-height
	for range 1000 {
		step := random.IntN(401) - 200
		r.Scroll(step)
		top = min(max(top+step, 0), len(whole)-height)
		if got := r.rows(); !slices.Equal(got, whole[top:top+height]) {
			t.Fatalf("at row %d:\n%s", top, r.text())
		}
		if left := len(whole) - height - top; left == 0 {
			r.wantBelow("")
		} else if left > 1 && left < 100 {
			r.wantBelow(fmt.Sprint(left, " lines below"))
		}
	}
}

func TestTopJumpAndEnd(t *testing.T) {
	r := newRig(t, 20, 4)
	r.fill(1500)
	r.reopen("")
	r.Top()
	r.wantText("❯ message 0\n\n❯ message 1")
	r.wantBelow("1,498 messages below")
	r.Jump(700)
	r.wantText("❯ message 700\n\n❯ message 701")
	if marked, other := r.cells.CellAt(2, 1).Style, r.cells.CellAt(2, 3).Style; marked == other {
		t.Error("the target is not marked")
	}
	r.Jump(1500)
	r.find("message 700")
	r.Jump(1499)
	r.wantBelow("")
	r.Top()
	r.End()
	r.fill(1)
	r.wantText("❯ message 1499\n\n❯ message 1500")
}

func TestJumpFindsAPageAndAResult(t *testing.T) {
	r := newRig(t, 30, 70)
	long := r.log(chat.User, numbered("line %04d\n", 9000))
	result := r.answer(r.log(chat.Tool, `date {"id":1}`), "noon")
	r.fill(99)
	r.Jump(long.ID + 2)
	r.find("line 6000")
	r.Jump(result.ID)
	if r.find("▸ date") != 1 {
		t.Errorf("the screen shows:\n%s", r.text())
	}
}

func TestAHugePasteIsReadAsItShows(t *testing.T) {
	r := newRig(t, 50, 5)
	r.fill(1)
	paste := r.log(chat.User, numbered("line %09d\n", 100_000)) // 2,000 lines a page
	r.log(chat.Reply, "got it")
	for range 2 { // live, then loaded
		r.wantText("  line 000099997\n  line 000099998\n  line 000099999\n\n● got it")
		r.Jump(paste.ID + 20)
		r.Scroll(-1)
		if r.find("line 000039999") != 0 || r.find("line 000040000") != 1 {
			t.Fatalf("the screen shows:\n%s", r.text())
		}
		r.Click(0)
		r.wantText("❯ line 000000000\n  line 000000001\n  … about +99,998 lines (click to open)\n\n● got it")
		r.reopen("")
	}
}

func TestNothingMovesWhatIsBeingRead(t *testing.T) {
	r := newRig(t, 30, 5)
	r.fill(1)
	call := r.log(chat.Tool, `shell {"command":"make"}`)
	r.fill(10)
	r.draw()
	r.Scroll(-4)
	reading := r.text()
	r.Apply(proto.Output{Call: call.ID, Tail: "a\nb\nc"})
	r.wantText(reading)
	r.answer(call, numbered("%d\n", 50))
	r.fill(30)
	r.wantText(reading)

	reply := numbered("line %d\n", 1000)
	r.End()
	r.Apply(proto.Delta{Text: reply[:4000]})
	r.Scroll(-100)
	reading = r.text()
	r.Apply(proto.Delta{Text: reply[4000:]})
	r.wantText(reading)
	r.log(chat.Reply, reply)
	r.wantText(reading)
}

func TestFoldingKeepsTheHeader(t *testing.T) {
	r := newRig(t, 40, 14)
	r.fill(20)
	r.answer(r.log(chat.Tool, `zoom {"id":1}`), numbered("out %d\n", 8))
	header := r.find("▸ zoom")
	r.Click(header + 5)
	if r.find("▸ zoom") != header || r.find("│ … +6 lines (click to open)") != header+3 {
		t.Fatalf("folded:\n%s", r.text())
	}
	r.wantBelow("")
	r.fill(1)
	r.draw()
	r.Click(header)
	if r.find("▸ zoom") != header || r.find("out 7") != header+8 {
		t.Fatalf("opened:\n%s", r.text())
	}
	r.wantBelow("2 lines below")
}

func TestFoldingFromInsideShowsTheHeader(t *testing.T) {
	r := newRig(t, 40, 5)
	r.log(chat.User, numbered("line %d\n", 2000))
	r.draw()
	r.Click(2)
	r.wantText("❯ line 0\n  line 1\n  … +1,998 lines (click to open)")
	r.FoldAll()
	r.FoldAll()
	r.find("line 1999")
}

func TestResizeKeepsThePlace(t *testing.T) {
	r := newRig(t, 100, 5)
	r.log(chat.Reply, numbered("line %d has a good many more words in it than a phone can show in one row\n", 300))
	r.draw()
	r.Scroll(-120)
	top := r.rows()[0][:11]
	for _, width := range []int{20, 45, 160} {
		r.resize(width, width/5)
		if r.find(top) != 0 {
			t.Errorf("at %d columns %q left the top:\n%s", width, top, r.text())
		}
	}
}

func TestMemoryStaysBounded(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	r := newRig(t, 80, 40)
	before := heap()
	check := func(when string) {
		if grown := heap() - before; grown > 8<<20 {
			t.Errorf("the heap grew by %d MB %s", grown>>20, when)
		}
	}
	for range 600 {
		r.log(chat.User, numbered("%d"+strings.Repeat(".", 70)+"\n", 300))
	}
	check("while nothing was drawn")
	for id := range 600 {
		r.Jump(id)
		r.draw()
	}
	check("while scrolling")
	runtime.KeepAlive(r)
}
