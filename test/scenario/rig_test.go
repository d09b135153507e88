// Package scenario_test runs the built binary as a user would, on both backends:
// the Messages API and the real Claude Code, each against the fake API.
package scenario_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/store/layout"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

// patience only guards against a hang.
const patience = 10 * time.Minute

// A user has a home of their own, and a mugen that talks to a fake API.
type user struct {
	*testing.T
	api        *fakeapi.Server
	wire, home string
	dir        string // where mugen starts, if not at home
	env        []string
}

func newUser(t *testing.T, wire string) *user {
	u := &user{T: t, api: fakeapi.New(t), wire: wire, home: testkit.Home(t)}
	u.env = testkit.Environ(t, u.home, u.api, wire)
	t.Cleanup(u.wantWhole)
	t.Cleanup(u.wantOnlyKnownFiles)
	return u
}

// wantWhole runs mugen check, with none of the settings that a test may have spoilt.
func (u *user) wantWhole() {
	u.Helper()
	check := exec.Command(testkit.Binary(u), "check")
	check.Env = []string{"HOME=" + u.home, "GORACE=atexit_sleep_ms=0"}
	if out, err := check.CombinedOutput(); err != nil {
		u.Errorf("mugen check: %v\n%s", err, out)
	}
}

// wantOnlyKnownFiles fails on a file in the data dir that forget would not know of.
func (u *user) wantOnlyKnownFiles() {
	files, _ := layout.List(u.path("")) // not every scenario makes a chat
	for _, f := range files {
		if f.Class == layout.Unknown {
			u.Errorf("the data dir has %s, which package layout does not list", f.Name)
		}
	}
}

// onBoth runs a scenario on each backend.
func onBoth(t *testing.T, scenario func(*user)) {
	t.Parallel()
	for _, wire := range testkit.Wires {
		t.Run(wire, func(t *testing.T) {
			t.Parallel()
			scenario(newUser(t, wire))
		})
	}
}

// onOne runs a scenario that concerns only one backend, or neither.
func onOne(t *testing.T, wire string, scenario func(*user)) {
	t.Parallel()
	scenario(newUser(t, wire))
}

// export sets variables, as NAME=VALUE, for the runs that follow.
func (u *user) export(variables ...string) { u.env = append(u.env, variables...) }

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// path returns a path in the data dir.
func (u *user) path(name string) string { return filepath.Join(u.home, ".mugen", name) }

func (u *user) write(path, text string) {
	u.must(os.MkdirAll(filepath.Dir(path), 0o700))
	u.must(os.WriteFile(path, []byte(text), 0o600))
}

func (u *user) read(path string) string {
	u.Helper()
	data, err := os.ReadFile(path)
	u.must(err)
	return string(data)
}

func (u *user) command(args ...string) *exec.Cmd { return u.program(testkit.Binary(u), args...) }

func (u *user) program(path string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.Context(), patience)
	u.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Dir = u.env, cmp.Or(u.dir, u.home)
	return cmd
}

// An outcome is how a run of mugen ended.
type outcome struct {
	stdout, stderr string
	exit           int
}

// try runs mugen to its end.
func (u *user) try(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run is try for a run that must succeed, and returns what it printed.
func (u *user) run(stdin string, args ...string) string {
	u.Helper()
	o := u.try(stdin, args...)
	if o.exit != 0 {
		u.Fatalf("mugen %q exits %d:\n%s\n%s", args, o.exit, chat.Clip(o.stdout, 4000), o.stderr)
	}
	return o.stdout
}

// fail is try for a run that must exit 1, and returns all that it printed.
func (u *user) fail(stdin string, args ...string) string {
	u.Helper()
	o := u.try(stdin, args...)
	if o.exit != 1 {
		u.Fatalf("mugen %q exits %d, want 1:\n%s\n%s", args, o.exit, chat.Clip(o.stdout, 4000), o.stderr)
	}
	return o.stdout + o.stderr
}

// log returns the chat's whole messages.
func (u *user) log() (messages []chat.Message) {
	st, err := store.OpenReader(u.path(""), nil)
	u.must(err)
	defer st.Close()
	for id := 0; id < st.Count(); id = messages[len(messages)-1].End() {
		m, err := st.Message(id)
		u.must(err)
		messages = append(messages, m)
	}
	return messages
}

// logged returns the texts of the chat's messages of a kind.
func (u *user) logged(kind chat.Kind) (texts []string) {
	for _, m := range u.log() {
		if m.Kind == kind {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// wantLog checks that the chat's messages start with these texts.
func (u *user) wantLog(want ...string) {
	u.Helper()
	var got []string
	for _, m := range u.log() {
		got = append(got, m.Shown())
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		u.Fatalf("the log has\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func (u *user) wantIn(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Fatalf("no %q in:\n%s", part, chat.Clip(text, 4000))
		}
	}
}

func (u *user) wantNotIn(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			u.Fatalf("there is %q in:\n%s", part, chat.Clip(text, 4000))
		}
	}
}

// until waits for a condition.
func (u *user) until(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("waited in vain for %s", what)
		}
	}
}

// lastRequest returns the newest request of a kind.
func (u *user) lastRequest(kind fakeapi.Kind) *fakeapi.Request {
	u.Helper()
	requests := u.api.Requests(kind)
	if len(requests) == 0 {
		u.Fatalf("there was no request of kind %s", kind)
	}
	return requests[len(requests)-1]
}

// atMark splits a request's first message at the view's cache mark, which is
// the first.
func atMark(r *fakeapi.Request) (before, after string) {
	blocks := r.Messages[0].Blocks
	end := slices.IndexFunc(blocks, func(b *fakeapi.Block) bool { return b.TTL > 0 }) + 1
	return fakeapi.Message{Blocks: blocks[:end]}.Text(), fakeapi.Message{Blocks: blocks[end:]}.Text()
}

// section returns what a request's first message has between a pair of tags.
func section(r *fakeapi.Request, tag string) string {
	_, rest, _ := strings.Cut(r.Opening(), "<"+tag+">\n")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return inside
}

// call returns a reply that calls a tool with these arguments.
func call(tool string, with object) fakeapi.Reply {
	input, err := json.Marshal(with)
	if err != nil {
		panic(err)
	}
	return fakeapi.Call(tool, string(input))
}

type object map[string]any

// prose returns so many bytes of harmless lines.
func prose(size int) string {
	const line = "the quick brown fox jumps over the lazy dog and runs far away\n"
	return strings.Repeat(line, size/len(line)+1)[:size]
}

// wantCached checks that a request reads from the cache all that an earlier one
// had before its view's mark.
func (u *user) wantCached(earlier, later *fakeapi.Request) {
	u.Helper()
	_, unmarked := atMark(earlier)
	const slack = 200 // tokens that are not text, and what Claude Code adds
	if marked := earlier.Input.Prompt() - len(unmarked)/4; later.Input.Read < marked-slack {
		u.Errorf("a request reads %d tokens from the cache, and the one before it had marked %d", later.Input.Read, marked)
	}
}
