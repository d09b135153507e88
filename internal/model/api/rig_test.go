package api

import (
	"testing"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

// A rig is the backend on a fake API. What both backends do alike is tested in
// package conformance.
type rig struct {
	*testing.T
	fake   *fakeapi.Server
	config Config
	host   *modeltest.Host
}

func newRig(t *testing.T, replies ...fakeapi.Reply) *rig {
	fake := fakeapi.New(t)
	fake.Script(fakeapi.Turn, replies...)
	return &rig{t, fake, Config{Key: fakeapi.Key, BaseURL: fake.URL, MaxTokens: 64_000, WebSearch: "web_search_20260318"}, new(modeltest.Host)}
}

func (r *rig) try(req model.Request) error {
	b := New(r.config)
	defer b.Close()
	return b.Converse(r.Context(), req, r.host)
}

// converse runs req, which must be answered and tell the story.
func (r *rig) converse(req model.Request, story ...string) {
	r.Helper()
	if err := r.try(req); err != nil {
		r.Fatalf("error %v, after %q", err, r.host.Story())
	}
	modeltest.WantStory(r, r.host, story...)
}

// requests returns those of turns, of which there must have been n.
func (r *rig) requests(n int) []*fakeapi.Request {
	r.Helper()
	requests := r.fake.Requests(fakeapi.Turn)
	if len(requests) != n {
		r.Fatalf("%d requests were made, want %d", len(requests), n)
	}
	return requests
}
