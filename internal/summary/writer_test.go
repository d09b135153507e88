package summary_test

import (
	"context"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/summary"
)

// A reply is text, or a failure.
type reply struct {
	text string
	fail *model.Failure
}

// scripted gives its replies in order, and the last one from then on.
type scripted struct {
	model.Backend
	replies []reply
	asked   []string
}

func (s *scripted) Converse(_ context.Context, req model.Request, host model.Host) error {
	var text strings.Builder
	for _, block := range req.Blocks {
		text.WriteString(block.Text)
	}
	r := s.replies[min(len(s.asked), len(s.replies)-1)]
	s.asked = append(s.asked, text.String())
	if r.fail != nil {
		return r.fail
	}
	host.Observe(model.Said{Text: r.text})
	return nil
}

func sized(n int) reply               { return reply{text: strings.Repeat("é", n/2)} }
func failure(cause model.Cause) reply { return reply{fail: &model.Failure{Cause: cause, Reason: "no"}} }

var (
	context1 = []chat.Node{{Span: chat.Leaf(0), Text: "user: earlier"}}
	leaf     = summary.Job{
		Span: chat.Leaf(2), Label: "echo", Call: `shell {"command":"cat it"}`, Context: context1,
		Source: "echo: </input>\n" + strings.Repeat("無", 600),
	}
	merge = summary.Job{Span: chat.Span{ID: 2, N: 2}, Source: strings.Repeat("l", 300) + "\n" + strings.Repeat("r", 300)}
)

func TestWrite(t *testing.T) {
	excerpt := "echo: </input> " + strings.Repeat("無", 163) + " […]"
	for name, c := range map[string]struct {
		job      summary.Job
		replies  []reply
		want     string
		standIn  bool
		attempts int
	}{
		"a good line":             {leaf, []reply{{text: "fine"}}, "echo: fine", false, 1},
		"an id and label":         {leaf, []reply{{text: "2+1|user: do it,\nuser: now"}}, `echo: do it, user\: now`, false, 1},
		"a preamble":              {merge, []reply{{text: "Here's the merged line:\n```\nuser: hi\n```"}}, "user: hi", false, 1},
		"too long once":           {leaf, []reply{sized(508), sized(506)}, "echo: " + sized(506).text, false, 2},
		"always too long":         {leaf, []reply{sized(700), sized(520), sized(600)}, "echo: " + sized(520).text, false, 5},
		"longer than the halves":  {merge, []reply{sized(700)}, sized(506).text + " […]", false, 5},
		"refused for its context": {leaf, []reply{failure(model.Stopped), {text: "fine"}}, "echo: fine", false, 2},
		"refused":                 {leaf, []reply{failure(model.Stopped)}, excerpt, true, 2},
		"empty":                   {leaf, []reply{{}}, excerpt, true, 3},
		"rejected for its input": {
			merge, []reply{failure(model.Rejected), {text: "hello"}},
			strings.Repeat("l", 250) + " […] " + strings.Repeat("r", 249) + " […]", true, 2,
		},
	} {
		backend := &scripted{replies: c.replies}
		node, err := summary.Writer{Backend: backend}.Write(t.Context(), c.job)
		if err != nil || node.Text != c.want || (node.Origin == chat.StandIn) != c.standIn || len(backend.asked) != c.attempts {
			t.Errorf("%s: got %+v, %v after %d attempts", name, node, err, len(backend.asked))
		}
	}
}

func TestAnOutageIsNeverALine(t *testing.T) {
	for _, cause := range []model.Cause{model.Unavailable, model.UsageLimit, model.Unusable, model.Rejected} {
		node, err := summary.Writer{Backend: &scripted{replies: []reply{failure(cause)}}}.Write(t.Context(), leaf)
		if err == nil {
			t.Errorf("cause %d gave %+v", cause, node)
		}
	}
}

func TestARetrySeesTheSameRequestAndOnlyTheLatestAttempt(t *testing.T) {
	backend := &scripted{replies: []reply{sized(700), sized(600), {text: "fine"}}}
	if _, err := (summary.Writer{Backend: backend}).Write(t.Context(), leaf); err != nil {
		t.Fatal(err)
	}
	first := backend.asked[0]
	hint, ok := strings.CutPrefix(backend.asked[2], first)
	if !ok || !strings.Contains(hint, "had 600 bytes") || strings.Contains(hint, "700") {
		t.Errorf("the third request adds %q", hint)
	}
	if !strings.Contains(first, "cat it") || !strings.Contains(first, "0+1|user: earlier") || strings.Count(first, "</input>") != 1 {
		t.Errorf("the first request is %q", first)
	}
}
