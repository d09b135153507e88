package model

import (
	"context"
	"strings"
)

// Ask runs a request that has no tools, and returns the text of the answer.
func Ask(ctx context.Context, backend Backend, req Request) (string, error) {
	var l listener
	err := backend.Converse(ctx, req, &l)
	return strings.TrimSpace(strings.Join(l.said, "\n")), err
}

// A listener is a host that only takes down what is said.
type listener struct{ said []string }

func (l *listener) Observe(e Event) {
	if said, ok := e.(Said); ok {
		l.said = append(l.said, said.Text)
	}
}

func (*listener) Call(context.Context, ToolCall) ToolResult {
	return ToolResult{Text: "There are no tools here. Answer in text.", Failed: true}
}

func (*listener) Steer() []Block { return nil }
