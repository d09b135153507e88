package store

import (
	"strings"

	"mugen/internal/chat"
)

// The chat format has an agent's log open with one of these notes.
const (
	plainHeader  = "subagent"
	effortHeader = "subagent at effort "
)

// AgentHeader returns the first record of an agent's log. The effort is empty
// for an agent that works at the chat's.
func AgentHeader(effort chat.Effort) chat.Message {
	if effort == "" {
		return chat.Message{Kind: chat.Note, Text: plainHeader}
	}
	return chat.Message{Kind: chat.Note, Text: effortHeader + string(effort)}
}

// Effort returns the effort that an agent's header gives it, or "" for none.
func (l Log) Effort() chat.Effort {
	header, _ := l.Page(0) // an agent can work without it
	effort, _ := chat.ParseEffort(strings.TrimPrefix(header.Text, effortHeader))
	return effort
}
