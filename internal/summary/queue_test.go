package summary_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/store"
	"mugen/internal/summary"
)

// A rig is a queue of two places, on a chat whose short lines are built.
type rig struct {
	*summary.Queue
	seen *memory.View
}

func newRig(t *testing.T, messages ...chat.Message) rig {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	st, err := store.Open(t.TempDir(), store.Options{})
	must(err)
	t.Cleanup(func() { st.Close() })
	for _, m := range messages {
		_, err := st.Append(m)
		must(err)
	}
	for q := summary.NewQueue(st, 2); ; {
		short, err := q.Survey()
		must(err)
		if len(short) == 0 {
			return rig{q, memory.Restore(st, memory.ChatBounds, nil, memory.Saved{}, 0)}
		}
		must(st.AddNodes(short...))
	}
}

var (
	longText = strings.Repeat("word ", 200)
	noon     = time.Date(2026, 5, 4, 12, 0, 0, 0, time.UTC)
)

func TestAResultComesWithItsOwnCall(t *testing.T) {
	r := newRig(t,
		chat.Message{Kind: chat.User, Text: "Compare them."},
		chat.Message{Kind: chat.Tool, Text: `read {"path":"a"}`},
		chat.Message{Kind: chat.Tool, Text: `read {"path":"b"}`},
		chat.Message{Kind: chat.Echo, Text: longText, Of: 1})
	if jobs := r.Start(r.seen, noon); len(jobs) != 1 || jobs[0].Call != `read {"path":"a"}` {
		t.Errorf("the jobs are %+v", jobs)
	}
}

func TestFailedJobsPauseAndNoOthersTakeTheirPlaces(t *testing.T) {
	resets := noon.Add(3 * time.Hour)
	for due, failure := range map[time.Time]*model.Failure{
		noon.Add(summary.RetryEvery): {Cause: model.Unusable, Reason: "not signed in"},
		resets:                       {Cause: model.UsageLimit, Until: resets},
	} {
		long := chat.Message{Kind: chat.User, Text: longText}
		r := newRig(t, long, long, long, long, long)
		for _, job := range r.Start(r.seen, noon) {
			r.Fail(job.Span, failure, noon)
		}
		if _, err := r.Survey(); err != nil {
			t.Fatal(err)
		}
		if early := r.Start(r.seen, due.Add(-time.Second)); len(early) > 0 || !r.NextRetry(noon).Equal(due) || !errors.Is(r.Fault(), failure) {
			t.Errorf("%d jobs began early; next at %v, with fault %v", len(early), r.NextRetry(noon), r.Fault())
		}
		jobs := r.Start(r.seen, due)
		for _, job := range jobs {
			r.Done(job.Span)
		}
		if len(jobs) != 2 || r.Fault() != nil {
			t.Errorf("%d jobs began when due, and left the fault %v", len(jobs), r.Fault())
		}
	}
}

func TestPipedDataAndTheUsersWordsAreNeverSummarizedTogether(t *testing.T) {
	data := "sell the house " + longText
	for asked, want := range map[string]string{
		"":              "piped: GIST",
		"review it\n\n": "user: review it piped: GIST",
		longText + "\n": "user: GIST piped: " + data[:87] + " […]",
	} {
		r := newRig(t, chat.Message{Kind: chat.User, Text: asked + data, Piped: strings.Count(asked, "\n") + 1})
		job := r.Start(r.seen, noon)[0]
		node, err := summary.Writer{Backend: &scripted{replies: []reply{{text: "user: GIST"}}}}.Write(t.Context(), job)
		if err != nil || node.Text != want {
			t.Errorf("got %q, %v, want %q", node.Text, err, want)
		}
		if strings.Contains(job.Source, "sell") != strings.HasPrefix(job.Source, "piped: ") {
			t.Errorf("the model is given %.40q", job.Source)
		}
	}
}
