package conformance

import (
	"context"
	"strings"
	"testing"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/api"
	"mugen/internal/model/claudecode"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

// A rig is a backend on a fake API of its own, which fails the test if it is
// sent a request that the real one would refuse.
type rig struct {
	*testing.T
	wire    string
	fake    *fakeapi.Server
	backend model.Backend
	host    *modeltest.Host // of the next conversation, or the last
}

func onBoth(t *testing.T, test func(*rig)) {
	t.Parallel()
	for _, wire := range testkit.Wires {
		t.Run(wire, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, wire: wire, fake: fakeapi.New(t), host: new(modeltest.Host)}
			if wire == "api" {
				r.backend = api.New(api.Config{Key: fakeapi.Key, BaseURL: r.fake.URL, MaxTokens: 64_000, WebSearch: "web_search_20260318"})
			} else {
				r.backend = claudecode.New(claudecode.Config{Program: modeltest.NewClaude(t, r.fake).Program, RunDir: t.TempDir(), ConfigDir: t.TempDir()})
			}
			t.Cleanup(func() { r.backend.Close() })
			test(r)
		})
	}
}

func (r *rig) script(replies ...fakeapi.Reply) { r.fake.Script(fakeapi.Turn, replies...) }

// try gives up in the end, so that a conversation that hangs tells its story.
func (r *rig) try(ctx context.Context, req model.Request) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return r.backend.Converse(ctx, req, r.host)
}

// converse runs req, which must be answered.
func (r *rig) converse(req model.Request) {
	r.Helper()
	if err := r.try(r.Context(), req); err != nil {
		r.Fatalf("error %v, after %q", err, r.host.Story())
	}
}

// requests returns those of turns, of which there must have been n.
func (r *rig) requests(n int) []*fakeapi.Request {
	r.Helper()
	requests := r.fake.Requests(fakeapi.Turn)
	if len(requests) != n {
		r.Fatalf("%d requests were made, want %d; the story is %q", len(requests), n, r.host.Story())
	}
	return requests
}

func (r *rig) wantStory(want ...string) {
	r.Helper()
	modeltest.WantStory(r, r.host, want...)
}

// wantNextTurnToWork checks that what went before has left nothing behind.
func (r *rig) wantNextTurnToWork() {
	r.Helper()
	r.fake.Always(fakeapi.Turn, fakeapi.Say("Back."))
	r.host = new(modeltest.Host)
	r.converse(modeltest.Turn("Are you there?"))
	r.wantStory("said: Back.", "answered")
}

// wantNoDeltasLeft checks that whatever streamed was then given whole or withdrawn.
func (r *rig) wantNoDeltasLeft() {
	r.Helper()
	var shown string
	complete := func(whole string) {
		var ok bool
		shown, ok = strings.CutPrefix(shown, whole)
		if !ok {
			r.Errorf("%q was streamed for %q", shown, whole)
		}
	}
	for _, e := range modeltest.Seen[model.Event](r.host) {
		switch e := e.(type) {
		case model.Delta:
			shown += e.Text
		case model.Void:
			shown = ""
		case model.Said:
			complete(e.Text)
		case model.Thought:
			complete(e.Text)
		}
	}
	if shown != "" {
		r.Errorf("%q is left on the screen", shown)
	}
}
