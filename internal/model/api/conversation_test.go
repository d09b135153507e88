package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

var paused = fakeapi.Think("Look it up.").Search("go", "Go", "https://go.example").Stop("pause_turn")

func TestPausedTurnGoesOnWithNothingAdded(t *testing.T) {
	r := newRig(t, paused, fakeapi.Say("Found."))
	r.host.Type(model.Block{Text: "Thanks."})
	r.converse(modeltest.Turn("Go."),
		"thought: Look it up.", `searched: {"query":"go"}`, "said: Found.", "answered", "user: Thanks.", "said: Done.", "answered")
	second := r.requests(3)[1]
	if len(second.Messages) != 2 || second.Messages[1].Role != "assistant" {
		t.Errorf("went on with %s", second.Body)
	}
	modeltest.WantOnce(t, second.Body, `"encrypted_content":"opaque"`)
}

func TestPausesInARowAreBounded(t *testing.T) {
	r := newRig(t, append(slices.Repeat([]fakeapi.Reply{paused}, maxPauses), fakeapi.Shell("true"))...)
	r.fake.Always(fakeapi.Turn, paused)
	modeltest.WantFailure(t, r.try(modeltest.Turn("Go.")), model.Stopped, "stopped: pause_turn")
	r.requests(2 * (maxPauses + 1))
}

func TestResponseThatStopsShortIsNotAskedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		reply  fakeapi.Reply
		reason string
		story  []string
	}{
		"refusal":         {fakeapi.Say("Step one is"), "refusal", nil},
		"cut text":        {fakeapi.Say("It was a dark and"), "max_tokens", []string{"said: It was a dark and"}},
		"cut second call": {fakeapi.Say("Both.").Call("read", "{}").Call("shell", `{"command":"rm -r`), "max_tokens", []string{"said: Both."}},
		"cut empty call":  {fakeapi.Call("shell", ""), "max_tokens", nil},
		"a new reason":    {fakeapi.Call("shell", "{}"), "schema_enforcement_failed", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.reply.Stop(c.reason))
			modeltest.WantFailure(t, r.try(modeltest.Turn("Go.")), model.Stopped, "stopped: "+c.reason)
			modeltest.WantStory(t, r.host, c.story...)
			r.requests(1)
		})
	}
}

func TestEachRequestExtendsTheLastByteForByte(t *testing.T) {
	r := newRig(t, fakeapi.Think("<é\u2028>").Say("\n").Call("read", `{"b": 1.0, "a": "\u00e9"}`), fakeapi.Think("").Call("shell", "{}"), fakeapi.Think("So.").Say("One."))
	r.host.OnEvent = func(e model.Event) {
		if e == (model.Said{Text: "One."}) {
			r.host.Type(model.Block{Text: "More."})
		}
	}
	if err := r.try(modeltest.Turn("Go.")); err != nil {
		t.Fatal(err)
	}
	got := r.requests(4)
	for i, next := range got[1:] {
		if !strings.HasPrefix(next.Body, strings.TrimSuffix(got[i].Body, "]}")) || strings.Count(next.Body, `"signature"`) != i+1 {
			t.Errorf("asked\n%s\nand then\n%s", got[i].Body, next.Body)
		}
	}
}

func TestInputGoesToTheHostAsWrittenAndBackAsAnObject(t *testing.T) {
	r := newRig(t, fakeapi.Call("shell", `[1]`).Call("shell", `{"a":`).Call("shell", ""))
	r.converse(modeltest.Turn("Go."), "shell: [1]", `shell: {"a":`, "shell: {}", "said: Done.", "answered")
}

func TestRejectedImageIsLeftOutAndTheTurnGoesOn(t *testing.T) {
	rejection := fakeapi.Status(http.StatusBadRequest, "Could not process image")
	r := newRig(t, fakeapi.Think("See.").Call("read", "{}"), rejection)
	r.host.OnCall = func(context.Context, model.ToolCall) model.ToolResult {
		return model.ToolResult{Images: []chat.Image{modeltest.Image()}}
	}
	r.converse(modeltest.Turn("Go."), "thought: See.", "read: {}", "said: Done.", "answered")
	if got := r.requests(3); got[1].Images() != 1 || got[2].Images() != 0 || !strings.Contains(got[2].News(), "Could not process image") {
		t.Errorf("asked again with %s", got[2].Body)
	}
}

