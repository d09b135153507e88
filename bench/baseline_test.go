package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/store"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/trace"
)

type (
	mark struct {
		Type string `json:"type"`
	}
	block struct {
		Type    string          `json:"type"`
		Text    string          `json:"text,omitempty"`
		ID      string          `json:"id,omitempty"`
		Name    string          `json:"name,omitempty"`
		Input   json.RawMessage `json:"input,omitempty"`
		Call    string          `json:"tool_use_id,omitempty"`
		Content string          `json:"content,omitempty"`
		Mark    *mark           `json:"cache_control,omitempty"`
	}
	message struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	}
	request struct {
		Model     string          `json:"model"`
		MaxTokens int             `json:"max_tokens"`
		Stream    bool            `json:"stream"`
		Tools     json.RawMessage `json:"tools"`
		System    []block         `json:"system"`
		Messages  []message       `json:"messages"`
		Mark      *mark           `json:"cache_control"`
	}
)

var fiveMinutes = &mark{"ephemeral"}

func text(s string, m *mark) block { return block{Type: "text", Text: s, Mark: m} }

// baseline sends the recorded turns again as the published design would:
// five-minute marks, the view in blocks of four lines, and nothing extra. Its
// prompt, tools, results and summaries are the ones that mugen had.
func (r *recording) baseline(turns []trace.Turn) fakeapi.Usage {
	fake, st := fakeapi.New(r.B), must(store.OpenReader(r.dir, nil))
	defer st.Close()
	fake.ForgetRequests()
	view, read := memory.Restore(st, memory.ChatBounds, nil, memory.Saved{}, billedFrom), billedFrom
	next := func(kind chat.Kind) (m chat.Message) {
		for m.Kind != kind {
			m = must(st.Message(read))
			read = m.End()
		}
		return m
	}
	for _, t := range turns {
		for ask := next(chat.User); view.Reach() < ask.ID; {
			view.Extend(view.Reach() + 1)
		}
		play(fake, t, func(*fakeapi.Request) {})
		req := request{
			Model: r.request.Get("model").Str, MaxTokens: 64_000, Stream: true, Tools: json.RawMessage(r.request.Get("tools").Raw),
			System: []block{text(r.request.Get("system.0.text").Str, fiveMinutes)}, Mark: fiveMinutes,
			Messages: []message{{"user", opening(view, t.Ask)}},
		}
		for i, step := range t.Steps {
			r.post(fake, req)
			said, results := message{Role: "assistant"}, message{Role: "user"}
			if step.Say != "" {
				said.Content = append(said.Content, text(step.Say, nil))
			}
			for j, call := range step.Calls {
				id := fmt.Sprintf("toolu_%d_%d", i, j)
				said.Content = append(said.Content, block{Type: "tool_use", ID: id, Name: "shell", Input: json.RawMessage(call.Input())})
				results.Content = append(results.Content, block{Type: "tool_result", Call: id, Content: next(chat.Echo).Text})
			}
			req.Messages = append(req.Messages, said, results)
		}
	}
	return fake.Total(fakeapi.Turn)
}

func opening(view *memory.View, ask string) []block {
	blocks, rest := []block{text("<chat>\n", nil)}, ""
	for group := range slices.Chunk(view.Lines(), 4) {
		var lines strings.Builder
		for _, line := range group {
			lines.WriteString(line.Render() + "\n")
		}
		if len(group) == 4 {
			blocks = append(blocks, text(lines.String(), nil))
		} else {
			rest = lines.String()
		}
	}
	blocks[len(blocks)-1].Mark = fiveMinutes
	return append(blocks, text(rest+"</chat>\n", nil), text("Devices open now:\n- here\n\nAgents at work now: none.\n\n", nil),
		text("Turn: the user's new message:\n\n"+ask, fiveMinutes))
}

func (r *recording) post(fake *fakeapi.Server, req request) {
	post := must(http.NewRequestWithContext(r.Context(), http.MethodPost, fake.URL+"/v1/messages", bytes.NewReader(must(json.Marshal(req)))))
	post.Header = http.Header{"X-Api-Key": {fakeapi.Key}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(post)
	check(err)
	defer response.Body.Close()
	if body := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
		r.Fatalf("the baseline's request was refused: %s", body)
	}
}
