package api

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

// fieldsOf returns those of a request's fields that depend on the model.
func fieldsOf(req *fakeapi.Request) string {
	fields := gjson.Get(req.Body, "[model,max_tokens,thinking.type,thinking.budget_tokens,output_config.effort,speed,tools.2.type]")
	return strings.NewReplacer(`"`, "", ",", " ", "[", "", "]", "").Replace(fields.Raw)
}

func TestFieldsFollowTheModel(t *testing.T) {
	for pick, want := range map[string]string{
		"opus-5.5:xhigh:fast":             "claude-opus-5-5 128000 adaptive xhigh fast web_search_20260318",
		"sonnet-5.5:max:fast":             "claude-sonnet-5-5 128000 adaptive max web_search_20260318",
		"claude-sonnet-5-5[1m]:low:fast":  "claude-sonnet-5-5 128000 adaptive low web_search_20260318",
		"claude-sonnet-5:low:fast":        "claude-sonnet-5 128000 adaptive low web_search_20260318",
		"claude-opus-4-6:xhigh":           "claude-opus-4-6 128000 adaptive high web_search_20260318",
		"claude-sonnet-4-6:max":           "claude-sonnet-4-6 128000 adaptive max web_search_20260318",
		"claude-opus-4-5@20251101:max":    "claude-opus-4-5@20251101 64000 enabled 32000 high web_search_20250305",
		"claude-sonnet-4-5:medium":        "claude-sonnet-4-5 64000 enabled 4096 web_search_20250305",
		"claude-haiku-4-5-20251001:low":   "claude-haiku-4-5-20251001 64000 enabled 1024 web_search_20250305",
		"claude-opus-4-20250514:max":      "claude-opus-4-20250514 32000 enabled 16000 web_search_20250305",
		"claude-3-5-haiku-latest:low":     "claude-3-5-haiku-latest 8192 web_search_20250305",
		"claude-opus-9-20300101:max:fast": "claude-opus-9-20300101 128000 adaptive max fast web_search_20260318",
	} {
		t.Run(pick, func(t *testing.T) {
			r := newRig(t)
			r.config.MaxTokens = 128_000
			req := searchingTurn()
			req.Pick, _ = chat.ParsePick(pick, chat.Pick{})
			r.converse(req, "said: Done.", "answered")
			if got := fieldsOf(r.requests(1)[0]); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

// The fake fails the test if it would refuse any of these.
func TestEveryKnownModelTakesEveryPick(t *testing.T) {
	r := newRig(t)
	for _, m := range slices.Concat(chat.Models, chat.OlderModels) {
		for _, effort := range chat.Efforts {
			for _, most := range []int{1000, 128_000} {
				r.config.MaxTokens = most
				for _, req := range []model.Request{searchingTurn(), modeltest.Summary("A message.")} {
					req.Pick = chat.Pick{Model: m.ID, Effort: effort, Fast: true}
					if err := r.try(req); err != nil {
						t.Fatalf("%v: %v", req.Pick, err)
					}
				}
			}
		}
	}
}

func TestRefusedOptionIsGivenUp(t *testing.T) {
	for message, want := range map[string]string{
		"adaptive thinking is not supported on this model":                  "64000 xhigh fast web_search_20260318",
		"This model does not support the effort parameter.":                 "64000 adaptive fast web_search_20260318",
		"This model does not support effort level 'xhigh'.":                 "64000 adaptive high fast web_search_20260318",
		"'claude-novel-9' does not support the `speed` parameter.":          "64000 adaptive xhigh web_search_20260318",
		"'claude-novel-9' does not support tool types: web_search_20260318": "64000 adaptive xhigh fast",
		"max_tokens: 64000 > 4096, which is the maximum for this model":     "4096 adaptive xhigh fast web_search_20260318",
	} {
		t.Run(message, func(t *testing.T) {
			r := newRig(t, fakeapi.Status(http.StatusBadRequest, message))
			req := searchingTurn()
			req.Pick = chat.Pick{Model: "claude-novel-9", Effort: "xhigh", Fast: true}
			r.converse(req, "said: Done.", "answered")
			if got := fieldsOf(r.requests(2)[1]); got != "claude-novel-9 "+want {
				t.Errorf("asked again with %s, want %s", got, want)
			}
			if notices := modeltest.Seen[model.Notice](r.host); len(notices) != 1 {
				t.Errorf("the user was told %q", notices)
			}
		})
	}
}

func TestRefusalThatGivingUpDoesNotCureEndsTheTurn(t *testing.T) {
	for message, requests := range map[string]int{
		"thinking is not supported": 2,
		"messages.1.content.0: this thinking block is bound to a different conversation": 1,
		"messages.3: a web_search_tool_result has no server_tool_use":                    1,
	} {
		r := newRig(t)
		r.fake.Always(fakeapi.Turn, fakeapi.Status(http.StatusBadRequest, message))
		modeltest.WantFailure(t, r.try(searchingTurn()), model.Rejected, message)
		r.requests(requests)
		if notices := modeltest.Seen[model.Notice](r.host); len(notices) > 0 {
			t.Errorf("the user was told %q", notices)
		}
	}
}

func TestSpeedIsWhatTheServiceReports(t *testing.T) {
	r := newRig(t, fakeapi.Call("shell", "{}"), fakeapi.Say("Done.").Slow())
	req := modeltest.Turn("Go.")
	req.Pick.Fast = true
	r.converse(req, "shell: {}", "said: Done.", "answered")
	if used := modeltest.Seen[model.Used](r.host); !used[0].Usage.Fast || used[1].Usage.Fast {
		t.Errorf("used %+v, want only the first fast", used)
	}
}