func TestSettingsOfARequest(t *testing.T) {
	fast := func(label string) model.Request {
		req := modeltest.Turn("Go.")
		req.Pick.Model, req.Pick.Fast, req.WebSearch = label, true, true
		return req
	}
	for want, req := range map[string]model.Request{
		`[64000,"fast",["web_search_20260318"],"summarized",{"type":"ephemeral"}]`: fast("opus-5.5"),
		`[64000,["web_search_20260318"],"summarized",{"type":"ephemeral"}]`:        fast("sonnet-5.5"),
		`[16000,"summarized"]`: modeltest.Summary("A message."),
	} {
		head, err := encodeHead(Config{MaxTokens: 64_000, WebSearch: "web_search_20260318"}, req, req.Pick.Describe())
		if err != nil {
			t.Fatal(err)
		}
		if got := gjson.GetBytes(head, "[max_tokens,speed,tools.#.type,thinking.display,cache_control]").Raw; got != want {
			t.Errorf("%v has %s, want %s", req.Pick, got, want)
		}
	}
}

func TestWhatTheUserMustMendIsNotAskedAgain(t *testing.T) {
	r := newRig(t, fakeapi.Status(http.StatusTooManyRequests, "Capped").Code("enforced_spend_limit_reached"))
	modeltest.WantFailure(t, r.try(modeltest.Turn("Go.")), model.Unusable, "spend limit", "Console")
	r.config.Key = ""
	modeltest.WantFailure(t, r.try(modeltest.Turn("Go.")), model.Unusable, "ANTHROPIC_API_KEY is not set")
	r.requests(1)
}

func TestWaitTooLongToSitThroughIsPassedOn(t *testing.T) {
	at := time.Now().Add(time.Hour).Truncate(time.Second)
	r := newRig(t, fakeapi.Busy(0).Header("retry-after", at.UTC().Format(http.TimeFormat)))
	err := r.try(modeltest.Turn("Go."))
	modeltest.WantFailure(t, err, model.Unavailable, "busy")
	if !model.Until(err).Equal(at) {
		t.Errorf("until %v, want %v", model.Until(err), at)
	}
}

func TestKeyFollowsNoRedirect(t *testing.T) {
	r := newRig(t)
	moved := httptest.NewServer(http.RedirectHandler(r.fake.URL+"/v1/messages", http.StatusTemporaryRedirect))
	defer moved.Close()
	r.config.BaseURL = moved.URL
	modeltest.WantFailure(t, r.try(modeltest.Turn("Go.")), model.Unusable, r.fake.URL, "ANTHROPIC_BASE_URL")
	r.requests(0)
}

func TestRejectedImageInTheFirstMessageIsLeftOutToo(t *testing.T) {
	r := newRig(t, fakeapi.Status(http.StatusBadRequest, "Could not process image"))
	req := modeltest.Turn("Look.")
	req.Blocks = append(req.Blocks, model.Block{Image: new(modeltest.Image())})
	r.converse(req, "said: Done.", "answered")
	modeltest.WantOnce(t, r.requests(2)[1].News(), "Look.", "Could not process image")
}

func TestAnswerOfOnlyThinkingIsNotSentBack(t *testing.T) {
	r := newRig(t, fakeapi.Think("Nothing to add.").Say(" "))
	r.host.Type(model.Block{Text: "Hello?"})
	r.converse(modeltest.Turn("Go."), "thought: Nothing to add.", "answered", "user: Hello?", "said: Done.", "answered")
	if second := r.requests(2)[1]; second.Step() != 0 {
		t.Errorf("went on with %s", second.Body)
	}
}
