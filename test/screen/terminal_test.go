package screen_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"mugen/internal/testkit/term"
)

// awaitGivenBack waits until the terminal is as mugen found it.
func awaitGivenBack(tm *term.Term) {
	tm.Until("the terminal to be given back", func() bool {
		out := tm.Output(0)
		undone := func(on, off string) bool { return strings.LastIndex(out, on) < strings.LastIndex(out, off) }
		modes := []ansi.Mode{
			ansi.ModeAltScreenSaveCursor, ansi.ModeBracketedPaste,
			ansi.ModeMouseNormal, ansi.ModeMouseButtonEvent, ansi.ModeMouseExtSgr,
		}
		return tm.Cooked() && tm.Mode(ansi.ModeTextCursorEnable) && !slices.ContainsFunc(modes, tm.Mode) &&
			undone("\x1b[>5u", "\x1b[<u") && undone("\x1b[>4;2m", "\x1b[>4m")
	})
}

func TestEveryWayOutGivesTheTerminalBack(t *testing.T) {
	press := func(keys string) func(*term.Term) { return func(tm *term.Term) { tm.Send(keys) } }
	signal := func(s syscall.Signal) func(*term.Term) { return func(tm *term.Term) { _ = tm.Process.Signal(s) } }
	for name, leave := range map[string]func(*term.Term){
		"C-d": press(ctrl('d')), "C-c": press(ctrl('c')), "quit": press("/quit\r"),
		"Esc Esc at once":  press("\x1b\x1b"),
		"Esc Esc in kitty": press("\x1b[27u\x1b[27u"),
		"Esc, then Esc": func(tm *term.Term) {
			tm.Send("\x1b")
			tm.Await("Esc again to leave")
			tm.Send("\x1b")
		},
		"SIGTERM": signal(syscall.SIGTERM), "SIGHUP": signal(syscall.SIGHUP), "SIGINT": signal(syscall.SIGINT),
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			tm := u.start(80, 24)
			if tm.Cooked() || !tm.Mode(ansi.ModeBracketedPaste) {
				t.Fatal("mugen did not take the terminal")
			}
			leave(tm)
			u.awaitExit(tm)
			awaitGivenBack(tm)
		})
	}
}

func TestADeadTerminalEndsMugenAndKeepsTheDraft(t *testing.T) {
	u := newUser(t)
	// The shell takes the hang-up's signal, so mugen has only its input to go by.
	tm := u.run(exec.Command("/bin/sh", "-c", `trap '' HUP; "$0"; true`, u.binary), 80, 24)
	tm.Await("λ")
	tm.Send("unsent")
	tm.Await("λ unsent")
	tm.HangUp()
	u.awaitExit(tm)
	if u.draft() != "unsent" {
		t.Errorf("the draft is %q", u.draft())
	}
}

func TestSuspendAndResume(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "PS1=shell> ")
	tm := u.run(exec.Command("/bin/sh", "-i"), 80, 24)
	tm.Await("shell>")
	tm.Send(u.binary, enter)
	tm.Await("λ")
	tm.Send("kept", ctrl('z'))
	tm.Await("Stopped")
	if tm.Mode(ansi.ModeMouseButtonEvent) {
		t.Error("the shell has been left with the mouse on")
	}
	tm.Send("fg", enter)
	tm.Await("λ kept", "auto")
	tm.Send(ctrl('c'), ctrl('c'))
	tm.Await("shell>")
	tm.Until("mugen to end", u.chatIsFree) // the old prompt shows again before that
}

func TestSuspendWithNoShellCarriesOn(t *testing.T) {
	tm := newUser(t).start(80, 24)
	from := tm.Written()
	tm.Send(ctrl('z'))
	tm.Until("the terminal to be taken again", func() bool { return strings.Contains(tm.Output(from), ansi.SetModeBracketedPaste) })
	tm.Send("still here")
	tm.Await("λ still here")
}

func TestAKeyCostsAFewBytesAndIdlingNone(t *testing.T) {
	u := newUser(t)
	tm := u.start(80, 24)
	u.enter(tm, "hello")
	u.awaitIdle(tm)
	tm.Send("a")
	tm.Await("λ a")
	from := tm.Written()
	tm.Send("b")
	tm.Await("λ ab")
	time.Sleep(700 * time.Millisecond) // several turns of a spinner, and the saving of the draft
	if got := tm.Output(from); got != ansi.SetModeSynchronizedOutput+"b"+ansi.ResetModeSynchronizedOutput {
		t.Errorf("mugen wrote %q", got)
	}
}

func TestNoColor(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "NO_COLOR=1")
	u.seed(showcase...)
	tm := u.start(80, 60)
	tm.Send("/")
	tm.Await("/help")
	if color := regexp.MustCompile(`\x1b\[([0-9]+;)*(3|4|9|10)[0-8](;[0-9]+)*m`).FindString(tm.Output(0)); color != "" {
		t.Errorf("mugen wrote %q", color)
	}
}

func TestAPipeGetsNoEscapeCodes(t *testing.T) {
	u := newUser(t)
	tm := u.run(exec.Command("/bin/sh", "-c", `echo /status | "$0"; "$0" | cat; echo done`, u.binary), 80, 40)
	tm.Await("work dir")
	tm.Send("/quit", enter)
	tm.Await("done")
	if strings.Contains(tm.Output(0), "\x1b") {
		t.Errorf("mugen wrote %q", tm.Output(0))
	}
}
