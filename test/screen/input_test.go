package screen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/chat"
)

func TestEveryWayToMakeANewLine(t *testing.T) {
	u := newUser(t)
	tm := u.start(80, 30)
	for i, key := range []string{altEnter, "\x1b[13;2u", "\x1b[27;2;13~", "\n", "\\\r"} {
		tm.Send(fmt.Sprint("line", i))
		tm.Await(fmt.Sprint("line", i))
		tm.Send(key)
		tm.Until("a new line", func() bool { return tm.Cursor().X == 2 })
	}
	tm.Send("end", enter)
	u.awaitSent(tm, "line0\nline1\nline2\nline3\nline4\nend")
	for _, request := range []string{"\x1b[>5u", "\x1b[>4;2m"} {
		if !strings.Contains(tm.Output(0), request) {
			t.Errorf("mugen never sent %q", request)
		}
	}
}

func TestAPasteIsOneIntactMessageAndNeverSendsItself(t *testing.T) {
	for name, text := range map[string]string{
		"short": "one\n\ttwo 無限\n",
		"1 MB":  "start\n" + strings.Repeat("\tsome code; \x1b[1m 無限\uFFFD\n", 40_000),
	} {
		for _, brackets := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " brackets ", brackets), func(t *testing.T) {
				u := newUser(t)
				tm := u.start(80, 24)
				if pasted := strings.ReplaceAll(text, "\n", "\r"); brackets {
					tm.Paste(pasted)
				} else {
					tm.Send(pasted)
				}
				tm.Until("the draft", func() bool { return u.draft() == text })
				if sent := u.sent(); len(sent) > 0 {
					t.Fatalf("%d messages sent themselves", len(sent))
				}
				tm.Send("¡")
				tm.Await("¡")
				tm.Send(enter)
				u.awaitSent(tm, text+"¡")
			})
		}
	}
}

func TestAPastePastTheLimitIsRefused(t *testing.T) {
	tm := newUser(t).start(80, 24)
	tm.Send("keep")
	tm.Paste(strings.Repeat("x", chat.MaxMessageBytes+1))
	tm.Await("over 16 MB", "λ keep")
}

func TestTheCursorCountsCells(t *testing.T) {
	tm := newUser(t).start(20, 12)
	for _, step := range []struct {
		keys string
		want uv.Position
	}{
		{"無限e\u0301👨‍👩‍👧", uv.Pos(9, 11)},
		{left, uv.Pos(7, 11)},
		{left + left, uv.Pos(4, 11)},
		{ctrl('e') + "無限無限無限", uv.Pos(4, 11)},
		{up, uv.Pos(4, 10)},
	} {
		tm.Send(step.keys)
		tm.Until(fmt.Sprint("the cursor at ", step.want), func() bool { return tm.Cursor() == step.want })
	}
	tm.Click(uv.Pos(6, 10))
	tm.Send("|")
	tm.Await("λ 無限|e")
}

func TestHistoryOutlivesARestart(t *testing.T) {
	u := newUser(t)
	tm := u.start(80, 24)
	u.enter(tm, "/effort low")
	u.enter(tm, "/effort max")
	u.enter(tm, "/plan")
	u.quit(tm)

	tm = u.start(80, 24)
	tm.Send(up, up)
	tm.Await("λ /effort max")
	tm.Send(ctrl('c'), ctrl('r'), "LOW")
	tm.Await("search history: LOW", "λ /effort low")
	tm.Send(enter)
	tm.AwaitGone("search history")
	tm.Await("λ /effort low", "max · 100% left · plan")
}

func TestTheDraftSurvivesAndASentMessageDoesNot(t *testing.T) {
	u := newUser(t)
	tm := u.start(80, 24)
	tm.Send("left at a quit")
	tm.Await("λ left at a quit")
	tm.Send("\x1b\x1b")
	u.awaitExit(tm)

	tm = u.start(80, 24)
	tm.Send(", and at a crash")
	tm.Until("the draft", func() bool { return u.draft() == "left at a quit, and at a crash" })
	u.crash(tm)

	tm = u.start(80, 24)
	tm.Await("λ left at a quit, and at a crash")
	tm.Send(enter)
	tm.Await("❯ left at a quit")
	u.crash(tm)
	if u.draft() != "" {
		t.Errorf("the draft is still %q", u.draft())
	}
}

func TestARefusedInputStays(t *testing.T) {
	tm := newUser(t).start(80, 24)
	tm.Send("/nonsense here", enter)
	tm.Await("no command /nonsense", "λ /nonsense here")
	tm.Send(ctrl('c'), "/image missing.png", enter)
	tm.Await("✗", "λ /image missing.png")
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	u.write("notes.txt", "")
	u.write("notes.md", "")
	tm := u.start(80, 24)
	tm.Send("/e")
	tm.Await("/effort", "/export", "Set how hard")
	tm.Send("\t", " ")
	tm.Await("λ /effort", "xhigh")
	tm.Send("\t\t\t", enter)
	tm.Await("opus-5.5 · high")

	tm.Send("read no\t")
	tm.Await("λ read notes.", "notes.md", "notes.txt")
	tm.Send("\t\t")
	tm.Await("λ read notes.txt")
	tm.Send("\x1b")
	tm.AwaitGone("notes.md")
}

func TestAHalfTypedCommand(t *testing.T) {
	u := newUser(t)
	tm := u.start(80, 40)
	u.enter(tm, "/pl")
	tm.Await("% left · plan")
	u.enter(tm, "/effort x")
	tm.Await("opus-5.5 · xhigh")
	u.enter(tm, "/")
	tm.Await("!COMMAND")
	tm.Send("/e", enter)
	tm.Await("there is no command /e:", "λ /e")
	tm.Send("xit", enter)
	tm.Await("/quit leaves", "λ /exit")
	if sent := u.sent(); len(sent) > 0 {
		t.Errorf("%q went to the model", sent)
	}
}

func TestWritingInAnEditor(t *testing.T) {
	u := newUser(t)
	u.write("my editor", `#!/bin/sh
echo "mode $(ls -l "$2" | cut -c1-10), key [$ANTHROPIC_API_KEY], flag $1"
echo "$2" > "$HOME/edited"
read -r answer
test "$answer" != fail && printf ' and %s\r\n' "$answer" >> "$2"
`)
	u.env = append(u.env, `EDITOR="$HOME/my editor" --wait`)
	tm := u.start(80, 24)
	tm.Send("first", ctrl('x'), ctrl('e'))
	tm.Await("mode -rw-------, key [], flag --wait")
	tm.Send("second", enter)
	tm.Await("λ first and second", "auto")
	path, _ := os.ReadFile(filepath.Join(u.home, "edited"))
	if _, err := os.Stat(filepath.Dir(string(path))); err == nil {
		t.Errorf("%s was left behind", path)
	}

	tm.Send(ctrl('x'), ctrl('e'))
	tm.Await("flag --wait")
	tm.Send("fail", enter)
	tm.Await("the input is as it was", "λ first and second")
}
