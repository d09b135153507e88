package claudecode

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/model"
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
	awaitShelf(b)
	changed := r.turn("Hi.")
	changed.System = "New rules."
	r.ask(b, changed)
	r.wantIn(r.prompt(0), "New rules.")

	r.must(syscall.Kill(r.pids()[0], syscall.SIGKILL))
	r.ask(b, r.turn("Hi."))
	r.wantProcesses(3)
}

func TestSummariesShareAProcessAndNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.backend()
	r.ask(b, summary("A message."))

	r.script(say("Too long."), say("Short."))
	r.must(b.Converse(t.Context(), summary("Another."), &host{steering: []string{"Shorter."}}))
	r.script(overloaded())
	r.wantFailure(b.Converse(t.Context(), summary("A third."), new(host)), model.Unavailable, "busy")

	r.ask(b, summary("A message."))
	if first, last := r.prompt(0), r.prompt(4); first != last {
		t.Errorf("after rewinding, the request is\n%s\nwant\n%s", last, first)
	}
	r.wantProcesses(1)
}

func TestVersionThatCannotRewindGetsAProcessEach(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.quirk("no rewind")
	b := r.backend()
	r.ask(b, summary("The first."))
	r.ask(b, summary("The second."))
	if strings.Contains(r.prompt(1), "The first.") {
		t.Error("one summary saw another")
	}
	r.wantProcesses(2)
	r.awaitExits()
}

func TestUnusedProcessesRetire(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cfg.Idle = 10 * time.Millisecond
	b := r.backend()
	b.Warm(r.turn(""))
	r.ask(b, summary("A message."))
	r.eventually("both have started", func() bool { return len(r.pids()) == 2 })
	r.awaitExits()
}

func TestLingeringProcessIsEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.wrap(`"$@"; exec sleep 600`)
	b := r.backend()
	r.ask(b, r.turn("Hi."))
	r.must(b.Close())
	if syscall.Kill(r.pids()[0], 0) == nil {
		t.Error("it outlived Close")
	}
}
