package modeltest

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// View is the marked block of a Turn. It is long enough to be cached.
var View = "<chat>\n" + strings.Repeat("A line of the view.\n", 200)

// Turn returns a request with two tools: shell, and read, which overlaps.
func Turn(text string) model.Request {
	schema := json.RawMessage(`{"type":"object"}`)
	return model.Request{
		Role:   model.Turn,
		Pick:   chat.Pick{Model: "opus-5.5", Effort: "medium"},
		System: "You are under test.",
		Tools: []model.ToolSpec{
			{Name: "read", Description: "Reads a file.", Schema: schema, Overlaps: true},
			{Name: "shell", Description: "Runs a command.", Schema: schema},
		},
		Blocks: []model.Block{{Text: View, Mark: true}, {Text: text}},
	}
}

// Summary returns a request that the fake API takes for a summary.
func Summary(text string) model.Request {
	return model.Request{
		Role:   model.Summary,
		Pick:   chat.Pick{Model: "haiku-5.5", Effort: "high"},
		System: "Summarize.",
		Blocks: []model.Block{{Text: "Compaction: " + text}},
	}
}

// Image returns a small PNG.
func Image() chat.Image {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 8, 8))) // a buffer takes every write
	return chat.Image{MediaType: "image/png", Data: b.Bytes()}
}
