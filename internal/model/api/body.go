package api

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
	"mugen/internal/model"
)

const (
	// summaryTokens leaves a one-line summary ample room to think.
	summaryTokens = 16_000
	maxSearches   = 10
)

// A body is a request's JSON. The conversation only grows at its end, so each
// message is encoded once, and goes out the same, byte for byte, at every step.
// The SDK's own types would encode all of it again, several times over.
type body struct {
	json []byte // up to the end of the last message
}

type (
	head struct {
		Model     string    `json:"model"`
		MaxTokens int       `json:"max_tokens"`
		Stream    bool      `json:"stream"`
		Speed     string    `json:"speed,omitempty"`
		Thinking  thinking  `json:"thinking"`
		Output    output    `json:"output_config"`
		Mark      *mark     `json:"cache_control,omitempty"`
		Tools     []toolDef `json:"tools,omitempty"`
		System    []block   `json:"system,omitempty"`
	}
	thinking struct {
		Type    string `json:"type"`
		Display string `json:"display"`
	}
	output struct {
		Effort chat.Effort `json:"effort"`
	}
	mark struct {
		Type string `json:"type"`
		TTL  string `json:"ttl,omitempty"`
	}
	toolDef struct {
		Type        string          `json:"type,omitempty"`
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Schema      json.RawMessage `json:"input_schema,omitempty"`
		Eager       bool            `json:"eager_input_streaming,omitempty"`
		MaxUses     int             `json:"max_uses,omitempty"`
	}
	block struct {
		Type      string  `json:"type"`
		Text      string  `json:"text,omitempty"`
		Source    *source `json:"source,omitempty"`
		ToolUseID string  `json:"tool_use_id,omitempty"`
		Content   []block `json:"content,omitempty"`
		IsError   bool    `json:"is_error,omitempty"`
		Mark      *mark   `json:"cache_control,omitempty"`
	}
	source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	}
	message[Block block | json.RawMessage] struct {
		Role    string  `json:"role"`
		Content []Block `json:"content"`
	}
)

// The prompt and the view should outlive a break. The tool loop is over in
// minutes, and the short mark costs less to write.
var (
	forAnHour  = &mark{"ephemeral", "1h"}
	forMinutes = &mark{Type: "ephemeral"}
)

func newBody(config Config, req model.Request) (*body, error) {
	h := head{
		Model: req.Pick.ID(), MaxTokens: config.MaxTokens, Stream: true,
		Thinking: thinking{"adaptive", "summarized"}, Output: output{req.Pick.Effort},
		System: blocksOf([]model.Block{{Text: req.System, Mark: true}}),
	}
	if req.Role == model.Summary {
		h.MaxTokens = summaryTokens
	}
	if known, ok := chat.FindModel(h.Model); req.Pick.Fast && (!ok || known.FastFactor > 0) {
		h.Speed = "fast"
	}
	for _, t := range req.Tools {
		h.Tools = append(h.Tools, toolDef{Name: t.Name, Description: t.Description, Schema: t.Schema, Eager: true})
	}
	if req.WebSearch && config.WebSearch != "" {
		h.Tools = append(h.Tools, toolDef{Type: config.WebSearch, Name: "web_search", MaxUses: maxSearches})
	}
	if len(h.Tools) > 0 {
		h.Mark = forMinutes
	}
	encoded, err := json.Append(nil, h, 0)
	if err != nil {
		return nil, model.Failf(model.Rejected, "a tool's schema is not JSON: %v", err)
	}
	b := &body{append(bytes.TrimSuffix(encoded, []byte("}")), `,"messages":[`...)}
	add(b, "user", blocksOf(req.Blocks))
	return b, nil
}

// add appends a message, unless it is empty.
func add[Block block | json.RawMessage](b *body, role string, content []Block) {
	if len(content) == 0 {
		return
	}
	if b.json[len(b.json)-1] != '[' {
		b.json = append(b.json, ',')
	}
	b.json, _ = json.Append(b.json, message[Block]{role, content}, json.TrustRawMessage) // these types always encode
}

// bytes returns a copy, since the transport may still be reading the last one.
func (b *body) bytes() []byte { return slices.Concat(b.json, []byte("]}")) }

// blocksOf leaves out blank text, which the API refuses.
func blocksOf(blocks []model.Block) (encoded []block) {
	for _, b := range blocks {
		next := block{Type: "text", Text: b.Text}
		if b.Image != nil {
			next = block{Type: "image", Source: &source{"base64", b.Image.MediaType, b.Image.Data}}
		} else if strings.TrimSpace(b.Text) == "" {
			continue
		}
		if b.Mark {
			next.Mark = forAnHour
		}
		encoded = append(encoded, next)
	}
	return encoded
}

func resultBlock(id string, result model.ToolResult) block {
	content := []model.Block{{Text: result.Text}}
	for _, image := range result.Images {
		content = append(content, model.Block{Image: &image})
	}
	b := block{Type: "tool_result", ToolUseID: id, IsError: result.Failed, Content: blocksOf(content)}
	if b.Content == nil {
		b.Content = []block{{Type: "text", Text: "(no output)"}}
	}
	return b
}

// withoutImages puts a notice in place of each image, and reports whether there was any.
func withoutImages(blocks []block, notice string) (found bool) {
	for i, b := range blocks {
		if b.Type == "image" {
			blocks[i], found = block{Type: "text", Text: notice}, true
		}
		found = cmp.Or(withoutImages(b.Content, notice), found)
	}
	return found
}
