// Package tool says what a tool is. Its subpackages hold mugen's own: computer
// works on files and runs commands, and lookup reads the chat's memory.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// A Tool is something that the model can call.
type Tool struct {
	model.ToolSpec
	ReadOnly bool // it changes nothing, so plan mode allows it
	Cuttable bool // on ErrCut it returns at once, with what it has so far
	// QuotesLog says that its results only repeat the log, so search leaves them out.
	QuotesLog bool
	// Run returns promptly once ctx is done, with what it has. Its text is at
	// most about a page (chat.PageChars). It may be called concurrently.
	Run func(ctx context.Context, call Call) Result
}

// A Call is one use of a tool.
type Call struct {
	Input json.RawMessage // a JSON object
	// Workspace names the caller's work dir: MainWorkspace, or an agent's name.
	Workspace string
	// Output, if not nil, is given the last few KB of a running command's
	// output, at most some twenty times a second. Each replaces the one before.
	Output func(tail string)
	// Step is the same for the calls of one response, which the model made
	// before it saw a result of any of them. It is empty if that is not known.
	Step string

	taken []string // the arguments that Take has removed from Input
}

// MainWorkspace is the chat's own work dir.
const MainWorkspace = "main"

// Result is what a call comes to.
type Result = model.ToolResult

// ErrCut is the cause of a call's cancelled context when the user wants its
// result now. Any other cancellation is a stop.
var ErrCut = errors.New("cut by the user")

// Failf returns a failed result.
func Failf(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...), Failed: true}
}

// Interrupted returns the result of a call that was stopped, perhaps before it began.
func Interrupted(text string) Result {
	return Result{Text: text, Failed: true, Outcome: chat.Outcome{Verdict: chat.Stopped}}
}

// A Link is the state of something that tools are reached through: a device or
// an MCP server.
type Link struct {
	Name  string
	Up    bool
	State string // for people: "12 tools", "connecting", or why it is down
	// Failed says that it is down for a fault, and not because it is still connecting.
	Failed bool
}
