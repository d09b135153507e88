package api

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/segmentio/encoding/json"
	"github.com/tidwall/sjson"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// A response is a message of the model's, put together from its stream.
type response struct {
	anthropic.Message
	host     model.Host
	size     int            // of the prompt; by the end, Usage also counts the service's inner calls
	reported int            // blocks that the host has been given whole
	inputs   map[int][]byte // as written, since the SDK replaces one that is not JSON with {}
}

func (r *response) take(event anthropic.MessageStreamEventUnion) error {
	i := int(event.Index)
	if event.Type == "content_block_stop" && i >= 0 && i < len(r.Content) && r.Content[i].Type == "tool_use" {
		if r.inputs == nil {
			r.inputs = make(map[int][]byte)
		}
		r.inputs[i] = r.Content[i].Input
	}
	if err := r.Accumulate(event); err != nil {
		return err
	}
	switch {
	case event.Type == "message_start":
		r.size = r.usage().Prompt()
		r.reported = 0
		r.host.Observe(model.Started{})
	case event.Delta.Type == "text_delta":
		r.host.Observe(model.Delta{Text: event.Delta.Text})
	case event.Delta.Type == "thinking_delta":
		r.host.Observe(model.Delta{Text: event.Delta.Thinking, Thinking: true})
	case event.Type == "content_block_stop" && i == r.reported && r.Content[i].Type == "thinking":
		// Text waits for the response to be whole, or a retry would log it twice.
		r.think(r.Content[i].Thinking)
		r.reported++
	}
	return nil
}

func (r *response) think(text string) {
	if strings.TrimSpace(text) != "" {
		r.host.Observe(model.Thought{Text: text})
	}
}

// report gives the host the rest of a whole response. Citations split a reply
// into many blocks, which are joined again.
func (r *response) report(searches openSearches) {
	var text strings.Builder
	var citations []anthropic.TextCitationUnion
	streamedBlank := false
	say := func() {
		if strings.TrimSpace(text.String()) != "" {
			r.host.Observe(model.Said{Text: withSources(text.String(), citations)})
		} else if text.Len() > 0 {
			streamedBlank = true
		}
		text.Reset()
		citations = nil
	}
	for _, b := range r.Content[r.reported:] {
		if b.Type == "text" {
			text.WriteString(b.Text)
			citations = append(citations, b.Citations...)
			continue
		}
		say()
		switch b.Type {
		case "thinking":
			r.think(b.Thinking)
		case "server_tool_use":
			searches[b.ID] = model.ToolCall{Name: b.Name, Input: b.Input}
		case "web_search_tool_result":
			r.host.Observe(searches.finish(b))
		default:
			delete(searches, b.ToolUseID) // the result of another of the service's tools
		}
	}
	say()
	if streamedBlank {
		r.host.Observe(model.Void{})
	}
}

// replay returns the blocks to send back: each as it came, also of kinds unknown
// here, but for what the API itself would refuse.
func (r *response) replay() (blocks []json.RawMessage) {
	kept := slices.DeleteFunc(slices.Clone(r.Content), func(b anthropic.ContentBlockUnion) bool {
		return b.Type == "text" && strings.TrimSpace(b.Text) == ""
	})
	for len(kept) > 0 && kept[len(kept)-1].Type == "thinking" { // no message may end with it
		kept = kept[:len(kept)-1]
	}
	for i, b := range kept {
		raw := []byte(b.RawJSON())
		switch {
		case b.Type == "tool_use" && !bytes.HasPrefix(bytes.TrimSpace(b.Input), []byte("{")):
			raw, _ = sjson.SetRawBytes(raw, "input", []byte("{}")) // only a bad path fails
		case b.Type == "text" && i == len(kept)-1 && r.StopReason == "pause_turn":
			// This will end the next request, which may not end in white space.
			raw, _ = sjson.SetBytes(raw, "text", strings.TrimRightFunc(b.Text, unicode.IsSpace))
		}
		blocks = append(blocks, raw)
	}
	return blocks
}

// stopped returns the failure of a response that is no answer, and cannot be continued.
func (r *response) stopped() *model.Failure {
	if why := model.Phrase(r.StopDetails.Explanation); why != "" {
		return model.Failf(model.Stopped, "stopped: %s (%s)", r.StopReason, why)
	}
	return model.Failf(model.Stopped, "stopped: %s", r.StopReason)
}

type call struct {
	id string
	model.ToolCall
}

func (r *response) calls() (calls []call) {
	for i, b := range r.Content {
		if b.Type == "tool_use" {
			calls = append(calls, call{b.ID, model.ToolCall{Name: b.Name, Input: r.inputs[i]}})
		}
	}
	return calls
}

func (r *response) usage() chat.Usage {
	u := r.Usage
	hour := int(u.CacheCreation.Ephemeral1hInputTokens)
	return chat.Usage{
		Input: int(u.InputTokens), CacheRead: int(u.CacheReadInputTokens), Output: int(u.OutputTokens),
		Write1h: hour, Write5m: max(int(u.CacheCreationInputTokens)-hour, 0), Searches: int(u.ServerToolUse.WebSearchRequests),
		Fast: u.Speed == "fast",
	}
}
