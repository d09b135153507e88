package claudecode

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
)

const planToken = "dummy-plan-token"

// A rig is the real Claude Code with a home of its own, on the fake API.
type rig struct {
	testing.TB
	*service
	dir, home string
	cfg       Config
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, service: newService(t), dir: t.TempDir(), home: t.TempDir()}
	r.cfg = Config{Program: filepath.Join(r.dir, "claude"), RunDir: filepath.Join(r.dir, "run")}
	r.wrap("")
	return r
}

// wrap writes the script that mugen runs as claude. It notes its pid and runs
// prelude, with the real command line in "$@".
func (r *rig) wrap(prelude string) {
	r.write(r.cfg.Program, fmt.Sprintf(`#!/bin/sh
echo $$ >>%q
export HOME=%q ANTHROPIC_BASE_URL=%q CLAUDE_CODE_OAUTH_TOKEN=%s
unset CLAUDE_CONFIG_DIR CLAUDE_SECURESTORAGE_CONFIG_DIR ANTHROPIC_CUSTOM_HEADERS
set -- %q "$@"
%s
exec "$@"
`, filepath.Join(r.dir, "pids"), r.home, r.url(), planToken, realClaude(r), prelude))
}

func (r *rig) quirk(name string) {
	self, err := os.Executable()
	r.must(err)
	r.wrap(fmt.Sprintf(`CLAUDECODE_TEST_QUIRK=%q exec %q "$@"`, name, self))
}

func (r *rig) write(path, text string) {
	syscall.ForkLock.RLock() // a child that inherited the open file would make it unrunnable
	defer syscall.ForkLock.RUnlock()
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(text), 0o700))
}

func (r *rig) userSettings(text string) {
	r.write(filepath.Join(r.home, ".claude", "settings.json"), text)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) backend() *Backend {
	b := New(r.cfg)
	r.Cleanup(func() { b.Close() })
	return b
}

func (r *rig) turn(text string) model.Request {
	return model.Request{
		Role:   model.Turn,
		Pick:   chat.Pick{Model: "opus-5.5", Effort: "medium"},
		System: "You are under test.",
		Tools:  []model.ToolSpec{{Name: "shell", Description: "Runs a command.", Schema: json.RawMessage(`{"type":"object"}`)}},
		Dir:    filepath.Join(r.dir, "work", "main"),
		Blocks: []model.Block{{Text: "The view.", Mark: true}, {Text: text}},
	}
}

func summary(text string) model.Request {
	return model.Request{
		Role:   model.Summary,
		Pick:   chat.Pick{Model: "haiku-5.5", Effort: "high"},
		System: "Summarize.",
		Blocks: []model.Block{{Text: text}},
	}
}

// ask runs req, which must be answered.
func (r *rig) ask(b *Backend, req model.Request) {
	r.Helper()
	r.script(say("Done."))
	if answer, err := model.Ask(r.Context(), b, req); answer != "Done." || err != nil {
		r.Fatalf("answer %q, error %v", answer, err)
	}
}

func (r *rig) wantFailure(err error, cause model.Cause, words ...string) {
	r.Helper()
	if failure, ok := err.(*model.Failure); !ok || failure.Cause != cause { //nolint:errorlint // it must not be wrapped
		r.Fatalf("error %#v, want a failure with cause %d", err, cause)
	}
	r.wantIn(err.Error(), words...)
}

func (r *rig) wantIn(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if n := strings.Count(text, word); n != 1 {
			r.Errorf("%q is %d times in %s", word, n, chat.Clip(text, 3000))
		}
	}
}

// pids lists the processes that were started.
func (r *rig) pids() (pids []int) {
	list, _ := os.ReadFile(filepath.Join(r.dir, "pids"))
	for field := range strings.FieldsSeq(string(list)) {
		pid, _ := strconv.Atoi(field)
		pids = append(pids, pid)
	}
	return pids
}

func (r *rig) wantProcesses(n int) {
	r.Helper()
	if pids := r.pids(); len(pids) != n {
		r.Errorf("%d processes were started, want %d", len(pids), n)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for begun := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(begun) > time.Minute {
			r.Fatalf("still not so: %s", what)
		}
	}
}

func (r *rig) awaitExits() {
	r.Helper()
	for _, pid := range r.pids() {
		r.eventually("claude is reaped", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

// awaitShelf returns when the shelved processes are ready.
func awaitShelf(b *Backend) {
	b.shelf.mu.Lock()
	defer b.shelf.mu.Unlock()
	for _, sl := range b.shelf.slots {
		<-sl.ready
	}
}

// A host takes down what it is told, and hands in each of steering once.
type host struct {
	onCall   func()
	result   string
	steering []string

	mu     sync.Mutex
	events []model.Event
	calls  int
}

func (h *host) Observe(e model.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, e)
}

func (h *host) Call(context.Context, model.ToolCall) model.ToolResult {
	if h.onCall != nil {
		h.onCall()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls++
	return model.ToolResult{Text: h.result}
}

func (h *host) Steer() []model.Block {
	if len(h.steering) == 0 {
		return nil
	}
	defer func() { h.steering = h.steering[1:] }()
	return []model.Block{{Text: h.steering[0]}}
}

func seen[E model.Event](h *host) (found []E) {
	for _, e := range h.events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}
