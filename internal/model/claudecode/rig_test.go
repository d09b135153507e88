package claudecode

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

// A rig is the real Claude Code with a home of its own, on the fake API. What
// both backends do alike is tested in package conformance.
type rig struct {
	testing.TB
	*modeltest.Claude
	fake *fakeapi.Server
	dir  string
	cfg  Config
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, fake: fakeapi.New(t), dir: t.TempDir()}
	r.fake.Always(fakeapi.Summary, fakeapi.Say("Done."))
	r.Claude = modeltest.NewClaude(t, r.fake)
	r.cfg = Config{Program: r.Program, RunDir: filepath.Join(r.dir, "run"), ConfigDir: filepath.Join(r.Home, ".claude")}
	return r
}

// quirk puts one of the quirks between mugen and Claude Code.
func (r *rig) quirk(name string) {
	self, err := os.Executable()
	r.must(err)
	r.Wrap(fmt.Sprintf(`CLAUDECODE_TEST_QUIRK=%q exec %q "$@"`, name, self))
}

func (r *rig) userSettings(text string) {
	r.Write(filepath.Join(r.Home, ".claude", "settings.json"), text)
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

func (r *rig) script(replies ...fakeapi.Reply) { r.fake.Script(fakeapi.Turn, replies...) }

func (r *rig) turn(text string) model.Request {
	req := modeltest.Turn(text)
	req.Dir = filepath.Join(r.dir, "work", "main")
	return req
}

// ask runs req, which must get the fake's usual answer.
func (r *rig) ask(b *Backend, req model.Request) {
	r.Helper()
	if answer, err := model.Ask(r.Context(), b, req); answer != "Done." || err != nil {
		r.Fatalf("answer %q, error %v", answer, err)
	}
}

// prompt returns the body of the i-th request of a kind, without the ids of its session.
func (r *rig) prompt(kind fakeapi.Kind, i int) string {
	r.Helper()
	requests := r.fake.Requests(kind)
	if i >= len(requests) {
		r.Fatalf("only %d requests were made", len(requests))
	}
	var body object
	r.must(json.Unmarshal([]byte(requests[i].Body), &body))
	delete(body, "metadata")
	prompt, err := json.Marshal(body)
	r.must(err)
	return string(prompt)
}

func (r *rig) wantProcesses(n int) {
	r.Helper()
	if pids := r.Pids(); len(pids) != n {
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
	for _, pid := range r.Pids() {
		r.eventually("claude is reaped", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

// awaitPool returns when the pooled processes are ready.
func awaitPool(b *Backend) {
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	for _, sl := range b.pool.slots {
		<-sl.ready
	}
}
