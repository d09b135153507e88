package screen_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"mugen/internal/chat"
	"mugen/internal/testkit/term"
	"mugen/internal/ui/keys"
)

var showcase = []chat.Message{
	{Kind: chat.User, Text: "why is the build slow? 無限 minutes is too long"},
	{Kind: chat.Tool, Text: `shell {"command":"make -j8 all"}`},
	{Kind: chat.Echo, Of: 1, Text: "compiling 412 files\nlink failed: undefined symbol\n(exit 2 in 93.4 s)"},
	{Kind: chat.Reply, Text: "## Two causes\n\n" +
		"- Every file includes `all.h`, so **one** change rebuilds the whole tree from the start.\n- The cache is off.\n\n" +
		"| Step | Before | After |\n|---|--:|--:|\n| compile all of the sources | 81 s | 6 s |\n| link | 12 s | 12 s |\n\n" +
		"```diff\n-CC = cc\n+CC = ccache cc # keeps each object for as long as its source is unchanged\n```"},
	{Kind: chat.Note, Text: "Stopped by the user: mugen's turn."},
}

func numbered(n int) (messages []chat.Message) {
	for i := range n {
		messages = append(messages, chat.Message{Kind: chat.Reply, Text: fmt.Sprintf("message %d.", i)})
	}
	return messages
}

func TestGoldenScreens(t *testing.T) {
	for _, width := range []int{40, 80, 160} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			u := newUser(t)
			u.seed(showcase...)
			tm := u.start(width, 64)
			tm.Await("make -j8")
			tm.AwaitGone("checking…")
			tm.Send("a draft that is long enough to wrap on a phone", altEnter, "and a second line")
			tm.Await("and a second line")
			u.golden(tm, fmt.Sprint("chat-", width))

			tm.Send(ctrl('c'))
			u.enter(tm, "/help send")
			tm.Send("/m\t")
			tm.Await("λ /mo")
			u.golden(tm, fmt.Sprint("help-", width))
		})
	}
}

func TestANewUserIsToldWhatToDo(t *testing.T) {
	tm := newUser(t).start(40, 24)
	tm.Await("無限 mugen", "Say what you want done", "/help for")
	tm.Send("\x1b?")
	tm.Await("Keys: send", "lines below")
}

func TestHelpHasEveryKey(t *testing.T) {
	tm := newUser(t).start(160, 100)
	tm.Send("\x1b?")
	for _, b := range keys.Table {
		tm.Await(b.Label, b.Help)
	}
}

func TestScrolling(t *testing.T) {
	u := newUser(t)
	u.seed(numbered(3000)...)
	tm := u.start(80, 24)
	tm.Await("message 2999.")
	tm.Send("\x1b<")
	tm.Await("message 0.", "messages below")
	const wheelDown, ctrlBit = 65, 16
	tm.Mouse(wheelDown|ctrlBit, uv.Pos(3, 3))
	tm.AwaitGone("message 0.")
	tm.Send("\x1b[F")
	tm.Await("message 2999.")
	tm.Send(pageUp)
	tm.Click(tm.Find("lines below"))
	tm.AwaitGone("lines below")
}

func TestClickFoldsAndTheHeaderStays(t *testing.T) {
	u := newUser(t)
	u.seed(showcase...)
	tm := u.start(80, 50)
	header := tm.Find("Two causes")
	tm.Click(header)
	tm.AwaitGone("ccache")
	if at := tm.Find("Two causes"); at.Y != header.Y {
		t.Errorf("the header moved from row %d to %d", header.Y, at.Y)
	}
	tm.Click(header)
	tm.Await("ccache")
	tm.Send("\x1bo")
	tm.AwaitGone("ccache")
	tm.Send(ctrl('o'))
	tm.Await("ccache")
}

func TestFindJumpsByKeyAndByClick(t *testing.T) {
	u := newUser(t)
	messages := numbered(500)
	messages[120].Text = "the needle is here"
	u.seed(messages...)
	tm := u.start(80, 24)
	u.enter(tm, "/find needle")
	tm.Await("#120")
	tm.Send("\t")
	tm.Await("Hit 1 of 1", "message 121.")
	tm.Send("\x1b>")
	tm.Click(tm.Find("#120"))
	tm.Await("message 121.")
}

func awaitClipboard(tm *term.Term, text string) {
	tm.Until(fmt.Sprintf("%q on the clipboard", text), func() bool {
		return strings.Contains(tm.Output(0), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(text))+"\a")
	})
}

func TestCopying(t *testing.T) {
	const reply = "A reply about 無限 that is far too long for one row of this narrow screen.\n\nIt ends here."
	u := newUser(t)
	u.seed(chat.Message{Kind: chat.Reply, Text: reply})
	tm := u.start(60, 24)
	tm.AwaitGone("checking…")
	tm.Drag(tm.Find(" ends here"), tm.Find("● A reply"))
	awaitClipboard(tm, strings.TrimSuffix(reply, " ends here."))
	tm.Await("Copied", "clipboard")
	u.enter(tm, "/copy")
	awaitClipboard(tm, reply)

	u.enter(tm, "/mouse")
	tm.Until("the mouse to be handed over", func() bool { return !tm.Mode(ansi.ModeMouseButtonEvent) })
	u.enter(tm, "/mouse")
	tm.Until("the mouse to be taken back", func() bool { return tm.Mode(ansi.ModeMouseButtonEvent) })
}
