package mcplink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/sys/rescue"
	"mugen/internal/tool"
)

// maxListed ends the listing of a server whose pages never do.
const maxListed = 2000

var (
	errClosed  = errors.New("the connection is closed")
	errExpired = errors.New("the session has expired") // and so the call did not run
)

// A Session is one connection to an MCP server. It is safe for concurrent use.
type Session struct {
	client *mcp.ClientSession
	hangUp func(err error) error // its wire's
	ending sync.Once
	done   chan struct{}
	cause  error // set before done is closed

	mu       sync.Mutex
	tools    []*mcp.Tool
	calls    int
	watchers map[string]func(tail string) // by progress token
}

// A wire is one use of what carries a session.
type wire struct {
	transport mcp.Transport
	// hangUp frees it, and may know a better cause than err.
	hangUp func(err error) error
}

// connect opens a wire, shakes hands and lists the tools. Some transports live
// only as long as ctx. On an error it has hung up.
func connect(ctx context.Context, open func() (wire, error)) (*Session, error) {
	s := &Session{done: make(chan struct{}), watchers: map[string]func(string){}}
	if err := s.shakeHands(ctx, open); err != nil {
		return nil, err
	}
	if err := s.list(ctx, s.client); err != nil {
		s.end(cmp.Or(context.Cause(ctx), err))
		return nil, s.cause
	}
	go func() { s.end(cmp.Or(s.client.Wait(), io.EOF)) }()
	return s, nil
}

// protocolVersions are tried in this order. The newer opens with server/discover,
// on which some servers exit or fall silent, while a server that lacks the older
// says so.
var protocolVersions = []string{"2025-11-25", "2026-07-28"}

func (s *Session) shakeHands(ctx context.Context, open func() (wire, error)) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "mugen", Version: "1"}, &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{},
		ProgressNotificationHandler: s.progress,
		ToolListChangedHandler: func(_ context.Context, req *mcp.ToolListChangedRequest) {
			go s.list(ctx, req.Session) //nolint:errcheck // the old list stands
		},
	})
	var failure error
	for _, version := range protocolVersions {
		w, err := open()
		if err != nil {
			return err
		}
		s.client, err = client.Connect(ctx, w.transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err == nil {
			s.hangUp = w.hangUp
			return nil
		}
		failure = cmp.Or(failure, w.hangUp(cmp.Or(context.Cause(ctx), err)))
		if !refusesVersion(err) {
			break
		}
	}
	return failure
}

func refusesVersion(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	codes := []int64{mcp.CodeUnsupportedProtocolVersion, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams, jsonrpc.CodeInvalidRequest}
	return ok && slices.Contains(codes, refusal.Code)
}

func (s *Session) list(ctx context.Context, client *mcp.ClientSession) error {
	if hello := client.InitializeResult(); hello == nil || hello.Capabilities == nil || hello.Capabilities.Tools == nil {
		return nil
	}
	var tools []*mcp.Tool
	for t, err := range client.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		tools = append(tools, t)
		if len(tools) == maxListed {
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
	return nil
}

func (s *Session) listed() []*mcp.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools
}

func (s *Session) instructions() string {
	return strings.TrimSpace(s.client.InitializeResult().Instructions)
}

// Server returns how the server introduced itself.
func (s *Session) Server() Identity {
	if info := s.client.InitializeResult().ServerInfo; info != nil {
		return Identity{Name: info.Name, Title: info.Title, Version: info.Version}
	}
	return Identity{}
}

// Close ends the session, and the server if it is a Program.
func (s *Session) Close() { s.end(errClosed) }

func (s *Session) end(err error) {
	s.ending.Do(func() {
		s.cause = s.hangUp(err)
		close(s.done)
		go s.client.Close() // waits for the server, which may be gone
	})
}

// Call runs the server's tool of that name. The error is ctx's, or else why
// there is no answer; a server that refuses the call gives a failed result.
func (s *Session) Call(ctx context.Context, name string, input json.RawMessage, output func(tail string)) (tool.Result, error) {
	params := &mcp.CallToolParams{Name: name, Arguments: input}
	if output != nil {
		token, unwatch := s.watch(output)
		defer unwatch()
		params.SetProgressToken(token)
	}
	var (
		answer   *mcp.CallToolResult
		err      error
		answered = make(chan struct{})
	)
	go func() { // a write to a server that has stopped reading does not heed ctx
		defer rescue.Terminal()
		defer close(answered)
		answer, err = s.client.CallTool(ctx, params)
	}()
	select {
	case <-ctx.Done():
		return tool.Result{}, context.Cause(ctx)
	case <-s.done:
		return tool.Result{}, s.cause
	case <-answered:
	}

	switch {
	case err == nil:
		return decodeResult(answer), nil
	case ctx.Err() != nil:
		return tool.Result{}, context.Cause(ctx)
	case !isLoss(err):
		return tool.Failf("%s", tidy(fmt.Sprintf("The call failed: %v.", err))), nil
	}
	s.end(err)
	if errors.Is(err, mcp.ErrSessionMissing) {
		return tool.Result{}, errExpired
	}
	return tool.Result{}, s.cause
}

// isLoss tells a broken connection from a refusal or an unreadable answer.
func isLoss(err error) bool {
	undelivered := &jsonrpc.Error{Code: -32005} // the SDK's, for an HTTP request that failed
	losses := []error{io.EOF, io.ErrClosedPipe, fs.ErrClosed, syscall.EPIPE, mcp.ErrConnectionClosed, mcp.ErrSessionMissing, undelivered}
	return slices.ContainsFunc(losses, func(loss error) bool { return errors.Is(err, loss) })
}

func (s *Session) watch(output func(string)) (token string, unwatch func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	token = strconv.Itoa(s.calls)
	s.watchers[token] = output
	return token, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watchers, token)
	}
}

// progress holds the lock throughout, so that no output follows a call's return.
func (s *Session) progress(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	if req.Params == nil || req.Params.Message == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if output := s.watchers[fmt.Sprint(req.Params.ProgressToken)]; output != nil {
		output(liveTail(req.Params.Message))
	}
}
