package claudecode

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"mugen/internal/model"
)

func TestFailuresAreNamedAndNeverSaid(t *testing.T) {
	for name, c := range map[string]struct {
		reply reply
		cause model.Cause
		words string
	}{
		"expired":      {refuse(http.StatusUnauthorized, "authentication_error", "Expired", nil), model.Unusable, "Claude Code is not signed in"},
		"no model":     {refuse(http.StatusNotFound, "not_found_error", "model: x", nil), model.Unusable, "Pick another with /model"},
		"rejected":     {badRequest("Something is off."), model.Rejected, "Something is off"},
		"too long":     {badRequest("prompt is too long: 1200000 tokens > 1000000 maximum"), model.ContextFull, "context window"},
		"window full":  {sayAndStop(" ", "model_context_window_exceeded"), model.ContextFull, "context window"},
		"refusal":      {sayAndStop(" ", "refusal"), model.Stopped, "stopped: refusal"},
		"refused call": {useWith("shell", "{}", "refusal"), model.Stopped, "stopped: refusal"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, h := newRig(t), new(host)
			r.script(slices.Repeat([]reply{c.reply}, 5)...)
			r.wantFailure(r.backend().Converse(t.Context(), r.turn("Hi."), h), c.cause, c.words)
			if said := seen[model.Said](h); len(said) > 0 || h.calls > 0 {
				t.Errorf("said %v, with %d calls", said, h.calls)
			}
		})
	}
}

func TestWaitThatTheServiceAsksForIsShown(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), new(host)
	r.script(refuse(http.StatusTooManyRequests, "rate_limit_error", "Slow down", map[string]string{"retry-after": "2"}), say("Done."))
	r.must(r.backend().Converse(t.Context(), r.turn("Hi."), h))
	if waits := seen[model.Retrying](h); len(waits) != 1 || waits[0].Wait <= time.Second {
		t.Errorf("waits: %v", waits)
	}
	if used := seen[model.Used](h); len(used) != 1 || used[0].Usage.Prompt() != 5 || used[0].Usage.Output != 9 {
		t.Errorf("used: %v", used)
	}
}
