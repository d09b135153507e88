package device

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"mugen/internal/model"
	"mugen/internal/tool"
	"mugen/internal/tool/mcplink"
)

// Both ends of what two mugens say over MCP. A cancelled MCP call has no
// result, but a cut or stopped command owes its output so far. So each call
// carries an id, and a tool of its own interrupts the call that has that id.

const (
	serviceName     = "mugen-device"
	protocolVersion = "1"
	interruptTool   = "interrupt"

	interruptPause = 100 * time.Millisecond
	interruptWait  = 3 * time.Second // longer than a command is given between TERM and KILL
)

// An envelope is the input of every far tool.
type envelope struct {
	ID        string          `json:"id"`
	Workspace string          `json:"workspace,omitempty"`
	Step      string          `json:"step,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Cut       bool            `json:"cut,omitempty"` // of an interrupt; otherwise it is a stop
}

func (e envelope) send(ctx context.Context, session *mcplink.Session, name string, output func(string)) (tool.Result, error) {
	input, err := json.Marshal(e)
	if err != nil {
		return tool.Result{}, err
	}
	return session.Call(ctx, name, input, output)
}

// callFar runs a tool at the far end, and passes on the end of ctx.
func callFar(ctx context.Context, session *mcplink.Session, name string, call tool.Call) (tool.Result, error) {
	id := rand.Text()
	waiting, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(interruptWait, func() { giveUp(errors.New("it did not answer the interrupt")) }).Stop()
		interrupt := envelope{ID: id, Cut: errors.Is(context.Cause(ctx), tool.ErrCut)}
		for waiting.Err() == nil { // again, since it can overtake the call
			_, _ = interrupt.send(waiting, session, interruptTool, nil)
			select {
			case <-waiting.Done():
			case <-time.After(interruptPause):
			}
		}
	})()
	return envelope{ID: id, Workspace: call.Workspace, Step: call.Step, Input: call.Input}.send(waiting, session, name, call.Output)
}

// Serve is the far end: it runs tools for the mugen at the other end of in and
// out, until that hangs up or is silent for the span of patience.
func Serve(ctx context.Context, tools []tool.Tool, patience time.Duration, in io.Reader, out io.Writer) error {
	far := farEnd{running: map[string]context.CancelCauseFunc{}}
	served := []tool.Tool{farTool(interruptTool, far.interrupt)}
	for _, t := range tools {
		served = append(served, farTool(t.Name, far.runner(t)))
	}
	err := mcplink.Service{
		Identity: mcplink.Identity{Name: serviceName, Title: LocalName(), Version: protocolVersion},
		Tools:    served,
		Patience: patience,
	}.Serve(ctx, in, out)
	if err != nil {
		return fmt.Errorf("the link ended: %w", err)
	}
	return nil
}

type farRun = func(context.Context, tool.Call, envelope) tool.Result

// farTool ignores an envelope's unknown keys, which a later release may add.
func farTool(name string, run farRun) tool.Tool {
	open := func(ctx context.Context, call tool.Call) tool.Result {
		var e envelope
		if err := json.Unmarshal(call.Input, &e); err != nil {
			return tool.Failf("The device cannot read the call: %v.", err)
		}
		return run(ctx, call, e)
	}
	return tool.Tool{ToolSpec: model.ToolSpec{Name: name, Schema: json.RawMessage(`{"type":"object"}`)}, Run: open}
}

type farEnd struct {
	mu      sync.Mutex
	running map[string]context.CancelCauseFunc // by id
}

func (f *farEnd) runner(t tool.Tool) farRun {
	return func(ctx context.Context, call tool.Call, e envelope) tool.Result {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		f.mu.Lock()
		f.running[e.ID] = cancel
		f.mu.Unlock()
		defer func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			delete(f.running, e.ID)
		}()
		return t.Run(ctx, tool.Call{Input: e.Input, Workspace: e.Workspace, Step: e.Step, Output: call.Output})
	}
}

func (f *farEnd) interrupt(_ context.Context, _ tool.Call, e envelope) tool.Result {
	f.mu.Lock()
	defer f.mu.Unlock()
	if cancel := f.running[e.ID]; cancel != nil && e.Cut {
		cancel(tool.ErrCut)
	} else if cancel != nil {
		cancel(nil)
	}
	return tool.Result{}
}
