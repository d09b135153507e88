package screen_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

// A tmux is a server of the test's own, with a client on the terminal.
type tmux struct {
	*term.Term
	user *user
	args []string
}

// tmux starts mugen from a shell in tmux, after some commands of tmux's.
func (u *user) tmux(height int, setup ...string) tmux {
	const width = 80
	testkit.Needs(u, "tmux")
	if _, err := exec.LookPath("tmux"); err != nil {
		u.Skip("tmux is not installed")
	}
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	u.check(err)
	x := tmux{user: u, args: []string{"-u", "-S", filepath.Join(dir, "socket"), "-f", "/dev/null"}}
	x.do("new-session", "-d", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height-1), "/bin/sh")
	u.Cleanup(func() {
		x.do("kill-server")
		// The hang-up ends mugen, which must be done with the home before that is removed.
		x.Until("mugen to end", u.chatIsFree)
		os.RemoveAll(dir)
	})
	for _, command := range setup {
		x.do(strings.Fields(command)...)
	}
	x.Term = u.run(exec.Command("tmux", append(x.args, "attach")...), width, height)
	x.do("send-keys", u.binary, "Enter")
	x.Await("% left")
	return x
}

func (x tmux) do(args ...string) string {
	x.user.Helper()
	cmd := exec.Command("tmux", append(x.args, args...)...)
	cmd.Env, cmd.Dir = x.user.env, x.user.home
	out, err := cmd.CombinedOutput()
	if err != nil {
		x.user.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// awaitFormat waits until a format of tmux's has a value in mugen's window.
func (x tmux) awaitFormat(format, want string) {
	x.user.Helper()
	x.Until(format+" to be "+want, func() bool { return x.do("display-message", "-p", "-t", ":0", format) == want })
}

func TestTmuxWindowNameAndBell(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Say("Seen."), fakeapi.Shell(waitForGo), fakeapi.Say("Unseen."))
	x := u.tmux(24)
	x.awaitFormat("#{window_name}", "mugen")
	x.do("send-keys", "first", "Enter")
	u.awaitIdle(x.Term)
	x.do("send-keys", "second", "Enter")
	x.Await("running…")
	x.awaitFormat("#{window_name}", "mugen …")
	if x.Bells() > 0 {
		t.Error("the bell rang for a reply that was in sight")
	}

	x.do("new-window", "/bin/sh")
	u.write("go", "")
	x.awaitFormat("#{window_name} #{window_bell_flag}", "mugen 1")
	x.do("send-keys", "-t", ":0", "C-d")
	x.awaitFormat("#{automatic-rename}", "1")
}

func TestTmuxWindowGetsItsOwnNameBack(t *testing.T) {
	x := newUser(t).tmux(24, "rename-window -- -my##{pid};x")
	x.awaitFormat("#{window_name}", "mugen")
	x.do("send-keys", "Escape", "Escape")
	x.awaitFormat("#{window_name} #{automatic-rename}", "-my#{pid};x 0")
}

func TestTmuxShiftEnterAndPastes(t *testing.T) {
	u := newUser(t)
	x := u.tmux(24)
	x.awaitFormat("#{extended-keys} #{window_name}", "on mugen")
	x.Send("one")
	x.Await("λ one")
	x.Send("\x1b[27;2;13~")
	x.do("set-buffer", "two\n\tthree\n")
	x.Until("a new line", func() bool { return x.Cursor().X == 2 })
	x.do("paste-buffer", "-p")
	x.Until("a paste in brackets", func() bool { return u.draft() == "one\ntwo\n\tthree\n" })
	x.do("paste-buffer")
	x.Until("one without", func() bool { return u.draft() == "one\ntwo\n\tthree\ntwo\n\tthree\n" })
	x.do("send-keys", "!")
	x.Await("  !")
	x.do("send-keys", "Enter")
	u.awaitSent(x.Term, "one\ntwo\n\tthree\ntwo\n\tthree\n!")
}

func TestTmuxMouse(t *testing.T) {
	for _, option := range []string{"on", "off"} {
		t.Run(option, func(t *testing.T) {
			u := newUser(t)
			u.seed(numbered(100)...)
			x := u.tmux(24, "set-option -g mouse "+option)
			x.AwaitGone("checking…")
			at := x.Find("message 99.")
			x.Drag(at, at.Add(uv.Pos(9, 0)))
			x.Await("Copied 10 characters to tmux's buffer")
			x.awaitFormat("#{buffer_sample}", "message 99")
			const wheelUp = 64
			x.Mouse(wheelUp, at)
			x.Mouse(wheelUp, at)
			x.Await("lines below")
			x.Send(pageUp)
			x.AwaitGone("無限 mugen")
		})
	}
}

func TestTheManualsExampleOnBothBackends(t *testing.T) {
	for _, wire := range testkit.Wires {
		t.Run(wire, func(t *testing.T) {
			u := newUserOn(t, wire)
			u.write("notes.txt", "one\ntow\nthree\nfour\n")
			u.script(
				fakeapi.Think("The user wants the typo fixed. I will read the file, then edit the one line.").
					Call("read", `{"path":"~/notes.txt"}`),
				fakeapi.Call("edit", `{"edits":[{"path":"~/notes.txt","old":"tow","new":"two"}]}`),
				fakeapi.Say("Fixed: `tow` is now `two`."),
				fakeapi.Shell("echo building $((6*7)); sleep 600"),
				fakeapi.Say("The build was cut short. Running the tests."),
			)
			x := u.tmux(50)
			x.do("send-keys", "fix the typo in notes.txt", "Enter")
			x.Await("✻ The user wants", "[lines 1-4 of 4]", "+1 −1", "2 - tow", "2 + two", "● Fixed: tow is now two.")
			u.awaitIdle(x.Term)
			x.do("send-keys", "build it", "Enter")
			x.Await("building 42", "mugen works", "▸ shell")
			x.do("send-keys", "and run the tests after", "Enter")
			x.Await("⧗ 1 waiting: «and run the tests after» · C-s sends now")
			x.do("send-keys", "C-s")
			x.Await("✂ cut", "Running the tests.")
			u.awaitSent(x.Term, "fix the typo in notes.txt", "build it", "and run the tests after")
			if text, _ := os.ReadFile(filepath.Join(u.home, "notes.txt")); string(text) != "one\ntwo\nthree\nfour\n" {
				t.Errorf("notes.txt is %q", text)
			}
		})
	}
}
