package mcplink

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/sys/picture"
	"mugen/internal/sys/secret"
	"mugen/internal/tool"
)

const (
	maxImages = 4 // in one result
	liveChars = 4 << 10
)

func encodeResult(r tool.Result) *mcp.CallToolResult {
	content := []mcp.Content{&mcp.TextContent{Text: r.Text}}
	for _, image := range r.Images {
		content = append(content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	answer := &mcp.CallToolResult{Content: content, IsError: r.Failed}
	if r.Outcome != (chat.Outcome{}) {
		answer.Meta = mcp.Meta{outcomeKey: r.Outcome}
	}
	return answer
}

// outcomeKey is where, in an answer's _meta, a mugen puts the call's outcome.
const outcomeKey = "mugen/outcome"

func decodeOutcome(meta mcp.Meta) (outcome chat.Outcome) {
	encoded, _ := json.Marshal(meta[outcomeKey]) // it came from JSON
	if json.Unmarshal(encoded, &outcome) != nil {
		return chat.Outcome{}
	}
	return outcome
}

// decodeResult makes of any answer a result that a model can be sent.
func decodeResult(answer *mcp.CallToolResult) tool.Result {
	r := tool.Result{Failed: answer.IsError, Outcome: decodeOutcome(answer.Meta)}
	var texts []string
	for _, content := range answer.Content {
		text, image := decodeContent(content)
		if image != nil {
			text = attach(&r, image)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	if text := structuredText(answer); text != "" {
		texts = append(texts, text)
	}
	r.Text = tidy(strings.Join(texts, "\n"))
	return r
}

func decodeContent(content mcp.Content) (text string, image []byte) {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text, nil
	case *mcp.ImageContent:
		return "[an empty image]", c.Data
	case *mcp.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[resource %s: %s] %s", c.Name, c.URI, c.Description)), nil
	case *mcp.EmbeddedResource:
		if c.Resource == nil {
			break
		}
		if _, isImage := picture.Sniff(c.Resource.Blob); isImage {
			return "", c.Resource.Blob
		}
		if len(c.Resource.Blob) > 0 {
			return fmt.Sprintf("[resource %s is binary, and left out]", c.Resource.URI), nil
		}
		return fmt.Sprintf("[resource %s]\n%s", c.Resource.URI, c.Resource.Text), nil
	}
	return "[content that is neither text nor an image is left out]", nil
}

// attach adds an image to r, or returns a note on why not.
func attach(r *tool.Result, data []byte) (note string) {
	if len(r.Images) == maxImages {
		return fmt.Sprintf("[an image is left out: the limit is %d]", maxImages)
	}
	image, err := picture.Fit(data)
	if err != nil {
		return fmt.Sprintf("[an image is left out: %v]", err)
	}
	r.Images = append(r.Images, image)
	return ""
}

// tidy makes a server's text fit to be a result.
func tidy(text string) string { return chat.Clip(secret.Redact(text), chat.PageChars) }

func liveTail(text string) string { return chat.TailChars(secret.Redact(text), liveChars) }
