package api

import (
	"strings"

	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
	"mugen/internal/model"
)

const (
	// summaryTokens leaves a one-line summary ample room to think.
	summaryTokens = 16_000
	maxSearches   = 10
	plainSearch   = "web_search_20250305"
)

// budgets stand in for the efforts where thinking needs one. The API takes none
// below the lowest.
var budgets = map[chat.Effort]int{"low": 1024, "medium": 4096, "high": 8192, "xhigh": 16_000, "max": 32_000}

type (
	// A head is all of a request but its messages.
	head struct {
		Model     string    `json:"model"`
		MaxTokens int       `json:"max_tokens"`
		Stream    bool      `json:"stream"`
		Speed     string    `json:"speed,omitempty"`
		Thinking  *thinking `json:"thinking,omitempty"`
		Output    *output   `json:"output_config,omitempty"`
		Mark      *mark     `json:"cache_control,omitempty"`
		Tools     []toolDef `json:"tools,omitempty"`
		System    []block   `json:"system,omitempty"`
	}
	thinking struct {
		Type    string `json:"type"`
		Display string `json:"display,omitempty"`
		Budget  int    `json:"budget_tokens,omitempty"`
	}
	output struct {
		Effort chat.Effort `json:"effort"`
	}
	toolDef struct {
		Type        string          `json:"type,omitempty"`
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Schema      json.RawMessage `json:"input_schema,omitempty"`
		Eager       bool            `json:"eager_input_streaming,omitempty"`
		MaxUses     int             `json:"max_uses,omitempty"`
		Callers     []string        `json:"allowed_callers,omitempty"`
	}
)

// encodeHead returns a JSON object that asks for as much of req as m takes.
func encodeHead(config Config, req model.Request, m chat.Model) ([]byte, error) {
	id, _, _ := strings.Cut(req.Pick.ID(), "[") // a suffix such as [1m] is only for Claude Code
	h := head{
		Model: id, MaxTokens: min(config.MaxTokens, m.MaxOutput), Stream: true,
		System: blocksOf([]model.Block{{Text: req.System, Mark: true}}),
	}
	if req.Role == model.Summary {
		h.MaxTokens = min(summaryTokens, m.MaxOutput)
	}
	h.Thinking = thinkingFor(m.Thinking, req.Pick.Effort, h.MaxTokens)
	if effort := m.EffortFor(req.Pick.Effort); effort != "" {
		h.Output = &output{effort}
	}
	if req.Pick.Fast && m.FastFactor > 0 {
		h.Speed = "fast"
	}
	for _, t := range req.Tools {
		h.Tools = append(h.Tools, toolDef{Name: t.Name, Description: t.Description, Schema: t.Schema, Eager: true})
	}
	if req.WebSearch && config.WebSearch != "" && m.Search != chat.NoSearch {
		h.Tools = append(h.Tools, searchTool(m.Search, config.WebSearch))
	}
	if len(h.Tools) > 0 {
		h.Mark = forMinutes
	}
	encoded, err := json.Append(nil, h, 0)
	if err != nil {
		return nil, model.Failf(model.Rejected, "a tool's schema is not JSON: %v", err)
	}
	return encoded, nil
}

// thinkingFor returns nil if the model is not to think.
func thinkingFor(form chat.Thinking, effort chat.Effort, maxTokens int) *thinking {
	budget := min(budgets[effort], maxTokens/2) // the other half is for the answer
	switch {
	case form == chat.AdaptiveThinking:
		return &thinking{Type: "adaptive", Display: "summarized"}
	case form == chat.BudgetedThinking && budget >= budgets["low"]:
		return &thinking{Type: "enabled", Budget: budget}
	}
	return nil
}

func searchTool(taken chat.WebSearch, toolType string) toolDef {
	if taken == chat.PlainSearch {
		toolType = plainSearch
	}
	// By default the newer types search from code that runs in a container, and
	// later requests would have to name it.
	return toolDef{Type: toolType, Name: "web_search", MaxUses: maxSearches, Callers: []string{"direct"}}
}
