package claudecode

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
)

func realClaude(t testing.TB) string {
	t.Helper()
	packages, _ := filepath.Abs("../../../.tools/claude/node_modules/@anthropic-ai")
	found, _ := filepath.Glob(filepath.Join(packages, "claude-code-*", "claude"))
	if len(found) == 0 {
		t.Fatal("Claude Code is not installed: run make test")
	}
	return found[0]
}

// A service answers requests for messages from a script, and keeps them.
type service struct {
	server *httptest.Server

	mu       sync.Mutex
	replies  []reply
	requests []request
}

type reply func(http.ResponseWriter)

type request struct {
	prompt string // the body, without the ids of the session
	header http.Header
}

func newService(t testing.TB) *service {
	s, mux := new(service), http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) { s.receive(r)(w) })
	s.server = httptest.NewServer(mux)
	t.Cleanup(s.server.Close)
	return s
}

func (s *service) receive(r *http.Request) reply {
	var body object
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return badRequest(err.Error())
	}
	delete(body, "metadata")
	prompt, _ := json.Marshal(body)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request{string(prompt), r.Header})
	if len(s.requests) > len(s.replies) {
		return badRequest("the script has ended")
	}
	return s.replies[len(s.requests)-1]
}

func (s *service) script(replies ...reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

func (s *service) received() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *service) url() string              { return s.server.URL }
func (s *service) count() int               { return len(s.received()) }
func (s *service) prompt(i int) string      { return s.received()[i].prompt }
func (s *service) header(i int) http.Header { return s.received()[i].header }

// stream answers with one block. Without a stop reason, it breaks off in it.
func stream(block, delta object, stopReason string) reply {
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "text/event-stream")
		send := func(kind string, e object) {
			e["type"] = kind
			data, _ := json.Marshal(e)
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
		}
		send("message_start", object{"message": object{
			"id": "msg_" + uuid.NewString(), "type": "message", "role": "assistant", "model": "claude-opus-5-5",
			"content": []object{}, "usage": object{"input_tokens": 5, "output_tokens": 1},
		}})
		send("content_block_start", object{"index": 0, "content_block": block})
		send("content_block_delta", object{"index": 0, "delta": delta})
		if stopReason == "" {
			send("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
			return
		}
		send("content_block_stop", object{"index": 0})
		send("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": 9}})
		send("message_stop", object{})
	}
}

func sayAndStop(text, stopReason string) reply {
	return stream(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text}, stopReason)
}

func useWith(tool, input, stopReason string) reply {
	block := object{"type": "tool_use", "id": "toolu_" + uuid.NewString()[:8], "name": tool, "input": object{}}
	return stream(block, object{"type": "input_json_delta", "partial_json": input}, stopReason)
}

func say(text string) reply { return sayAndStop(text, "end_turn") }
func use(tool string) reply { return useWith(tool, "{}", "tool_use") }
func brokenStream() reply   { return sayAndStop("Hal", "") }

func webSearchSteps(query, found string) []reply {
	return []reply{useWith(webSearch, fmt.Sprintf(`{"query":%q}`, query), "tool_use"), say(found)}
}

func refuse(status int, kind, message string, headers map[string]string) reply {
	return func(w http.ResponseWriter) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%q}}`, kind, message)
	}
}

func overloaded() reply { return refuse(529, "overloaded_error", "Overloaded", nil) }

func badRequest(message string) reply {
	return refuse(http.StatusBadRequest, "invalid_request_error", message, nil)
}

func limitReached(resets time.Time) reply {
	const limit = "anthropic-ratelimit-unified-"
	at := fmt.Sprint(resets.Unix())
	return refuse(http.StatusTooManyRequests, "rate_limit_error", "Limit reached", map[string]string{
		"retry-after": "3600", limit + "status": "rejected", limit + "reset": at,
		limit + "representative-claim": "five_hour", limit + "5h-utilization": "1.0", limit + "5h-reset": at,
	})
}
