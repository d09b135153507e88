package conformance

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

func TestTextAndThinkingStream(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Think("A greeting.").Say("Hello, 無限."))
		r.converse(modeltest.Turn("Hi."))
		r.wantStory("thought: A greeting.", "said: Hello, 無限.", "answered")
		want := []model.Event{
			model.Started{},
			model.Delta{Text: "A gre", Thinking: true}, model.Delta{Text: "eting.", Thinking: true}, model.Thought{Text: "A greeting."},
			model.Delta{Text: "Hello"}, model.Delta{Text: ", 無限."},
		}
		if got := modeltest.Seen[model.Event](r.host); !slices.Equal(got[:min(len(got), len(want))], want) {
			r.Errorf("the events are\n%+v, want at first\n%+v", got, want)
		}
	})
}

// The fake refuses thinking that was changed, or follows anything that was.
func TestToolLoopReplaysThinking(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(
			fakeapi.Think("First <look> & \"see\".").Say("Looking.").Call("read", `{"path":"a"}`),
			fakeapi.Think("").Say(" ").Call("shell", `{"command":"b"}`),
			fakeapi.Say("Fixed."),
		)
		r.converse(modeltest.Turn("Fix it."))
		r.wantStory(`thought: First <look> & "see".`, "said: Looking.", `read: {"path":"a"}`, `shell: {"command":"b"}`, "said: Fixed.", "answered")
		last := r.requests(3)[2]
		modeltest.WantOnce(r, last.News(), modeltest.Output)
		if n := strings.Count(last.Body, `"signature"`); n != 2 {
			r.Errorf("%d thinking blocks were replayed, want 2", n)
		}
	})
}

func TestEveryKindOfResultIsAccepted(t *testing.T) {
	onBoth(t, func(r *rig) {
		page := strings.Repeat("無限", chat.PageChars) // more tokens than Claude Code lets through by default
		results := []model.ToolResult{{}, {Text: " \n", Failed: true}, {Text: "no such file", Failed: true}, {Text: page}}
		r.script(slices.Repeat([]fakeapi.Reply{fakeapi.Shell("true")}, len(results))...)
		var next atomic.Int32
		r.host.OnCall = func(context.Context, model.ToolCall) model.ToolResult { return results[next.Add(1)-1] }
		r.converse(modeltest.Turn("Go."))
		got := r.requests(5)
		modeltest.WantOnce(r, got[3].News(), "no such file")
		modeltest.WantOnce(r, got[4].News(), page)
		if n := strings.Count(got[4].Body, `"is_error":true`); n != 2 {
			r.Errorf("%d results are errors, want 2", n)
		}
	})
}

func TestOnlyCallsThatReadOverlap(t *testing.T) {
	onBoth(t, func(r *rig) {
		var reply fakeapi.Reply
		var want []string
		for i, tool := range []string{"read", "read", "shell", "shell", "read"} {
			input := fmt.Sprintf(`{"n":%d}`, i)
			reply, want = reply.Call(tool, input), append(want, "result of "+input)
		}
		r.script(reply)

		var pair sync.WaitGroup
		var finished atomic.Int32
		pair.Add(2)
		r.host.OnCall = func(_ context.Context, call model.ToolCall) model.ToolResult {
			defer finished.Add(1)
			if n := int32(call.Input[len(`{"n":`)] - '0'); n < 2 {
				pair.Done()
				pair.Wait() // forever, if they take turns
			} else if before := finished.Load(); before != n {
				r.Errorf("call %d began when %d had finished", n, before)
			}
			return model.ToolResult{Text: "result of " + string(call.Input)}
		}
		r.converse(modeltest.Turn("Go."))
		modeltest.WantOnce(r, r.requests(2)[1].News(), want...)
	})
}

func TestBrokenInputDoesNotEndTheTurn(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Call("shell", `{"command":"rm -r`), fakeapi.Call("teleport", `{}`))
		r.host.OnCall = func(_ context.Context, call model.ToolCall) model.ToolResult {
			if call.Name == "shell" && strings.HasSuffix(string(call.Input), "}") {
				r.Errorf("the input was mended to %s", call.Input)
			}
			return model.ToolResult{Text: "bad call", Failed: true}
		}
		r.converse(modeltest.Turn("Go."))
		if n := strings.Count(r.requests(3)[2].Body, `"is_error":true`); n != 2 {
			r.Errorf("the model was told of %d errors, want 2", n)
		}
	})
}

func TestSteeringGoesWithTheLastResultOfAStep(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Call("shell", `{"n":1}`).Call("shell", `{"n":2}`), fakeapi.Call("shell", `{"n":3}`))
		r.host.Type(model.Block{Text: "Use tabs."})
		r.converse(modeltest.Turn("Go."))
		r.wantStory(`shell: {"n":1}`, `shell: {"n":2}`, "user: Use tabs.", `shell: {"n":3}`, "said: Done.", "answered")
		got := r.requests(3)
		modeltest.WantOnce(r, got[1].News(), "Use tabs.")
		modeltest.WantOnce(r, got[2].Body, "Use tabs.")
	})
}

func TestMessageTypedDuringTheAnswerIsDeliveredOnce(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Think("Easy.").Say("One."), fakeapi.Say("Two."))
		typed := sync.OnceFunc(func() { r.host.Type(model.Block{Text: "/model is wrong"}) })
		r.host.OnEvent = func(model.Event) { typed() }
		r.converse(modeltest.Turn("Go."))
		r.wantStory("thought: Easy.", "said: One.", "answered", "user: /model is wrong", "said: Two.", "answered")
		modeltest.WantOnce(r, r.requests(2)[1].Body, "One.", "/model is wrong")
	})
}

func TestEmptyAnswerIsAnAnswer(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Call("shell", "{}"))
		r.fake.Always(fakeapi.Turn, fakeapi.Say(" "))
		r.converse(modeltest.Turn("Go."))
		r.wantStory("shell: {}", "answered")
	})
}

func TestWebSearchIsReportedAndCounted(t *testing.T) {
	onBoth(t, func(r *rig) {
		found := fakeapi.Reply{}.Search("go release", "Go is out", "https://go.example/news")
		if r.wire == "api" {
			r.script(found.Say("It is out."))
		} else { // Claude Code searches in a request of its own
			r.script(fakeapi.Call("WebSearch", `{"query":"go release"}`), fakeapi.Say("It is out."))
			r.fake.Script(fakeapi.WebSearch, found)
		}
		req := modeltest.Turn("Any news?")
		req.WebSearch = true
		r.converse(req)
		r.wantStory(`searched: {"query":"go release"}`, "said: It is out.", "answered")
		modeltest.WantOnce(r, modeltest.Seen[model.Searched](r.host)[0].Result.Text, "Go is out", "https://go.example/news")
		bill := r.fake.Total(fakeapi.Turn).Plus(r.fake.Total(fakeapi.WebSearch))
		r.wantUsage(bill.Requests, bill)
	})
}

func TestTurnGoesOnWhereSearchIsSwitchedOff(t *testing.T) {
	onBoth(t, func(r *rig) {
		off := fakeapi.Status(http.StatusBadRequest, "Web search is not enabled for this organization.")
		if r.wire == "api" {
			r.script(off)
		} else {
			r.script(fakeapi.Call("WebSearch", `{"query":"go release"}`))
			r.fake.Always(fakeapi.WebSearch, off)
		}
		req := modeltest.Turn("Any news?")
		req.WebSearch = true
		r.converse(req)
		if story := r.host.Story(); !slices.Contains(story, "said: Done.") {
			r.Errorf("the story is %q", story)
		}
	})
}
