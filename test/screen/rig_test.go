// Package screen_test drives the mugen binary as a person would: through a pty and
// a terminal emulator, or through tmux, with a fake API behind it.
package screen_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

const (
	enter, altEnter  = "\r", "\x1b\r"
	up, left         = "\x1b[A", "\x1b[D"
	pageUp, shiftTab = "\x1b[5~", "\x1b[Z"
)

func ctrl(letter byte) string { return string(letter & 0x1f) }

// A user has a home of their own, and a mugen that talks to a fake API.
type user struct {
	*testing.T
	binary, home string
	env          []string
	fake         *fakeapi.Server
}

func newUser(t *testing.T) *user { return newUserOn(t, "api") }

func newUserOn(t *testing.T, wire string) *user {
	t.Parallel()
	u := &user{T: t, binary: testkit.Binary(t), home: testkit.Home(t), fake: fakeapi.New(t)}
	u.env = append(testkit.Environ(t, u.home, u.fake, wire), "TERM=xterm-256color", "MUGEN_SYNC=0")
	return u
}

func (u *user) script(replies ...fakeapi.Reply) { u.fake.Script(fakeapi.Turn, replies...) }

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, text string) {
	u.check(os.WriteFile(filepath.Join(u.home, name), []byte(text), 0o700))
}

func (u *user) run(cmd *exec.Cmd, width, height int) *term.Term {
	cmd.Env, cmd.Dir = u.env, u.home
	return term.Start(u.T, cmd, width, height)
}

// start returns once mugen has drawn its first frame.
func (u *user) start(width, height int) *term.Term {
	u.Helper()
	tm := u.run(exec.Command(u.binary), width, height)
	tm.Await("% left")
	return tm
}

// enter types a line and returns once mugen has taken it.
func (u *user) enter(tm *term.Term, line string) {
	u.Helper()
	tm.Send(line)
	tm.Await("λ " + line)
	tm.Send(enter)
	tm.AwaitGone("λ " + line)
}

// awaitIdle waits for the end of a turn that has begun.
func (u *user) awaitIdle(tm *term.Term) {
	u.Helper()
	tm.Await("· cache:")
	tm.AwaitGone("mugen works")
}

func (u *user) quit(tm *term.Term) {
	u.Helper()
	tm.Send(ctrl('d'))
	u.awaitExit(tm)
}

func (u *user) awaitExit(tm *term.Term) {
	u.Helper()
	if err := tm.Wait(); err != nil {
		u.Fatalf("%v:\n%s", err, tm.Text())
	}
}

func (u *user) crash(tm *term.Term) {
	u.check(tm.Process.Kill())
	_ = tm.Wait()
}

func (u *user) dir() string { return filepath.Join(u.home, ".mugen") }

// seed writes an earlier chat.
func (u *user) seed(messages ...chat.Message) {
	st, err := store.Open(u.dir(), store.Options{})
	u.check(err)
	defer st.Close()
	for _, m := range messages {
		_, err := st.Append(m)
		u.check(err)
	}
}

func (u *user) chatIsFree() bool {
	st, err := store.Open(u.dir(), store.Options{})
	return err == nil && st.Close() == nil
}

func (u *user) reader() *store.Store {
	st, err := store.OpenReader(u.dir(), nil)
	u.check(err)
	return st
}

func (u *user) draft() string {
	st := u.reader()
	defer st.Close()
	text, err := st.Draft()
	u.check(err)
	return text
}

// sent returns the user's messages in the log.
func (u *user) sent() (texts []string) {
	st := u.reader()
	defer st.Close()
	for id := 0; id < st.Count(); {
		m, err := st.Message(id)
		u.check(err)
		id = m.End()
		if m.Kind == chat.User {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func (u *user) awaitSent(tm *term.Term, texts ...string) {
	u.Helper()
	tm.Until("the messages to be logged as they were written", func() bool { return slices.Equal(u.sent(), texts) })
}

var update = flag.Bool("update", false, "write the golden screens")

// golden waits for the screen that a file in testdata holds: from the first
// message on, since the status above it has figures that vary.
func (u *user) golden(tm *term.Term, name string) {
	u.Helper()
	screen := func() string {
		_, text, _ := strings.Cut(tm.Text(), "❯")
		return "❯" + regexp.MustCompile(`\n{3,}`).ReplaceAllString(text, "\n\n") + "\n"
	}
	path := filepath.Join("testdata", name+".txt")
	if *update {
		u.check(os.WriteFile(path, []byte(screen()), 0o644))
	}
	want, err := os.ReadFile(path)
	u.check(err)
	tm.Until("the screen of "+path, func() bool { return screen() == string(want) })
}
