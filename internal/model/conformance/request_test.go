package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

func TestRequestArrivesAsGiven(t *testing.T) {
	onBoth(t, func(r *rig) {
		req := modeltest.Turn("/help \"me\" <&> 無限 \x00\xff")
		req.Pick = chat.Pick{Model: "sonnet-5.6", Effort: "xhigh"}
		r.converse(req)
		got := r.requests(1)[0]
		if got.Model != "claude-sonnet-5-6" || got.Effort != "xhigh" || !slices.Equal(got.Tools, []string{"read", "shell"}) {
			r.Errorf("asked %s at effort %s, with tools %v", got.Model, got.Effort, got.Tools)
		}
		if !strings.HasSuffix(got.System, req.System) || !strings.HasPrefix(got.Opening(), modeltest.View) {
			r.Errorf("something came between the prompt and the view: %s", got.Body)
		}
		modeltest.WantOnce(r, got.Opening(), "/help \"me\" <&> 無限 \x00\uFFFD")
	})
}

// Left to its default effort, a model may think for half a minute about one line.
func TestSummaryHasItsOwnEffortAndNoTools(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.fake.Script(fakeapi.Summary, fakeapi.Think("Hm.").Say("A line.\n"))
		req := modeltest.Summary("A message.")
		req.Pick.Effort = "low"
		if line, err := model.Ask(r.Context(), r.backend, req); line != "A line." || err != nil {
			r.Fatalf("line %q, error %v", line, err)
		}
		if got := r.fake.Requests(fakeapi.Summary)[0]; got.Effort != "low" || len(got.Tools) > 0 {
			r.Errorf("asked at effort %q, with tools %v", got.Effort, got.Tools)
		}
	})
}

func TestImagesReachTheModel(t *testing.T) {
	onBoth(t, func(r *rig) {
		image, req := modeltest.Image(), modeltest.Turn("Look.")
		req.Blocks = append(req.Blocks, model.Block{Image: &image})
		r.script(fakeapi.Call("read", "{}"))
		r.host.OnCall = func(context.Context, model.ToolCall) model.ToolResult {
			r.host.Type(model.Block{Text: "And this."}, model.Block{Image: &image})
			return model.ToolResult{Images: []chat.Image{image}}
		}
		r.converse(req)
		if got := r.requests(2); got[0].Images() != 1 || got[1].Images() != 3 {
			r.Errorf("sent %d images and then %d, want 1 and 3", got[0].Images(), got[1].Images())
		}
	})
}

// The fake itself refuses a fifth mark, and a longer lifetime after a shorter.
func TestLoopAndViewAreReadFromTheCache(t *testing.T) {
	onBoth(t, func(r *rig) {
		const steps = 15 // more blocks than the cache looks back
		r.script(slices.Repeat([]fakeapi.Reply{fakeapi.Shell("true")}, steps)...)
		r.converse(modeltest.Turn("Go."))
		r.fake.Advance(50 * time.Minute)
		next := modeltest.Turn("Go on.")
		next.Blocks = slices.Insert(next.Blocks, 1, model.Block{Text: "The lines of that turn.", Mark: true})
		next.Blocks[0].Mark = false
		r.converse(next)

		got := r.requests(steps + 2)
		for i, step := range got[:steps+1] {
			if ttl := step.Messages[0].Blocks[0].TTL; ttl != time.Hour {
				r.Errorf("step %d marks the view for %v", i, ttl)
			}
			if i > 0 && step.Input.Read != got[i-1].Input.Prompt() {
				r.Errorf("step %d read %d tokens of the %d before it", i, step.Input.Read, got[i-1].Input.Prompt())
			}
		}
		if read := got[steps+1].Input.Read; read < len(modeltest.View)/4 {
			r.Errorf("after a break, only %d tokens were read", read)
		}
	})
}

func TestUsageIsWhatTheServiceBilled(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.script(fakeapi.Think("Which file?").Call("read", "{}"), fakeapi.Shell("true"), fakeapi.Say("All is well."))
		req := modeltest.Turn("Go.")
		r.converse(req)
		r.wantUsage(3, r.fake.Total(fakeapi.Turn))
	})
}

// wantUsage checks that n Used events add up to a bill.
func (r *rig) wantUsage(n int, bill fakeapi.Usage) {
	r.Helper()
	var sum chat.Usage
	events := modeltest.Seen[model.Used](r.host)
	for _, e := range events {
		sum = sum.Plus(e.Usage)
	}
	want := chat.Usage{Input: bill.Fresh, CacheRead: bill.Read, Write5m: bill.Write5m, Write1h: bill.Write1h, Output: bill.Output, Searches: bill.Searches}
	if len(events) != n || sum != want {
		r.Errorf("used %+v, want %d events that add up to %+v", events, n, want)
	}
}
