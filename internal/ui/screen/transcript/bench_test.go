package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/testkit"
)

var streams = []struct{ name, start, line string }{
	{"code", "```go\n", "\tif err := step(ctx, %d); err != nil { return err } // go on\n"},
	{"list", "", "- item %d has **bold** and `code` in it\n"},
	{"paragraph", "", "sentence %d has **bold** and `code` in it. "},
	{"table", "a|b\n-|-\n", "row %d|`code`\n"},
}

// TestAFrameCostsNoMoreLateInAStream counts allocations, which follow the work done.
func TestAFrameCostsNoMoreLateInAStream(t *testing.T) {
	for _, s := range streams[1:3] {
		cost := func(lines int) float64 {
			r := newRig(t, 120, 40)
			r.Apply(proto.Delta{Text: s.start + numbered(s.line, lines)})
			return testing.AllocsPerRun(200, func() {
				r.Apply(proto.Delta{Text: fmt.Sprintf(s.line, 0)})
				r.draw()
			})
		}
		if early, late := cost(100), cost(5000); late > 1.5*early {
			t.Errorf("%s: %.0f allocations a frame early, %.0f late", s.name, early, late)
		}
	}
}

// BenchmarkStream is a line's delta and its frame, after so many lines.
func BenchmarkStream(b *testing.B) {
	for _, s := range streams {
		for _, lines := range []int{100, 12_000} {
			b.Run(fmt.Sprint(s.name, "/", lines), func(b *testing.B) {
				r := newRig(b, 120, 40)
				r.Apply(proto.Delta{Text: s.start + numbered(s.line, lines)})
				r.draw()
				for b.Loop() {
					r.Apply(proto.Delta{Text: fmt.Sprintf(s.line, 0)})
					r.draw()
				}
			})
		}
	}
}

func BenchmarkDrawUnchanged(b *testing.B) {
	r := newRig(b, 120, 40)
	playTour(r)
	for r.draw(); b.Loop(); {
		r.draw()
	}
}

// BenchmarkLongChat has 100,000 messages, or a million with MUGEN_LONG=1.
func BenchmarkLongChat(b *testing.B) {
	count := 100_000
	if testkit.Long() {
		count = 1_000_000
	}
	r := newRig(b, 120, 40)
	for range count / 2 {
		r.write("", chat.Message{Kind: chat.User, Text: "what does this do?"})
		r.write("", chat.Message{Kind: chat.Reply, Text: "It **retries**:\n\n- once at `start`\n- then every minute"})
	}
	for name, step := range map[string]func(i int){
		"open":   func(int) { r.reopen(""); r.Intro(intro) },
		"top":    func(int) { r.reopen(""); r.Top() },
		"jump":   func(i int) { r.Jump(i * 7919 % count) },
		"pageUp": func(int) { r.Scroll(-40) },
	} {
		b.Run(name, func(b *testing.B) {
			r.reopen("")
			for i := 0; b.Loop(); i++ {
				step(i)
				r.draw()
				r.Below()
			}
		})
	}
}

// BenchmarkBig is the first frame of a huge message that is read from the store.
func BenchmarkBig(b *testing.B) {
	for name, messages := range map[string][]chat.Message{
		"16MB":      {{Kind: chat.User, Text: strings.Repeat("a line of a very long paste, 32\n", 1<<19)}},
		"1MBLine":   {{Kind: chat.Reply, Text: strings.Repeat("x", 1<<20)}},
		"1MBReply":  {{Kind: chat.Reply, Text: strings.Repeat(richReply, 1<<20/len(richReply))}},
		"oddCode":   {{Kind: chat.Reply, Text: "```ruby\n" + strings.Repeat(strings.Repeat(`"\(/[<<`, 70)+"\n", 2000)}},
		"10000Diff": {{Kind: chat.Tool, Text: "write {}"}, {Kind: chat.Echo, Text: "--- a\n+++ a\n@@ -0,0 +1,10000 @@\n" + numbered("+line %d\n", 10_000)}},
	} {
		r := newRig(b, 120, 40)
		for _, m := range messages {
			r.write("", m)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r.reopen("")
				r.draw()
			}
		})
	}
}
