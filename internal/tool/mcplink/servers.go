package mcplink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/store/layout"
	"mugen/internal/sys/proc"
	"mugen/internal/tool"
)

// ConfigName is the file in the data dir that lists the user's servers.
const ConfigName = layout.MCP

const (
	serverRetries = 3 // few: starting a broken server may cost much, or open a browser
	callTimeout   = time.Hour
	// All servers' tools together get this much of a request, so that they
	// cannot crowd the chat out of the model's context.
	specBudget = 200 << 10
)

// Servers are the user's MCP servers. It is safe for concurrent use.
type Servers struct{ all []*server }

type server struct {
	name   string
	peer   *Peer // nil if broken
	broken error

	mu     sync.Mutex
	listed []*mcp.Tool // what offers was made from
	offers []offer
}

// Open reads mcp.json and connects in the background. What is wrong with the
// file or a server shows in Links.
func Open(dataDir string, groups *proc.Groups) *Servers {
	entries, err := readServers(filepath.Join(dataDir, ConfigName))
	if err != nil {
		return &Servers{all: []*server{{name: ConfigName, broken: err}}}
	}
	s := new(Servers)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if opened := openServer(name, entries[name], groups); opened != nil {
			s.all = append(s.all, opened)
		}
	}
	return s
}

// openServer returns nil for a server that is disabled.
func openServer(name string, raw json.RawMessage, groups *proc.Groups) *server {
	var e entry
	if err := decode(raw, &e); err != nil {
		return &server{name: name, broken: err}
	}
	if e.Disabled {
		return nil
	}
	dial, err := e.dialer(groups)
	if err != nil {
		return &server{name: name, broken: err}
	}
	return &server{name: name, peer: Keep(dial, serverRetries)}
}

// Tools returns the servers' tools, sorted. Those of a server that has gone
// down stay, which keeps the cache; a call starts the server again.
func (s *Servers) Tools() []tool.Tool {
	tools, _ := s.survey()
	return tools
}

// Links returns the state of each server, by name.
func (s *Servers) Links() []tool.Link {
	_, links := s.survey()
	return links
}

func (s *Servers) survey() (tools []tool.Tool, links []tool.Link) {
	taken, budget := map[string]bool{}, specBudget
	for _, srv := range s.all {
		offers, err := srv.state()
		given := 0
		for _, o := range offers {
			if budget -= o.size(); budget < 0 {
				break
			}
			given++
			o.spec.Name = uniqueName(srv.name, o.name, taken)
			tools = append(tools, tool.Tool{ToolSpec: o.spec, ReadOnly: o.spec.Overlaps, Run: srv.runner(o.name)})
		}
		link := tool.Link{Name: oneLine(srv.name), Up: true, State: describe(given, len(offers))}
		if err != nil {
			link = Down(link.Name, err)
			link.State = oneLine(link.State)
		}
		links = append(links, link)
	}
	slices.SortFunc(tools, func(a, b tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, links
}

func describe(given, offered int) string {
	switch {
	case given < offered:
		return fmt.Sprintf("%d of %d tools: all servers' tools together are limited to %d KB", given, offered, specBudget>>10)
	case given == 1:
		return "1 tool"
	}
	return fmt.Sprintf("%d tools", given)
}

// AwaitFirstDial waits until each server's first attempt has ended, or ctx is done.
func (s *Servers) AwaitFirstDial(ctx context.Context) {
	s.each(func(p *Peer) { p.AwaitFirstDial(ctx) })
}

// Close ends the sessions and the servers that mugen started.
func (s *Servers) Close() { s.each((*Peer).Close) }

func (s *Servers) each(do func(*Peer)) {
	var doing sync.WaitGroup
	for _, srv := range s.all {
		if srv.peer != nil {
			doing.Go(func() { do(srv.peer) })
		}
	}
	doing.Wait()
}

// state returns the tools that the server last listed, and why it is down.
func (s *server) state() ([]offer, error) {
	if s.peer == nil {
		return nil, s.broken
	}
	session, err := s.peer.latest()
	if session == nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if listed := session.listed(); !slices.Equal(listed, s.listed) {
		s.listed, s.offers = listed, makeOffers(listed)
	}
	return s.offers, err
}

func (s *server) runner(name string) func(context.Context, tool.Call) tool.Result {
	return func(ctx context.Context, call tool.Call) tool.Result {
		ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errors.New("timed out"))
		defer cancel()
		for retried := false; ; retried = true {
			session, err := s.peer.Session(ctx)
			if err != nil {
				return tool.Failf("The MCP server %s is not available: %v. The call did not run.", oneLine(s.name), err)
			}
			result, err := session.Call(ctx, name, call.Input, call.Output)
			if err == nil {
				return result
			} else if retried || !errors.Is(err, errExpired) {
				return tool.Failf("No answer from the MCP server %s: %v. The call may have had its effect.", oneLine(s.name), err)
			}
		}
	}
}
