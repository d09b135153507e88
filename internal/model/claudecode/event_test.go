package claudecode

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/sys/proc"
)

func TestSizeIsThePromptsAndSpeedTheReportedOne(t *testing.T) {
	h := new(modeltest.Host)
	b := &bill{host: h, process: new(process)}
	r := responses{host: h, bill: b}
	for _, line := range []string{
		`{"type":"stream_event","event":{"type":"message_start","message":{"usage":{"input_tokens":63000,"speed":"fast"}}}}`,
		`{"type":"stream_event","event":{"type":"message_delta","usage":{"input_tokens":334400}}}`,
		`{"type":"stream_event","event":{"type":"message_stop"}}`,
	} {
		e, _ := parseEvent([]byte(line))
		r.stream(e.Event)
	}
	b.flush()
	want := []model.Used{{Usage: chat.Usage{Input: 334_400, Fast: true}, Size: 63_000}}
	if got := modeltest.Seen[model.Used](h); !slices.Equal(got, want) {
		t.Errorf("used %+v, want %+v", got, want)
	}
}

// FuzzEvents feeds a conversation any output at all. It must end in an answer or
// a Failure, and show the host nothing blank.
func FuzzEvents(f *testing.F) {
	const (
		start = `{"type":"stream_event","event":{"type":"message_start","message":{"id":"m","usage":{"input_tokens":3}}}}` + "\n"
		stop  = `{"type":"stream_event","event":{"type":"message_stop"}}` + "\n"
	)
	for _, seed := range []string{
		start + `{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":" "},{"type":"text","text":"hi"}]}}` + "\n" + stop + `{"type":"result"}`,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"shell"}]}}` + "\n" +
			`{"type":"control_request","request":{"subtype":"mcp_message","message":{"id":1,"method":"tools/call","params":{"name":"shell"}}}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":[{"text":1}]}]}}`,
		`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1e300,"rateLimitType":"five_hour"}}` + "\n" +
			`{"type":"result","is_error":true,"api_error_status":429}`,
		start + `{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"No"},{"type":"thinking","thinking":"hm"}]}}` + "\n" +
			`{"type":"stream_event","event":{"type":"message_delta","delta":{"stop_reason":"refusal"}}}` + "\n" + stop,
		`{"type":"system","subtype":"api_retry","retry_delay_ms":-5}`,
		`{"type":"result","is_error":true,"result":{"a":1},"modelUsage":[]}`,
		"{\"type\":\n\xff\nnull\n[]\n",
	} {
		f.Add(seed)
	}
	sink, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		f.Fatal(err)
	}
	defer sink.Close()
	f.Fuzz(func(t *testing.T, output string) {
		lines := slices.Collect(strings.Lines(output))
		p := &process{child: &proc.Piped{Stdin: sink}, silence: time.Millisecond, events: make(chan event, len(lines))}
		p.setup.Role, p.setup.WebSearch = model.Summary, true
		p.life, p.kill = context.WithCancel(t.Context())
		for _, line := range lines {
			if e, ok := parseEvent([]byte(line)); ok && !p.answer(e) {
				p.events <- e
			}
		}
		h := new(modeltest.Host)
		err := newConversation(p, h, new(limits)).run(t.Context(), nil)
		if _, ok := errors.AsType[*model.Failure](err); err != nil && !ok {
			t.Errorf("ended with %v", err)
		}
		for _, said := range modeltest.Seen[model.Said](h) {
			if strings.TrimSpace(said.Text) == "" {
				t.Error("said nothing")
			}
		}
	})
}
