package api

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

const goPage = "https://go.example"

func searchingTurn() model.Request {
	req := modeltest.Turn("Go.")
	req.WebSearch = true
	return req
}

func TestSearchBesideACallEndsInTheNextResponse(t *testing.T) {
	r := newRig(t, fakeapi.Shell("true").BeginSearch("go"), fakeapi.Reply{}.Found("Go", goPage).Say("Found."))
	r.converse(searchingTurn(), `shell: {"command":"true"}`, `searched: {"query":"go"}`, "said: Found.", "answered")
}

func TestSteeringWaitsForTheResultOfASearch(t *testing.T) {
	r := newRig(t, fakeapi.Call("shell", "{}").BeginSearch("go"), fakeapi.Reply{}.Found("Go", goPage).Call("read", "{}"))
	r.config.WebSearch = "web_search_20250305"
	r.host.Type(model.Block{Text: "Use tabs."})
	r.converse(searchingTurn(), "shell: {}", `searched: {"query":"go"}`, "read: {}", "user: Use tabs.", "said: Done.", "answered")
	modeltest.WantOnce(t, r.requests(3)[2].News(), "Use tabs.")
}

func TestSizeLeavesOutTheCallsWithinAResponse(t *testing.T) {
	const inner = 271_400
	r := newRig(t, fakeapi.Reply{}.Search("go", "Go", goPage).Say("Found.").InnerInput(inner))
	r.converse(searchingTurn(), `searched: {"query":"go"}`, "said: Found.", "answered")
	size := r.requests(1)[0].Input.Prompt()
	if used := modeltest.Seen[model.Used](r.host)[0]; used.Size != size || used.Usage.Prompt() != size+inner {
		t.Errorf("used %+v, want a size of %d and %d tokens more", used, size, inner)
	}
}

func TestCitedPagesFollowTheText(t *testing.T) {
	r := newRig(t, fakeapi.Reply{}.Search("go", "Go", goPage).
		Cite("It is out", "Go\nis out", goPage).Cite(", and fast", "Go is out", goPage).Cite(", they say", "", "https://news.example").Say(".\n"))
	r.converse(searchingTurn(), `searched: {"query":"go"}`,
		"said: It is out, and fast, they say.\n\nSources:\n- Go is out https://go.example\n- https://news.example", "answered")
}

func TestPauseAfterTextThatEndsInASpace(t *testing.T) {
	r := newRig(t, fakeapi.Reply{}.Search("go", "Go", goPage).Say("So far: \n").Say(" ").Stop("pause_turn"))
	if err := r.try(searchingTurn()); err != nil {
		t.Fatal(err)
	}
	modeltest.WantOnce(t, r.requests(2)[1].Body, `"So far:"`)
}

func TestTurnsGoOnWhereSearchIsSwitchedOff(t *testing.T) {
	r := newRig(t)
	r.fake.Handle(fakeapi.Turn, func(req *fakeapi.Request) fakeapi.Reply {
		if slices.Contains(req.Tools, "web_search") {
			return fakeapi.Status(http.StatusBadRequest, "Web search is not enabled for this organization.")
		}
		return fakeapi.Say("Here.")
	})
	b := New(r.config)
	defer b.Close()
	for range 2 {
		if err := b.Converse(t.Context(), searchingTurn(), r.host); err != nil {
			t.Fatal(err)
		}
	}
	r.requests(3) // the second turn does not try it again
	if notices := modeltest.Seen[model.Notice](r.host); len(notices) != 1 || !strings.Contains(notices[0].Text, "without web search") {
		t.Errorf("the user was told %q", notices)
	}
}
