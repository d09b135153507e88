// Package mcplink carries tools over the Model Context Protocol, both ways: a
// Service offers tools, a Session uses another program's, and a Peer keeps a
// Session open. Servers puts these to work for the user's mcp.json.
package mcplink

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/tool"
)

// An Identity is how a server introduces itself.
type Identity struct{ Name, Title, Version string }

// A Service is an MCP server of tools.
type Service struct {
	Identity
	Instructions string
	Tools        []tool.Tool
	// Patience, if not zero, is for a client that was started with the same
	// Program.Patience: each end hangs up when the other is silent for so long.
	Patience time.Duration
}

// Serve answers one client until its input ends or ctx is done, and then
// cancels the calls that still run.
func (s Service) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := mcp.NewServer(
		&mcp.Implementation{Name: s.Name, Title: s.Title, Version: s.Version},
		&mcp.ServerOptions{Instructions: s.Instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}},
	)
	for _, t := range s.Tools {
		server.AddTool(&mcp.Tool{
			Name:        t.Name,
			Description: t.Description,
			InputSchema: t.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: t.ReadOnly},
		}, handler(t))
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stream := newStream(in, out)
	stream.watch(ctx.Done(), s.Patience, cancel)
	session, err := server.Connect(ctx, stream.transport(), nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		stream.close()
		err = context.Cause(ctx)
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// handler runs t, with its live output as progress notifications.
func handler(t tool.Tool) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := tool.Call{Input: req.Params.Arguments, Workspace: tool.MainWorkspace}
		if len(call.Input) == 0 {
			call.Input = json.RawMessage("{}")
		}
		if token := req.Params.GetProgressToken(); token != nil {
			progress := 0.0
			call.Output = func(tail string) {
				progress++
				_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: progress, Message: tail})
			}
		}
		return encodeResult(t.Run(ctx, call)), nil
	}
}
