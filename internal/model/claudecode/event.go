package claudecode

import (
	"encoding/json"
	"errors"
	"strings"

	"mugen/internal/chat"
)

// An event is one line of Claude Code's output. Type says which fields are set.
type event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	// control_request and control_response
	RequestID string          `json:"request_id"`
	Request   controlRequest  `json:"request"`
	Response  controlResponse `json:"response"`

	// stream_event
	Event     streamEvent `json:"event"`
	Abandoned *struct{}   `json:"abandoned_blocks"`

	// assistant and user
	Message message      `json:"message"`
	Aborted bool         `json:"aborted"` // the stream stalled in this block
	Details errorDetails `json:"api_error_params"`

	// command_lifecycle
	Command string `json:"command_uuid"`
	State   string `json:"state"`

	// rate_limit_event
	Limits limitInfo `json:"rate_limit_info"`

	// system: init
	Servers []struct{ Name, Status string } `json:"mcp_servers"`

	// system: api_retry. Error is also set on an assistant event that reports one.
	Error       string  `json:"error"`
	ErrorStatus int     `json:"error_status"`
	Attempt     int     `json:"attempt"`
	RetryDelay  float64 `json:"retry_delay_ms"`

	// result
	IsError        bool                  `json:"is_error"`
	Result         string                `json:"result"`
	Errors         []string              `json:"errors"`
	StopReason     string                `json:"stop_reason"`
	TerminalReason string                `json:"terminal_reason"`
	APIError       string                `json:"api_error"`
	APICode        string                `json:"api_error_code"`
	APIStatus      int                   `json:"api_error_status"`
	Consumed       []string              `json:"user_message_uuids"`
	Totals         map[string]modelUsage `json:"modelUsage"`
}

// parseEvent reads a line. Claude Code changes often, so a field of a type that
// we do not expect is left out, and only what is no event at all is refused.
func parseEvent(line []byte) (e event, ok bool) {
	err := json.Unmarshal(line, &e)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	return e, (err == nil || mismatch) && e.Type != ""
}

type errorDetails struct {
	Cut          string `json:"cut"` // why a response was cut short
	LimitedModel string `json:"limit_model"`
}

type controlRequest struct {
	Subtype string     `json:"subtype"`
	Message mcpMessage `json:"message"`
}

type controlResponse struct {
	RequestID string `json:"request_id"`
	Response  struct {
		Rewound  bool  `json:"rewound"`
		Account  payer `json:"account"`
		Sections []struct {
			Rows []struct{ Label, Value string }
		} `json:"sections"`
	} `json:"response"`
}

// A streamEvent is an event of the Messages API, as Claude Code received it.
type streamEvent struct {
	Type    string  `json:"type"`
	Message message `json:"message"`
	Usage   usage   `json:"usage"`
	Delta   struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
}

type message struct {
	ID      string  `json:"id"`
	Model   string  `json:"model"`
	Content []block `json:"content"`
	Usage   usage   `json:"usage"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	// tool_use
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`

	// tool_result
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"` // a string, or blocks
	IsError   bool            `json:"is_error"`
}

// resultText returns the text of a tool_result.
func (b block) resultText() string {
	var text string
	if json.Unmarshal(b.Content, &text) == nil {
		return strings.TrimSuffix(strings.TrimPrefix(text, "<tool_use_error>"), "</tool_use_error>")
	}
	var parts []block
	_ = json.Unmarshal(b.Content, &parts) // anything else has no text
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, "\n")
}

type usage struct {
	Input   int    `json:"input_tokens"`
	Read    int    `json:"cache_read_input_tokens"`
	Written int    `json:"cache_creation_input_tokens"`
	Output  int    `json:"output_tokens"`
	Speed   string `json:"speed"`
	Split   struct {
		Short int `json:"ephemeral_5m_input_tokens"`
	} `json:"cache_creation"`
}

// update returns the earlier counts, brought up to date by those that u has.
func (u usage) update(earlier chat.Usage) chat.Usage {
	short := max(u.Split.Short, earlier.Write5m)
	return chat.Usage{
		Input:     max(u.Input, earlier.Input),
		CacheRead: max(u.Read, earlier.CacheRead),
		Write5m:   short,
		Write1h:   max(u.Written-short, earlier.Write1h),
		Output:    max(u.Output, earlier.Output),
		Fast:      u.Speed == "fast" || u.Speed == "" && earlier.Fast,
	}
}

// A modelUsage is all that a process has used of one model.
type modelUsage struct {
	Input    int `json:"inputTokens"`
	Read     int `json:"cacheReadInputTokens"`
	Written  int `json:"cacheCreationInputTokens"`
	Output   int `json:"outputTokens"`
	Searches int `json:"webSearchRequests"`
}
