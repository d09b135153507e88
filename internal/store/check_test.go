package store_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// smallChat returns a closed chat of four messages with its tree, view and an agent.
func smallChat(t *testing.T) *rig {
	r := newRig(t).open()
	for id := range 4 {
		r.say(fmt.Sprint("text ", id))
		r.must(r.AddNodes(chat.Node{Span: chat.Leaf(id), Text: fmt.Sprint("user: text ", id)}))
		_, err := r.Log(agent).Append(chat.Message{Kind: chat.Note, Text: fmt.Sprint("step ", id)})
		r.must(err)
	}
	r.must(r.AddNodes(chat.Node{Span: chat.Span{N: 2}, Text: "left"}, chat.Node{Span: chat.Span{ID: 2, N: 2}, Text: "right"}, chat.Node{Span: chat.Span{N: 4}, Text: "all"}))
	r.must(r.SaveView(store.View{Parts: []chat.Span{{N: 2}, {ID: 2, N: 2}}, Goal: "ship", Agents: []string{agent}}))
	r.close()
	return r
}

func TestSoundChatIsWhole(t *testing.T) {
	report := smallChat(t).wantWhole()
	if report.Messages != 4 || report.Summaries != 7 || report.AgentLogs != 1 || len(report.Notes) > 0 {
		t.Errorf("%+v", report)
	}
}

func TestEachFaultIsPlacedAndRepaired(t *testing.T) {
	for name, c := range map[string]struct {
		damage   func(*rig)
		fault    string
		rewrites string
	}{
		"index":         {func(r *rig) { r.write("main.idx", r.read("main.idx")[16:], r.read("main.idx")[:16]) }, "main.idx: wrong in 4 slots", "[]"},
		"tree index":    {func(r *rig) { r.write("tree.idx", strings.Repeat("\x00", 16), r.read("tree.idx")[16:]) }, "tree.idx: wrong in 1 slot", "[]"},
		"message":       {func(r *rig) { r.edit(mainFile, `"text 1"`, `"text 1`) }, "main: 1 message missing, from id 1", "[]"},
		"agent":         {func(r *rig) { r.edit(agentFile, `"step 2"`, `"step 2`) }, agentFile + ": 1 message missing, from id 2", "[]"},
		"line":          {func(r *rig) { r.edit(treeFile, `"left"`, `"left`) }, "tree: 1 line missing under 0+4", "[0+2]"},
		"another leaf":  {func(r *rig) { r.dropChecksums(); r.edit(treeFile, "text 3", "other!") }, "tree: line 3+1 is not its message", "[3+1 2+2 0+4]"},
		"view":          {func(r *rig) { r.edit("view.json", "[1,1]", "[1,7]") }, "view.json: line 14+2", "[]"},
		"unread view":   {func(r *rig) { r.write("view.json", "{") }, "view.json is damaged", "[]"},
		"unknown agent": {func(r *rig) { r.must(os.Remove(r.path(agentFile))) }, `"BraveOtter" is at work but has no log`, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := smallChat(t)
			c.damage(r)
			log := r.read(mainFile)
			r.wantIn(strings.Join(r.check(r.reader()).Faults, "\n"), c.fault)
			r.must(r.open().Repair(r.check(r.Store)))
			r.open().wantWhole()
			if got := fmt.Sprint(r.Rewrites()); got != c.rewrites || !strings.HasPrefix(r.read(mainFile), log) {
				t.Errorf("rewrites %s, want %s; the log is\n%s", got, c.rewrites, r.read(mainFile))
			}
			if view, ok := r.LoadView(); ok && view.Goal != "ship" {
				t.Error("the goal is gone")
			}
		})
	}
}

func TestLostMessageKeepsItsLineAndCanBePutBack(t *testing.T) {
	r := smallChat(t)
	r.edit(mainFile, `"text 1"`, `"text 1`)
	r.must(r.open().Repair(r.check(r.Store)))
	r.wantIn(texts(t, r.Log(""))[1], "lost", "user: text 1")
	r.close()
	r.edit(mainFile, `"text 1`, `"text 1"`)
	r.open().wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3")
}

func TestHarmlessDamageIsNoted(t *testing.T) {
	r := smallChat(t).open()
	_, err := r.Append(chat.Message{Kind: chat.User, Text: "look", Images: []string{"gone.png"}})
	r.must(err)
	r.close()
	r.dropChecksums()
	r.edit(mainFile, "look", "look here")
	r.write(mainFile, r.read(mainFile), "{\"kind\n")
	r.write("main/2026-10-21 (conflict).jsonl", "")
	r.wantIn(strings.Join(r.wantWhole().Notes, "\n"), "skipped the line at byte", "message 4 was edited", `"gone.png"`, "(conflict)")
}

func TestStandInsAreQueuedUntilWrittenAgain(t *testing.T) {
	r := smallChat(t).open()
	left := chat.Span{N: 2}
	r.must(r.AddNodes(chat.Node{Span: left, Text: "excerpt", Origin: chat.StandIn}))
	report := r.open().check(r.Store)
	r.must(r.Repair(report))
	if report.StandIns != 1 || r.wantWhole().StandIns != 0 {
		t.Errorf("%d stand-ins, and %d once they are queued", report.StandIns, r.wantWhole().StandIns)
	}
	r.must(r.AddNodes(chat.Node{Span: left, Text: "summary"}))
	if got := r.open().Rewrites(); !slices.Equal(got, []chat.Span{{N: 4}}) {
		t.Errorf("%v are still to be written", got)
	}
}

func TestWrongIndexHealsWhenRead(t *testing.T) {
	r := smallChat(t)
	r.write("main.idx", r.read("main.idx")[16:], r.read("main.idx")[:16])
	r.open().wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3")
}

func TestCheckBesideAWriter(t *testing.T) {
	r := smallChat(t).open()
	done := make(chan error)
	go func() {
		var err error
		for id := 4; id < 400 && err == nil; id++ {
			text := strings.Repeat("long ", 1000)
			_, err = r.Append(chat.Message{Kind: chat.User, Text: text})
			if err == nil {
				err = r.AddNodes(chat.Node{Span: chat.Leaf(id), Text: "short"})
			}
		}
		done <- err
	}()
	for {
		select {
		case err := <-done:
			r.must(err)
			return
		default:
			r.wantWhole()
		}
	}
}
