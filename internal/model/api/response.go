package api

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// A response is a message of the model's, put together from its stream.
type response struct {
	anthropic.Message
	host     model.Host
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

// searches holds the queries of the searches that have no result yet, by id.
type searches map[string]model.ToolCall

// report gives the host the rest of a whole response. Citations split a reply
// into many blocks, which are joined again.
func (r *response) report(open searches) {
	var text strings.Builder
	blank := false // something was streamed that is not worth saying
	say := func() {
		if strings.TrimSpace(text.String()) != "" {
			r.host.Observe(model.Said{Text: text.String()})
		} else if text.Len() > 0 {
			blank = true
		}
		text.Reset()
	}
	for _, b := range r.Content[r.reported:] {
		if b.Type == "text" {
			text.WriteString(b.Text)
			continue
		}
		say()
		switch b.Type {
		case "thinking":
			r.think(b.Thinking)
		case "server_tool_use":
			open[b.ID] = model.ToolCall{Name: b.Name, Input: b.Input}
		case "web_search_tool_result":
			call := open[b.ToolUseID]
			call.Name = cmp.Or(call.Name, "web_search")
			r.host.Observe(model.Searched{Call: call, Result: searchResult(b.Content)})
		}
	}
	if say(); blank {
		r.host.Observe(model.Void{})
	}
}

func searchResult(content anthropic.WebSearchToolResultBlockContentUnion) model.ToolResult {
	if content.ErrorCode != "" {
		return model.ToolResult{Text: string(content.ErrorCode), Failed: true}
	}
	var lines []string
	for _, page := range content.OfWebSearchResultBlockArray {
		lines = append(lines, page.Title+" "+page.URL)
	}
	return model.ToolResult{Text: strings.Join(lines, "\n")}
}

// replay returns the blocks to send back: each as it came, also of kinds unknown
// here, but for those that the API itself would refuse.
func (r *response) replay() (blocks []json.RawMessage) {
	for _, b := range r.Content {
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		case b.Type == "tool_use" && !bytes.HasPrefix(bytes.TrimSpace(b.Input), []byte("{")):
			id, _ := json.Marshal(b.ID)
			name, _ := json.Marshal(b.Name)
			blocks = append(blocks, fmt.Appendf(nil, `{"type":"tool_use","id":%s,"name":%s,"input":{}}`, id, name))
		default:
			blocks = append(blocks, json.RawMessage(b.RawJSON()))
		}
	}
	return blocks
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
