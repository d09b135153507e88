package conformance

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

func TestFailuresAreNamedAndNeverSaid(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply  fakeapi.Reply
		cause  model.Cause
		phrase string
	}{
		"400":          {fakeapi.Status(http.StatusBadRequest, "Something is off."), model.Rejected, "Something is off"},
		"401":          {fakeapi.Status(http.StatusUnauthorized, "Expired"), model.Unusable, "mugen login|ANTHROPIC_API_KEY"},
		"402":          {fakeapi.Status(http.StatusPaymentRequired, "No credit"), model.Unusable, "No credit"},
		"404":          {fakeapi.Status(http.StatusNotFound, "model: x"), model.Unusable, "Pick another with /model"},
		"413":          {fakeapi.Status(http.StatusRequestEntityTooLarge, "Too large"), model.ContextFull, "context window"},
		"long prompt":  {fakeapi.Status(http.StatusBadRequest, "prompt is too long: 1200000 tokens > 1000000 maximum"), model.ContextFull, "context window"},
		"wrapped":      {fakeapi.Status(http.StatusBadRequest, `upstream said: {"message":"prompt is too long: 9 tokens > 8"}`), model.ContextFull, "context window"},
		"full window":  {fakeapi.Say(" ").Stop("model_context_window_exceeded"), model.ContextFull, "context window"},
		"refusal":      {fakeapi.Say("Step one is").Stop("refusal"), model.Stopped, "stopped: refusal"},
		"refused call": {fakeapi.Shell("true").Stop("refusal"), model.Stopped, "stopped: refusal"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(r *rig) {
				r.fake.Always(fakeapi.Turn, c.reply)
				err := r.try(r.Context(), modeltest.Turn("Hi."))
				modeltest.WantFailure(r, err, c.cause)
				if !regexp.MustCompile(c.phrase).MatchString(err.Error()) {
					r.Errorf("%q does not match %q", err, c.phrase)
				}
				r.wantStory()
				r.wantNoDeltasLeft()
			})
		})
	}
}

func TestCallThatRunsOutOfTokensIsNotRun(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.fake.Always(fakeapi.Turn, fakeapi.Call("shell", `{"command":"rm -r`).Stop("max_tokens"))
		r.host.OnCall = func(_ context.Context, call model.ToolCall) model.ToolResult {
			r.Errorf("ran %s", call.Input)
			return model.ToolResult{}
		}
		modeltest.WantFailure(r, r.try(r.Context(), modeltest.Turn("Go.")), model.Stopped, "stopped: max_tokens")
	})
}

func TestRejectionFailsOnlyItsTurn(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Call("shell", "{}"))
		r.fake.Always(fakeapi.Turn, fakeapi.Status(http.StatusBadRequest, "Something is off."))
		modeltest.WantFailure(r, r.try(r.Context(), modeltest.Turn("Go.")), model.Rejected, "Something is off")
		r.wantStory("shell: {}")
		r.wantNextTurnToWork()
	})
}

func TestWaitThatTheServiceAsksForIsShown(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Status(http.StatusTooManyRequests, "Slow down").Header("retry-after", "50"))
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		r.host.OnEvent = func(e model.Event) {
			if _, ok := e.(model.Retrying); ok {
				cancel()
			}
		}
		err := r.try(ctx, modeltest.Turn("Hi."))
		if waits := modeltest.Seen[model.Retrying](r.host); !errors.Is(err, context.Canceled) || len(waits) != 1 || waits[0].Wait <= time.Second {
			r.Errorf("error %v, after waits of %v", err, waits)
		}
		r.requests(1)
	})
}

func TestBusyServiceIsAskedAgain(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Call("shell", "{}"), fakeapi.Busy(0))
		r.converse(modeltest.Turn("Go."))
		r.wantStory("shell: {}", "said: Done.", "answered")
		if got := r.requests(3); got[1].Body != got[2].Body || len(modeltest.Seen[model.Retrying](r.host)) != 1 {
			r.Errorf("asked\n%s\nand after %v\n%s", got[1].Body, modeltest.Seen[model.Retrying](r.host), got[2].Body)
		}
	})
}

