package fakeapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A Reply is a response, or a fault in its place. Its methods return a copy.
type Reply struct {
	parts   []part
	stop    string
	fault   Fault
	status  int
	message string
	code    string
	header  map[string]string
	hold    <-chan struct{}
	pace    time.Duration

	slow       bool
	innerInput int
}

type part struct{ kind, name, content, citation string }

// A Fault spoils a stream halfway through its last block.
type Fault int

// The faults of a stream.
const (
	ErrorEvent Fault = iota + 1 // an overloaded_error
	EarlyEnd                    // it closes cleanly
	Stall                       // nothing more comes
	Junk                        // what comes is not JSON
)

// Say returns a reply of text.
func Say(text string) Reply { return Reply{}.Say(text) }

// Call returns a reply that calls a tool, with input that should be JSON.
func Call(tool, input string) Reply { return Reply{}.Call(tool, input) }

// Shell returns a reply that runs a command.
func Shell(command string) Reply { return Call("shell", `{"command":`+quote(command)+`}`) }

// Think returns a reply that opens with thinking.
func Think(text string) Reply { return Reply{}.Think(text) }

// Status returns an error response.
func Status(status int, message string) Reply { return Reply{status: status, message: message} }

// Busy returns a 529 that asks to be retried after a while.
func Busy(retryAfter time.Duration) Reply {
	return Status(529, "Overloaded").Header("retry-after", fmt.Sprint(retryAfter.Seconds()))
}

// LimitReached returns what a plan gets at its five-hour limit.
func LimitReached(resets time.Time) Reply {
	return Status(http.StatusTooManyRequests, "Limit reached").PlanUse(1, resets).Header("retry-after", "3600").
		Header(limitHeader+"status", "rejected").Header(limitHeader+"representative-claim", "five_hour")
}

const limitHeader = "anthropic-ratelimit-unified-"

// PlanUse adds the headers that say how much of a plan's five hours is used.
func (r Reply) PlanUse(used float64, resets time.Time) Reply {
	at := fmt.Sprint(resets.Unix())
	return r.Header(limitHeader+"status", "allowed").Header(limitHeader+"reset", at).
		Header(limitHeader+"5h-utilization", fmt.Sprint(used)).Header(limitHeader+"5h-reset", at)
}

// Say adds a text block.
func (r Reply) Say(text string) Reply { return r.with(part{kind: "text", content: text}) }

// Think adds a thinking block.
func (r Reply) Think(text string) Reply { return r.with(part{kind: "thinking", content: text}) }

// Call adds a tool call.
func (r Reply) Call(tool, input string) Reply {
	return r.with(part{kind: "tool_use", name: tool, content: input})
}

// Stop sets the stop reason, which otherwise follows from the blocks.
func (r Reply) Stop(reason string) Reply { r.stop = reason; return r }

// Slow has a request for the fast speed run at the standard one.
func (r Reply) Slow() Reply { r.slow = true; return r }

// Spoil has the stream go wrong.
func (r Reply) Spoil(fault Fault) Reply { r.fault = fault; return r }

// Code sets an error's code.
func (r Reply) Code(code string) Reply { r.code = code; return r }

// After holds the reply back until release is closed.
func (r Reply) After(release <-chan struct{}) Reply { r.hold = release; return r }

// Pace streams the reply a line at a time, with a pause before each.
func (r Reply) Pace(pause time.Duration) Reply { r.pace = pause; return r }

// Header adds a response header.
func (r Reply) Header(name, value string) Reply {
	header := map[string]string{}
	maps.Copy(header, r.header)
	header[name] = value
	r.header = header
	return r
}

func (r Reply) with(p part) Reply {
	r.parts = append(slices.Clip(r.parts), p)
	return r
}

func (r Reply) stopReason() string {
	if slices.ContainsFunc(r.parts, func(p part) bool { return p.kind == "tool_use" }) {
		return cmp.Or(r.stop, "tool_use")
	}
	return cmp.Or(r.stop, "end_turn")
}

var ids atomic.Int64

// An outBlock is a part with the fields that depend on the request.
type outBlock struct {
	part
	id, signature string
}

func (r Reply) blocks(req *Request) (blocks []outBlock) {
	var search string // the id of the last one
	if open := openSearches(req.Messages); len(open) > 0 {
		search = open[len(open)-1]
	}
	for _, p := range r.parts {
		id := fmt.Sprintf("toolu_%012d", ids.Add(1))
		switch p.kind {
		case "server_tool_use":
			search = id
		case "web_search_tool_result":
			id = search
		}
		if i := slices.IndexFunc(req.Tools, func(name string) bool { return strings.HasSuffix(name, "__"+p.name) }); i >= 0 && !slices.Contains(req.Tools, p.name) {
			p.name = req.Tools[i] // as the client has prefixed it
		}
		blocks = append(blocks, outBlock{p, id, sign(req.afterward, p.content)})
	}
	return blocks
}
