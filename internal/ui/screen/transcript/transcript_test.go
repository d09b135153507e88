package transcript_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/search"
)

func TestParallelCallsFindTheirResults(t *testing.T) {
	r := newRig(t, 24, 10)
	r.fill(1)
	one, two := r.log(chat.Tool, `date {"id":1}`), r.log(chat.Tool, `date {"id":2}`)
	r.answer(two, "second")
	r.answer(one, "first")
	const want = "❯ message 0\n\n▸ date  1              ✓\n  │ first\n\n▸ date  2              ✓\n  │ second"
	r.wantText(want)
	r.reopen("")
	r.wantText(want)
}

func TestAPeersResultFollowsItsCall(t *testing.T) {
	r := newRig(t, 24, 10)
	r.log(chat.Tool, `date {"id":0}`)
	r.log(chat.Tool, `mcp__mugen__date {"id":1}`)
	r.log(chat.Echo, "noon")
	r.log(chat.Echo, "stray")
	r.wantText("▸ date  0\n\n▸ date  1              ✓\n  │ noon\n\n▸ result               ✓\n  │ stray")
}

func TestALateResultShowsWhereItCame(t *testing.T) {
	r := newRig(t, 24, 3)
	r.fill(1)
	call := r.log(chat.User, "!make")
	r.fill(300)
	r.answer(call, "built\n(exit 0 in 9.0 s)")
	r.wantText("❯ !make          ✓ 9.0 s\n  │ built")
}

func TestImportedMessagesAreMarked(t *testing.T) {
	r := newRig(t, 40, 10)
	date := time.Date(2025, 3, 4, 9, 0, 0, 0, time.UTC)
	_, err := r.store.Import("ChatGPT", func(yield func(chat.Message, error) bool) {
		_ = yield(chat.Message{Kind: chat.User, Text: "hi", Date: date}, nil) &&
			yield(chat.Message{Kind: chat.Reply, Text: "hello", Date: date}, nil)
	})
	if err != nil {
		t.Fatal(err)
	}
	r.reopen("")
	r.wantText(`     ──── Tuesday 4 March 2025 ────
                                imported
❯ hi
                                imported
● hello`)
}

func TestEventsForWhatWasLoadedAreNotDoubled(t *testing.T) {
	r := newRig(t, 20, 10)
	events := []proto.Event{
		proto.Delta{Text: "hm", Thinking: true}, r.show(chat.Aside{Kind: chat.Thought, Text: "hm"}),
		proto.Delta{Text: "yes"}, r.write("", chat.Message{Kind: chat.Reply, Text: "yes"}),
		r.show(chat.Aside{Kind: chat.Thought, Text: "and"}),
	}
	r.reopen("")
	for _, e := range events {
		r.draw()
		r.Apply(e)
	}
	r.wantText("✻ hm\n\n● yes\n\n✻ and")
}

func TestDrafts(t *testing.T) {
	r := newRig(t, 20, 10)
	r.Apply(proto.Delta{Text: "false start"})
	r.wantText("● false start")
	r.Apply(proto.Void{})
	r.wantText("")
	r.Apply(proto.Delta{Text: "\n\nagain\n\n"})
	r.Apply(proto.Notice{Text: "meanwhile"})
	r.Apply(proto.Delta{Text: "more"})
	const want = "● again\n\n  more\n\n※ meanwhile"
	r.wantText(want)
	r.log(chat.Reply, "again\n\nmore")
	r.fill(1)
	r.wantText(want + "\n\n❯ message 1")
}

func TestAnAgentsCall(t *testing.T) {
	r := newRig(t, 50, 10)
	call := r.agentCalls("Ann", `shell {"command":"ls"}`)
	r.Apply(proto.Status{Agents: []proto.Activity{{Agent: "Ann", Calls: []proto.Running{{Call: call}}}}})
	r.wantText("▸ [Ann] shell  ls                         running…")
	r.Apply(proto.Output{Agent: "Ann", Call: call.ID, Tail: "a\n"})
	r.Apply(proto.Delta{Agent: "Ann", Text: "unseen"})
	if r.Dirty() {
		t.Error("what does not show made the transcript dirty")
	}
	r.Click(0)
	r.find("│ a")
	r.logAs("Ann", chat.Message{Kind: chat.Echo, Of: call.ID, Text: "a\nb\n(exit 0 in 0.1 s)"})
	r.wantText("▸ [Ann] shell  ls                          ✓ 0.1 s\n  │ a\n  │ b")
	r.reopen("Ann")
	r.fill(1)
	r.wantText("※ subagent\n\n▸ shell  ls                                ✓ 0.1 s\n  │ a\n  │ b")
}

func TestOnlyTheUsersWordsLookLikeTheirs(t *testing.T) {
	r := newRig(t, 30, 10)
	r.logAs("", chat.Message{Kind: chat.User, Text: "review\n\n+new", Piped: 3})
	r.wantText("❯ review\n\n  [piped in]\n  +new")
	r.logAs("Ann", chat.Message{Kind: chat.User, Text: "dig"})
	r.reopen("Ann")
	r.logAs("Ann", chat.Message{Kind: chat.User, Text: "!deeper"})
	r.wantText("task ❯ dig\n\ntask ❯ !deeper")
}