func TestSummaryIsNotAskedAgain(t *testing.T) {
	onBoth(t, func(r *rig) {
		for i, reply := range []fakeapi.Reply{fakeapi.Busy(0), fakeapi.Say("Half a line").Spoil(fakeapi.ErrorEvent), fakeapi.Say("Half a line").Spoil(fakeapi.EarlyEnd)} {
			r.fake.Always(fakeapi.Summary, reply)
			line, err := model.Ask(r.Context(), r.backend, modeltest.Summary("A message."))
			modeltest.WantFailure(r, err, model.Unavailable)
			if n := len(r.fake.Requests(fakeapi.Summary)); line != "" || n != i+1 {
				r.Fatalf("line %q, after %d requests for %d summaries", line, n, i+1)
			}
		}
	})
}

var faults = map[string]fakeapi.Fault{"error event": fakeapi.ErrorEvent, "early end": fakeapi.EarlyEnd, "junk": fakeapi.Junk}

func TestBrokenAnswerIsWithdrawnAndAskedAgain(t *testing.T) {
	t.Parallel()
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(r *rig) {
				r.script(fakeapi.Call("shell", "{}"), fakeapi.Say("Half an answer.").Spoil(fault))
				r.converse(modeltest.Turn("Go."))
				r.wantStory("shell: {}", "said: Done.", "answered")
				r.wantNoDeltasLeft()
				modeltest.WantOnce(r, r.requests(3)[2].Body, modeltest.Output)
				if used := modeltest.Seen[model.Used](r.host); len(used) != 3 {
					r.Errorf("the three attempts were counted as %+v", used)
				}
			})
		})
	}
}

// A backend may keep a text that was whole before the stream broke, if the model
// then sees it. The model here says the text until it has.
func TestNoTextIsSaidTwiceWhenAStreamBreaksAfterIt(t *testing.T) {
	t.Parallel()
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(r *rig) {
				r.script(fakeapi.Say("I will pay.").Call("shell", `{"command":"half"}`).Spoil(fault))
				r.fake.Handle(fakeapi.Turn, func(req *fakeapi.Request) fakeapi.Reply {
					if strings.Contains(req.Body, "I will pay.") {
						return fakeapi.Say(" ")
					}
					return fakeapi.Say("I will pay.")
				})
				r.converse(modeltest.Turn("Go."))
				r.wantStory("said: I will pay.", "answered")
			})
		})
	}
}

// A backend may run a call that was whole before the stream broke, if the model
// then hears of it. The model here asks for the call until it has a result.
func TestNoToolRunsTwiceWhenAStreamBreaksAfterIt(t *testing.T) {
	t.Parallel()
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(r *rig) {
				pay := fakeapi.Call("shell", `{"command":"pay"}`)
				r.script(pay.Call("shell", `{"command":"half"}`).Spoil(fault))
				r.fake.Handle(fakeapi.Turn, func(req *fakeapi.Request) fakeapi.Reply {
					if strings.Contains(req.Body, modeltest.Output) {
						return fakeapi.Say("Paid.")
					}
					return pay
				})
				r.converse(modeltest.Turn("Go."))
				r.wantStory(`shell: {"command":"pay"}`, "said: Paid.", "answered")
			})
		})
	}
}

func TestCancellingInsideACall(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Call("shell", `{"n":1}`).Call("shell", `{"n":2}`))
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		returned := false
		r.host.Type(model.Block{Text: "For the next turn."})
		r.host.OnCall = func(ctx context.Context, _ model.ToolCall) model.ToolResult {
			cancel()
			<-ctx.Done()
			returned = true
			return model.ToolResult{Text: "interrupted", Failed: true}
		}
		if err := r.try(ctx, modeltest.Turn("Go.")); !errors.Is(err, context.Canceled) || !returned {
			r.Errorf("error %v; the call had returned: %v", err, returned)
		}
		r.wantStory(`shell: {"n":1}`)
		r.requests(1)
		r.wantNextTurnToWork()
	})
}

func TestCancellingAStalledAnswer(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Say("Half an answer.").Spoil(fakeapi.Stall))
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		r.host.OnEvent = func(e model.Event) {
			if _, ok := e.(model.Delta); ok {
				cancel()
			}
		}
		if err := r.try(ctx, modeltest.Turn("Go.")); !errors.Is(err, context.Canceled) {
			r.Errorf("error %v", err)
		}
		r.wantStory()
		if used := modeltest.Seen[model.Used](r.host); !slices.ContainsFunc(used, func(e model.Used) bool { return e.Usage.Prompt() > 0 }) {
			r.Error("the prompt was not counted")
		}
	})
}
