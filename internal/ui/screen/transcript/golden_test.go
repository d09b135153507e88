package transcript_test

import (
	_ "embed"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/search"
)

var update = flag.Bool("update", false, "write the golden files anew")

//go:embed testdata/reply.md
var richReply string

const intro = `無限 mugen  one chat that never ends
  account   ada@example.org · Max plan, on Claude Code
  limits    5-hour 0% (resets 16:20) · weekly 11% (resets 2026-10-27)`

// playTour logs every kind of block, drawing as it goes.
func playTour(r *rig) {
	run := func(call, result string) {
		m := r.log(chat.Tool, call)
		r.draw()
		r.show(chat.Aside{Kind: chat.Timing, Call: m.ID, Took: 300 * time.Millisecond})
		r.answer(m, result)
	}
	stream := func(text string, thinking bool) {
		for _, c := range text {
			r.Apply(proto.Delta{Text: string(c), Thinking: thinking})
		}
		r.draw()
	}
	r.answer(r.log(chat.User, "!git status -s"), " M notes.txt\n(exit 0 in 0.1 s)")
	r.log(chat.User, "fix the typo in notes.txt")
	const thought = "One word is wrong. I will look at the file first, then change that line."
	stream(thought, true)
	r.show(chat.Aside{Kind: chat.Thought, Text: thought})
	run(`read {"path":"notes.txt"}`, "one\ntow\nthree\nfour\n[lines 1-4 of 4]")
	run(`edit {"edits":[{"path":"notes.txt","old":"tow","new":"two"}]}`,
		"--- notes.txt\n+++ notes.txt\n@@ -1,3 +1,3 @@\n one\n-tow\n+two, and then enough words to wrap on a phone\n three")
	run(`shell {"command":"make"}`, "\x1b[32m10%\r100%\x1b[0m\r\n\x1b]0;title\a\n(exit 0 in 0.4 s)")
	run(`shell {"device":"pi","command":"cd /srv/app && go test -run TestTheLongOne ./internal/...\necho done"}`, "error: FAIL\n(exit 1 in 0.2 s)")
	run(`shell {"command":"sleep 600"}`, "error: (cut in 9.0 s by the user)")
	run(`shell {"command":"sleep 600"}`, "error: (stopped in 2.0 s)")
	run(`read {"path":"gone"}`, "error: No such file: gone")
	run(`zoom {"id":0,"n":4}`, "error: interrupted: mugen quit")
	stream(richReply, false)
	r.log(chat.Reply, richReply)
	r.show(chat.Aside{Kind: chat.CacheLine, Usage: chat.Usage{CacheRead: 3900, Write1h: 595, Input: 2, Output: 30}})

	r.now = r.now.AddDate(0, 0, 1)
	r.log(chat.User, "have two agents check it\nand tell me what they find")
	run(`spawn {"tasks":["Review the change","Run the tests"]}`, "Started BraveOtter, CalmHeron.")
	review, test := r.agentCalls("BraveOtter", `read {"path":"client.go"}`), r.agentCalls("CalmHeron", `shell {"command":"go test ./..."}`)
	r.draw()
	r.logAs("CalmHeron", chat.Message{Kind: chat.Echo, Of: test.ID, Text: "ok\n(exit 0 in 3.1 s)"})
	r.logAs("BraveOtter", chat.Message{Kind: chat.Echo, Of: review.ID, Text: "package client\n[lines 1-1 of 1]"})
	r.log(chat.Work, "[CalmHeron]\nAll **12** tests pass.\n\nFull chat: zoom(\"CalmHeron\")")
	r.log(chat.Note, "Stopped by the user: BraveOtter.")
}

func playUnlogged(r *rig) {
	r.Hits([]search.Hit{
		{ID: 2, Kind: chat.User, Date: r.now, Snippet: "fix the typo in notes.txt"},
		{ID: 1, Agent: "CalmHeron", Kind: chat.Tool, Date: r.now, Snippet: "go test"},
	})
	r.Info("Keys\n  Alt-Enter, Shift-Enter, C-j  make a new line without sending\n  C-g                          stop")
	r.Error("Unknown command /mdoel: see /help.")
	call := r.log(chat.Tool, `shell {"command":"nix build"}`)
	r.Apply(proto.Status{Turn: proto.Activity{Calls: []proto.Running{{Call: call}}}})
	r.Apply(proto.Output{Call: call.ID, Tail: "building…\n"})
}

func golden(r *rig, name string) {
	path := "testdata/" + name + ".golden"
	if *update {
		if err := os.WriteFile(path, []byte(r.text()), 0o600); err != nil {
			r.tb.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		r.tb.Fatal(err)
	}
	r.wantText(string(want))
}

func TestGolden(t *testing.T) {
	for _, width := range []int{40, 80, 160} {
		r := newRig(t, width, 200)
		r.Intro(intro)
		playTour(r)
		playUnlogged(r)
		golden(r, fmt.Sprint("open-", width))
		r.FoldAll()
		golden(r, fmt.Sprint("folded-", width))
	}
}

func TestLoadedBlocksLookAsTheyDidLive(t *testing.T) {
	r := newRig(t, 80, 200)
	playTour(r)
	r.draw()
	live := r.cells.Render()
	r.reopen("")
	r.draw()
	if r.cells.Render() != live {
		t.Errorf("live:\n%s\nloaded:\n%s", live, r.cells.Render())
	}
}

func TestAnySize(t *testing.T) {
	r := newRig(t, 80, 24)
	r.Intro(intro)
	playTour(r)
	playUnlogged(r)
	for width := range 30 {
		r.resize(width, width%7*30)
		r.draw()
		r.Scroll(width*9 - 150)
		r.Click(width)
		r.Below()
	}
	r.resize(80, 24)
	r.End()
	r.find("building…")
}
