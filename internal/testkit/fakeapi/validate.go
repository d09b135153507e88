package fakeapi

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the formats that the API takes
	_ "image/jpeg"
	_ "image/png"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	_ "golang.org/x/image/webp" // and the one that Go lacks
)

const (
	maxBodyBytes  = 32 << 20
	maxMarks      = 4
	maxPrompt     = 1_000_000
	maxImages     = 600
	maxImageBytes = 10 << 20
	maxImageSide  = 8000
	// With more than fewImages in a request, none may be over smallImageSide.
	fewImages      = 20
	smallImageSide = 2000
)

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

// validate returns why the real service would answer 400.
func (r *Request) validate() error {
	if !utf8.ValidString(r.Body) || !gjson.Valid(r.Body) || len(r.Messages) == 0 {
		return errors.New("the body is not JSON with messages")
	}
	return cmp.Or(r.checkSettings(), r.checkModel(), r.checkTools(), r.checkSystem(),
		r.checkMessages(), r.checkSearches(), r.checkMarks(), r.checkImages())
}

func (r *Request) checkSettings() error {
	fields := r.root.Map()
	for _, name := range []string{"temperature", "top_p", "top_k"} {
		if fields[name].Exists() {
			return fmt.Errorf("%s is not supported", name)
		}
	}
	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return errors.New("anthropic-version: header is required")
	case len(r.blocks) > 0 && r.blocks[len(r.blocks)-1].tokens > maxPrompt:
		return fmt.Errorf("prompt is too long: %d tokens > %d maximum", r.blocks[len(r.blocks)-1].tokens, maxPrompt)
	}
	return nil
}

func (r *Request) checkTools() error {
	for i, name := range r.Tools {
		t := r.blocks[i]
		if !toolName.MatchString(name) || slices.Contains(r.Tools[:i], name) {
			return fmt.Errorf("tools.%d: the name %q is invalid or not unique", i, name)
		}
		if !strings.HasPrefix(t.Type, "web_search_") && t.json.Get("input_schema.type").Str != "object" {
			return fmt.Errorf("tools.%d: input_schema must be of type object", i)
		}
	}
	return nil
}

func (r *Request) checkSystem() error {
	for _, b := range r.root.Get(`system.#(type=="text")#.text`).Array() {
		if strings.TrimSpace(b.Str) == "" {
			return errors.New("system: text content blocks must contain non-whitespace text")
		}
	}
	return nil
}

func (r *Request) checkMessages() error {
	var owed []string // the ids of calls without a result
	for i, m := range r.Messages {
		if len(m.Blocks) == 0 || i == 0 && m.Role != "user" {
			return fmt.Errorf("messages.%d: is empty, or first and not the user's", i)
		}
		for _, b := range m.Blocks {
			if b.Type == "tool_result" {
				at := slices.Index(owed, b.json.Get("tool_use_id").Str)
				if at < 0 {
					return fmt.Errorf("messages.%d: a tool_result has no tool_use just before it", i)
				}
				owed = slices.Delete(owed, at, at+1)
			} else if len(owed) > 0 && (m.Role != "assistant" || b == m.Blocks[0]) {
				return fmt.Errorf("messages.%d: tool_use ids %v have no tool_result right after", i, owed)
			}
			if b.Type == "tool_use" {
				owed = append(owed, b.json.Get("id").Str)
			}
			if err := b.check(); err != nil {
				return fmt.Errorf("messages.%d: %w", i, err)
			}
		}
	}
	last := r.Messages[len(r.Messages)-1]
	paused := slices.ContainsFunc(last.Blocks, func(b *Block) bool { return b.Type == "server_tool_use" })
	if len(owed) > 0 || last.Role == "assistant" && !paused {
		return errors.New("the conversation must end with the user's message, and answer every tool_use")
	}
	end := last.Blocks[len(last.Blocks)-1]
	if last.Role == "assistant" && end.Type == "text" && strings.TrimRightFunc(end.Text, unicode.IsSpace) != end.Text {
		return errors.New("final assistant content cannot end with trailing whitespace")
	}
	return nil
}

func (b *Block) check() error {
	blank := strings.TrimSpace(b.Text) == ""
	switch {
	case b.Type == "text" && blank:
		return errors.New("text content blocks must contain non-whitespace text")
	case b.Type == "tool_result" && blank && b.json.Get("is_error").Bool():
		return errors.New("a tool_result with is_error must have content")
	case b.Type == "tool_use" && !b.json.Get("input").IsObject():
		return errors.New("tool_use.input must be an object")
	case b.Type == "thinking" && b.TTL != 0:
		return errors.New("a thinking block cannot have cache_control")
	case b.Type == "thinking" && b.json.Get("signature").Str != sign(b.binding, b.Text):
		return errors.New("a thinking block was modified, or is bound to a different conversation")
	}
	return nil
}

func sign(binding uint64, thinking string) string {
	return fmt.Sprintf("sig%016x", hash(binding, thinking))
}

// checkMarks also places the automatic mark.
func (r *Request) checkMarks() error {
	marks := 0
	for _, b := range r.blocks {
		if b.TTL != 0 {
			marks++
		}
	}
	if auto := ttlOf(r.root.Get("cache_control")); auto != 0 {
		last := r.blocks[len(r.blocks)-1]
		if last.TTL != 0 && last.TTL != auto {
			return errors.New("the automatic cache_control meets a block with another ttl")
		}
		last.TTL, marks = auto, marks+1
	}
	if marks > maxMarks {
		return fmt.Errorf("a maximum of %d blocks with cache_control may be provided, found %d", maxMarks, marks)
	}
	if !slices.IsSortedFunc(r.marked(), func(a, b int) int { return cmp.Compare(r.blocks[b].TTL, r.blocks[a].TTL) }) {
		return errors.New("a cache_control with ttl 1h must not come after one with ttl 5m")
	}
	return nil
}

func (r *Request) marked() (indexes []int) {
	for i, b := range r.blocks {
		if b.TTL != 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Images returns how many images the request holds.
func (r *Request) Images() int { return len(r.imageSources()) }

func (r *Request) imageSources() (sources []gjson.Result) {
	for _, b := range r.blocks {
		switch b.Type {
		case "image":
			sources = append(sources, b.json.Get("source"))
		case "tool_result":
			sources = append(sources, b.json.Get(`content.#(type=="image")#.source`).Array()...)
		}
	}
	return sources
}

func (r *Request) checkImages() error {
	sources, side := r.imageSources(), maxImageSide
	if len(sources) > maxImages {
		return fmt.Errorf("too many images: %d > %d", len(sources), maxImages)
	}
	if len(sources) > fewImages {
		side = smallImageSide
	}
	for _, source := range sources {
		encoded := source.Get("data").Str
		data, _ := base64.StdEncoding.DecodeString(encoded) // what is not base64 is no image either
		size, format, err := image.DecodeConfig(bytes.NewReader(data))
		if err != nil || "image/"+format != source.Get("media_type").Str || len(encoded) > maxImageBytes || max(size.Width, size.Height) > side {
			return errors.New("could not process an image: it is damaged, too large or of another type")
		}
	}
	return nil
}