func TestDirty(t *testing.T) {
	r := newRig(t, 20, 5)
	for i, change := range []func(){func() {}, func() { r.fill(9) }, r.Top, r.FoldAll, func() { r.theme.SetDark(false) }} {
		change()
		if !r.Dirty() {
			t.Errorf("change %d left it clean", i)
		}
		r.draw()
		r.Apply(proto.Status{Messages: i})
		if r.Dirty() {
			t.Errorf("dirty after drawing change %d", i)
		}
	}
}

func TestIntroSharesTheFirstScreen(t *testing.T) {
	r := newRig(t, 30, 10)
	r.fill(50)
	r.reopen("")
	r.Intro("title\n  account  …")
	r.wantText("title\n  account  …\n\n❯ message 48\n\n❯ message 49")
	r.Intro("title\n  account  ada\n  limits   none")
	r.wantText("title\n  account  ada\n  limits   none\n\n❯ message 48\n\n❯ message 49")
	r.Scroll(-2)
	if r.find("message 47") != 0 || r.find("title") != 2 {
		t.Errorf("older messages are not above the intro:\n%s", r.text())
	}

	r.resize(30, 16)
	r.reopen("")
	r.Intro("title")
	r.draw()
	r.Intro("title" + strings.Repeat("\n  more", 8))
	if r.find("title") != 0 || r.find("message 49") != 12 {
		t.Errorf("the intro grew off the screen:\n%s", r.text())
	}

	r.resize(30, 10)
	r.log(chat.User, numbered("line %d\n", 30))
	r.reopen("")
	r.Intro("title")
	if r.find("line 29") != 7 || r.find("title") != 9 {
		t.Errorf("the intro does not follow a tall message:\n%s", r.text())
	}
}

func TestIntroComesBeforeEarlierWarnings(t *testing.T) {
	r := newRig(t, 30, 10)
	r.Error("damage")
	r.Intro("title")
	r.wantText("title\n\n✗ damage")
}

func TestClickNamesAHit(t *testing.T) {
	r := newRig(t, 40, 10)
	hits := []search.Hit{{ID: 7, Snippet: "seven"}, {ID: 8, Agent: "Ann", Snippet: "eight"}}
	r.Hits(hits)
	if hit, ok := r.Click(r.find("eight")); !ok || hit != hits[1] {
		t.Errorf("got %v, %v", hit, ok)
	}
	if _, ok := r.Click(9); ok {
		t.Error("an empty row is a hit")
	}
}

func TestRowsCopyBackToTheText(t *testing.T) {
	r := newRig(t, 20, 20)
	const text = "words that wrap  twice, https://example.org/a/long/path\n  indented"
	r.log(chat.User, text)
	var copied string
	for y, row := range strings.Split(r.text(), "\n") {
		if r.Joins(y) {
			copied += r.Glue(y)
		} else if y > 0 {
			copied += "\n"
		}
		copied += string([]rune(row)[r.Gutter(y):])
	}
	if copied != text {
		t.Errorf("copied %q", copied)
	}
}

func TestNoTextControlsTheTerminal(t *testing.T) {
	const bad, escaped = "\x1b]52;c;eA==\a\u009b2J\u202e", `\u001b]52;c;eA==\u0007`
	r := newRig(t, 200, 60)
	r.Intro(bad + "\n" + bad)
	for _, kind := range chat.Kinds {
		r.log(kind, bad)
	}
	r.log(chat.Reply, "&#27;[2J [a](&#27;)\n```"+bad+"\n"+bad)
	r.log(chat.Tool, fmt.Sprintf(`read {"path":"%s","device":"%[1]s"}`, escaped))
	r.Info(bad)
	r.Error(bad)
	r.Hits([]search.Hit{{Agent: bad, Snippet: bad}})
	if got := r.text(); strings.ContainsAny(got, "\x1b\a\u009b\u202e") || strings.Count(got, "␛]52") != 15 { // a result drops it, as a terminal would
		t.Errorf("the screen shows %q", got)
	}
}

func TestOldInfoIsDropped(t *testing.T) {
	r := newRig(t, 20, 3)
	for i := range 600 {
		r.Info(fmt.Sprint("info ", i))
	}
	r.Top()
	if !slices.Contains(r.rows(), "info 100") {
		t.Errorf("the oldest is:\n%s", r.text())
	}
}

func TestAfterMissedEventsItShowsWhatTheLogHas(t *testing.T) {
	r := newRig(t, 60, 20)
	call := r.log(chat.Tool, `shell {"command":"make"}`)
	r.Apply(proto.Status{Turn: proto.Activity{Calls: []proto.Running{{Call: call}}}})
	r.Apply(proto.Delta{Text: "An old draft"})
	r.draw()

	r.write("", chat.Message{Kind: chat.Echo, Of: call.ID, Text: "built"})
	r.write("", chat.Message{Kind: chat.Reply, Text: "It builds."})
	r.Apply(proto.Missed{Messages: 3})
	r.Apply(proto.Status{Messages: 3})
	caughtUp := r.text()
	r.reopen("")
	r.wantText(caughtUp)
}
