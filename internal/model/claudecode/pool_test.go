package claudecode

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

func TestTurnTakesTheSpare(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.backend()
	for range 5 {
		b.Warm(r.turn(""))
	}
	r.ask(b, r.turn("Hi."))
	r.wantProcesses(1)
	r.awaitExits()
}

func TestSpareThatDoesNotFitOrHasDiedIsNotUsed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.backend()
	b.Warm(r.turn(""))
	awaitPool(b)
	changed := r.turn("Hi.")
	changed.System = "New rules."
	r.ask(b, changed)
	modeltest.WantOnce(t, r.prompt(fakeapi.Turn, 0), "New rules.")

	r.must(syscall.Kill(r.Pids()[0], syscall.SIGKILL))
	r.ask(b, r.turn("Hi."))
	r.wantProcesses(3)
}

func TestSummariesShareAProcessAndNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.backend()
	r.ask(b, modeltest.Summary("A message."))

	r.fake.Script(fakeapi.Summary, fakeapi.Say("Too long."), fakeapi.Say("Short."), fakeapi.Busy(0))
	h := new(modeltest.Host)
	h.Type(model.Block{Text: "Shorter."})
	r.must(b.Converse(t.Context(), modeltest.Summary("Another."), h))
	modeltest.WantFailure(t, b.Converse(t.Context(), modeltest.Summary("A third."), new(modeltest.Host)), model.Unavailable, "busy")

	r.ask(b, modeltest.Summary("A message."))
	if first, last := r.prompt(fakeapi.Summary, 0), r.prompt(fakeapi.Summary, 4); first != last {
		t.Errorf("after rewinding, the request is\n%s\nwant\n%s", last, first)
	}
	r.wantProcesses(1)
}

// A process keeps the sign-in that it started with, so it must not outlast one.
func TestSummariesGoOnInANewProcessAfterASignInHasExpired(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.backend()
	r.fake.Always(fakeapi.Summary, fakeapi.Status(http.StatusUnauthorized, "Expired"))
	_, err := model.Ask(t.Context(), b, modeltest.Summary("A message."))
	modeltest.WantFailure(t, err, model.Unusable, "Claude Code is not signed in")
	r.awaitExits()

	r.fake.Always(fakeapi.Summary, fakeapi.Say("Done."))
	r.ask(b, modeltest.Summary("A message."))
	r.wantProcesses(2)
}

func TestUnusedProcessesRetire(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cfg.Idle = 10 * time.Millisecond
	b := r.backend()
	b.Warm(r.turn(""))
	r.ask(b, modeltest.Summary("A message."))
	r.eventually("both have started", func() bool { return len(r.Pids()) == 2 })
	r.awaitExits()
}

func TestLingeringProcessIsEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Wrap(`"$@"; exec sleep 600`)
	b := r.backend()
	r.ask(b, r.turn("Hi."))
	r.must(b.Close())
	if syscall.Kill(r.Pids()[0], 0) == nil {
		t.Error("it outlived Close")
	}
}
