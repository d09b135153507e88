package screen_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

// waitForGo is a command that ends once the test has written the file "go".
const waitForGo = `until test -e ~/go; do sleep 0.05; done`

func longReply(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "- point %d of a **long** reply\n", i)
	}
	return b.String()
}

func TestAWaitingMessageCanBeTakenBackAndSentAgain(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Shell(waitForGo), fakeapi.Say("Both done."))
	tm := u.start(80, 30)
	u.enter(tm, "first")
	tm.Await("mugen works", "▸ shell", "running…")
	u.enter(tm, "secnd")
	tm.Await("⧗ 1 waiting: «secnd» · C-s sends now")
	tm.Send(up)
	tm.Await("λ secnd")
	tm.AwaitGone("waiting")
	tm.Send(left, left, "o", enter)
	tm.Await("«second»")
	u.write("go", "")
	tm.Await("Both done.")
	u.awaitSent(tm, "first", "second")
}

func TestStoppingAndSwitchingMode(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Shell("echo started $((6*7)); sleep 600"))
	tm := u.start(80, 30)
	u.enter(tm, "work")
	tm.Await("started 42")
	tm.Send(ctrl('g'))
	tm.Await("■ stopped")
	tm.AwaitGone("mugen works")
	tm.Send(shiftTab)
	tm.Await("left · plan")
	tm.Send(shiftTab)
	tm.Await("left · auto")
}

func TestABusyServiceIsShownUntilStopped(t *testing.T) {
	u := newUser(t)
	u.fake.Always(fakeapi.Turn, fakeapi.Busy(30*time.Second))
	tm := u.start(80, 24)
	u.enter(tm, "hello")
	tm.Await("The AI service is busy: asking again in ")
	tm.Send(ctrl('g'))
	tm.AwaitGone("asking again")
}

func TestStreamingNeverClearsAndEveryWriteIsSynchronized(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Say(longReply(1200)).Pace(100 * time.Microsecond))
	tm := u.start(80, 24)
	tm.Send("go")
	tm.Await("λ go")
	from := tm.Written()
	tm.Send(enter)
	u.awaitIdle(tm)
	tm.Await("point 1199")
	out := tm.Output(from)
	if strings.Contains(out, ansi.EraseEntireScreen) {
		t.Error("the screen was cleared")
	}
	for frame := range strings.SplitAfterSeq(out, ansi.ResetModeSynchronizedOutput) {
		if frame != "" && !strings.HasPrefix(frame, ansi.SetModeSynchronizedOutput) {
			t.Fatalf("%q is outside a frame", frame)
		}
	}
}

func TestWhatIsReadStaysPutWhileTheChatGrows(t *testing.T) {
	u := newUser(t)
	u.seed(numbered(100)...)
	u.script(fakeapi.Shell(waitForGo+"; seq 500"), fakeapi.Say(longReply(100)))
	tm := u.start(80, 24)
	u.enter(tm, "grow")
	tm.Await("running…")
	tm.Send(pageUp)
	tm.Await("lines below")
	top := func() []string { return strings.Split(tm.Text(), "\n")[:15] }
	before := strings.Join(top(), "\n")
	u.write("go", "")
	tm.AwaitGone("mugen works")
	if after := strings.Join(top(), "\n"); after != before {
		t.Errorf("the screen moved from\n%s\nto\n%s", before, after)
	}
}

func TestAnySizeInTheMidstOfATurn(t *testing.T) {
	u := newUser(t)
	u.seed(showcase...)
	u.script(fakeapi.Shell(`until test -e ~/go; do echo 無限 output; sleep 0.01; done`), fakeapi.Say(longReply(50)).Pace(time.Millisecond))
	tm := u.start(80, 24)
	u.enter(tm, "go")
	u.enter(tm, "waits")
	tm.Send("/")
	for _, size := range [][2]int{{1, 1}, {2, 1}, {1, 9}, {3, 2}, {5, 3}, {200, 1}, {7, 5}, {40, 8}, {300, 100}} {
		from := tm.Written()
		tm.Resize(size[0], size[1])
		tm.Until("a new frame", func() bool { return strings.Contains(tm.Output(from), ansi.EraseEntireScreen) })
		tm.Send(pageUp, "\t", "\x1b[1;3C", "\x1b>", "\x1b[<0;1;1M\x1b[<32;90;90M\x1b[<0;90;90m")
	}
	u.write("go", "")
	tm.Await("point 49")
}

func TestNoTextControlsTheTerminal(t *testing.T) {
	const codes = "\x1b]0;title\a\x1b]52;c;aGk=\a\x1b[2J\x1b[?1049l\u009b2J"
	u := newUser(t)
	u.write("evil"+codes+"1", "")
	u.write("evil"+codes+"2", "")
	u.script(fakeapi.Shell("ls ~ | cat # "+codes+"\n"+waitForGo), fakeapi.Say("reply "+codes))
	tm := u.start(100, 40)
	tm.Paste("first " + codes)
	tm.Await("λ first ␛]0;title␇")
	from := tm.Written()
	tm.Send(enter)
	tm.Await("│ evil␛")
	tm.Paste("waits " + codes)
	tm.Send(enter)
	tm.Await("«waits ␛")
	tm.Send("ev\t")
	tm.Await("λ evil␛", "2J2")
	u.write("go", "")
	tm.Await("reply ␛")
	for _, code := range []string{"\x1b]", "\a", "\x1b[2J", "\x1b[?1049l", "\u009b"} {
		if strings.Contains(tm.Output(from), code) {
			t.Errorf("%q reached the terminal", code)
		}
	}
}

func TestAgentTabs(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Call("spawn", `{"tasks":["count the stars"]}`), fakeapi.Say("Started."), fakeapi.Say("It reported."))
	u.fake.Script(fakeapi.Agent, fakeapi.Shell(waitForGo), fakeapi.Say("There are many."))
	tm := u.start(80, 30)
	u.enter(tm, "delegate")
	tm.Await("● Started.", " chat ", "M-← M-→", "works · ")
	tm.Send("\x1b[1;3C")
	tm.Await("❯ count the stars", "running…")
	u.write("go", "")
	tm.Await("● There are many.")
	tm.Click(tm.Find(" chat "))
	tm.Await("● It reported.")
	tm.AwaitGone("M-← M-→")
	tm.Send("\x1b[1;3D")
	tm.Await("❯ count the stars", "✓   M-← M-→")
}

func TestAStoppedAgentsTabSaysSo(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Call("spawn", `{"tasks":["count the stars"]}`))
	u.fake.Script(fakeapi.Agent, fakeapi.Shell(waitForGo))
	tm := u.start(80, 30)
	u.enter(tm, "delegate")
	tm.Await("● Done.", "] shell")
	u.enter(tm, "/stop")
	tm.AwaitGone("M-← M-→")
	tm.Send("\x1b[1;3C")
	tm.Await("■   M-← M-→")
}

func TestAHitIsNamedInPlainWords(t *testing.T) {
	u := newUser(t)
	u.seed(chat.Message{Kind: chat.Reply, Text: "Staging is on port 8443."})
	tm := u.start(80, 24)
	u.enter(tm, "/find staging")
	tm.Await("→ #0  reply · ")
}

func TestAnAttachedImageIsShown(t *testing.T) {
	u := newUser(t)
	const gif = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	u.write("dot.gif", gif)
	tm := u.start(80, 24)
	tm.Send("/image do\t", enter)
	tm.Await("▣ 1 image")
	u.enter(tm, "what is it?")
	tm.AwaitGone("▣ 1 image")
}
