package fakeapi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

var errorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
	404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func (r Reply) writeHeader(w http.ResponseWriter, status int, contentType string) {
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
}

func (r Reply) fail(w http.ResponseWriter) {
	r.writeHeader(w, r.status, "application/json")
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s,"details":{"error_code":%q}}}`,
		cmp.Or(errorTypes[r.status], "api_error"), quote(r.message), r.code)
}

// json returns the block with some content: all of it, or none as a stream starts.
func (b outBlock) json(content string) string {
	switch b.kind {
	case "text":
		return `{"type":"text","text":` + quote(content) + `}`
	case "thinking":
		return fmt.Sprintf(`{"type":"thinking","thinking":%s,"signature":%q}`, quote(content), b.signature)
	case "web_search_tool_result":
		return fmt.Sprintf(`{"type":%q,"tool_use_id":%q,"content":%s}`, b.kind, b.id, b.content)
	}
	return fmt.Sprintf(`{"type":%q,"id":%q,"name":%s,"input":%s}`, b.kind, b.id, quote(b.name), cmp.Or(content, "{}"))
}

func (b outBlock) delta(piece string) string {
	switch b.kind {
	case "text":
		return `{"type":"text_delta","text":` + quote(piece) + `}`
	case "thinking":
		return `{"type":"thinking_delta","thinking":` + quote(piece) + `}`
	}
	return `{"type":"input_json_delta","partial_json":` + quote(piece) + `}`
}

func (r Reply) messageJSON(req *Request, content []string, stopReason string, u Usage) string {
	speed := "standard"
	if req.Fast && !r.slow {
		speed = "fast"
	}
	return fmt.Sprintf(`{"id":"msg_%012d","type":"message","role":"assistant","model":%q,"content":[%s],"stop_reason":%s,"usage":`+
		`{"speed":%q,"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d},"server_tool_use":{"web_search_requests":%d}}}`,
		ids.Add(1), req.Model, strings.Join(content, ","), stopReason, speed, u.Fresh, u.Read, u.Write5m+u.Write1h, u.Output, u.Write5m, u.Write1h, u.Searches)
}

func (r Reply) send(ctx context.Context, w http.ResponseWriter, req *Request, blocks []outBlock, usage Usage) {
	if !req.stream {
		var content []string
		for _, b := range blocks {
			content = append(content, b.json(b.content))
		}
		r.writeHeader(w, http.StatusOK, "application/json")
		fmt.Fprint(w, r.messageJSON(req, content, quote(r.stopReason()), usage))
		return
	}
	r.writeHeader(w, http.StatusOK, "text/event-stream")
	s, opening := stream{ctx, w}, usage
	opening.Fresh, opening.Output = req.Input.Fresh, 1
	s.event("message_start", `,"message":`+r.messageJSON(req, nil, "null", opening))
	s.event("ping", "")
	for i, b := range blocks {
		if !r.sendBlock(s, i, b, i == len(blocks)-1) {
			return
		}
	}
	s.event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"input_tokens":%d,"output_tokens":%d}`,
		r.stopReason(), usage.Fresh, usage.Output))
	s.event("message_stop", "")
}

func (r Reply) sendBlock(s stream, index int, b outBlock, last bool) (whole bool) {
	at := fmt.Sprintf(`,"index":%d`, index)
	unsigned := b
	unsigned.signature = ""
	s.event("content_block_start", at+`,"content_block":`+unsigned.json(""))
	if b.citation != "" {
		s.event("content_block_delta", at+`,"delta":{"type":"citations_delta","citation":`+b.citation+`}`)
	}
	runes := []rune(b.content)
	pieces := []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
	if b.kind == "web_search_tool_result" {
		pieces = nil
	} else if r.pace > 0 {
		pieces = slices.Collect(strings.Lines(b.content))
	}
	for i, piece := range pieces {
		if last && r.fault != 0 && i == len(pieces)/2 {
			s.spoil(r.fault)
			return false
		}
		if r.pace > 0 && !s.pause(time.After(r.pace)) {
			return false
		}
		s.event("content_block_delta", at+`,"delta":`+b.delta(piece))
	}
	if b.kind == "thinking" {
		s.event("content_block_delta", at+fmt.Sprintf(`,"delta":{"type":"signature_delta","signature":%q}`, b.signature))
	}
	s.event("content_block_stop", at)
	return true
}

type stream struct {
	ctx context.Context
	w   http.ResponseWriter
}

func (s stream) event(kind, fields string) {
	fmt.Fprintf(s.w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields)
}

// pause sends what there is and waits. It reports false if the client has gone.
func (s stream) pause(until <-chan time.Time) bool {
	_ = http.NewResponseController(s.w).Flush() // fails only if the client has gone
	select {
	case <-until:
		return true
	case <-s.ctx.Done():
		return false
	}
}

func (s stream) spoil(fault Fault) {
	switch fault {
	case ErrorEvent:
		s.event("error", `,"error":{"type":"overloaded_error","message":"Overloaded"}`)
	case Junk:
		s.event("content_block_delta", `,"index":<html>`)
	case Stall:
		s.pause(nil)
	}
}
