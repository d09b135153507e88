package api

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"mugen/internal/model"
)

// A body is a request's JSON. The conversation only grows at its end, so each
// message is encoded once, and goes out the same, byte for byte, at every step.
// The SDK's own types would encode all of it again, several times over.
type body struct {
	head     []byte // an object with the other fields
	messages []byte // with commas between them
}

type (
	mark struct {
		Type string `json:"type"`
		TTL  string `json:"ttl,omitempty"`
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

// add appends a message, unless it is empty.
func add[Block block | json.RawMessage](b *body, role string, content []Block) {
	if len(content) == 0 {
		return
	}
	if len(b.messages) > 0 {
		b.messages = append(b.messages, ',')
	}
	b.messages, _ = json.Append(b.messages, message[Block]{role, content}, json.TrustRawMessage) // these types always encode
}

// addInput appends a message of the user's side. It makes room first, or the
// encoder would copy the whole conversation for each image.
func (b *body) addInput(blocks []block) {
	b.messages = slices.Grow(b.messages, roomFor(blocks))
	add(b, "user", blocks)
}

// roomFor estimates the size of blocks as JSON.
func roomFor(blocks []block) (size int) {
	const keys = 256
	for _, b := range blocks {
		size += keys + len(b.Text) + roomFor(b.Content)
		if b.Source != nil {
			size += base64.StdEncoding.EncodedLen(len(b.Source.Data))
		}
	}
	return size
}

// bytes returns a copy, since the transport may still be reading the last one.
func (b *body) bytes() []byte {
	return slices.Concat(bytes.TrimSuffix(b.head, []byte("}")), []byte(`,"messages":[`), b.messages, []byte("]}"))
}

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

// replaceImages puts a notice in place of each image, and reports whether there was any.
func replaceImages(blocks []block, notice string) (found bool) {
	for i, b := range blocks {
		if b.Type == "image" {
			blocks[i] = block{Type: "text", Text: notice, Mark: b.Mark}
			found = true
		}
		foundInside := replaceImages(b.Content, notice)
		found = found || foundInside
	}
	return found
}
