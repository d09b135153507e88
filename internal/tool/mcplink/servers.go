package mcplink

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/sys/proc"
	"mugen/internal/tool"
)

const (
	serverRetries = 3 // few: starting a broken server may cost much, or open a browser
	// All servers' tools together get this much of a request, so that they
	// cannot crowd the chat out of the model's context.
	specBudget = 200 << 10
)

// Servers are the user's MCP servers. It is safe for concurrent use.
type Servers struct{ all []*server }

type server struct {
	entry
	peer    *Peer    // nil if the entry has a fault
	ignored []string // keys of the entry that do nothing here

	mu     sync.Mutex
	listed []*mcp.Tool // what offers was made from
	offers []offer
	// instructions are the first that the server gave. Those of a later session
	// may differ by a time or an id, which is not worth the cache.
	instructions *offer
}

// Open reads mcp.json and connects in the background. What is wrong with the
// file or a server shows in Links.
func Open(dataDir string, groups *proc.Groups) *Servers {
	s := new(Servers)
	entries, err := readEntries(filepath.Join(dataDir, ConfigName))
	if err != nil {
		s.all = append(s.all, &server{entry: entry{name: ConfigName, fault: err}})
	}
	for _, e := range entries {
		srv := &server{entry: e}
		if srv.fault == nil {
			srv.fault = srv.start(dataDir, groups)
		}
		s.all = append(s.all, srv)
	}
	return s
}

// start begins to dial, unless it finds a fault in the entry.
func (s *server) start(dataDir string, groups *proc.Groups) error {
	carrier, err := s.carrier()
	if err != nil {
		return err
	}
	var dial Dial
	if carrier == overStdio {
		dial, err = s.program(dataDir, groups)
	} else {
		dial, err = s.remote(carrier)
	}
	if err != nil {
		return err
	}
	s.ignored = s.idleKeys(carrier)
	s.peer = Keep(dial, serverRetries)
	return nil
}

// Tools returns the servers' tools, sorted. Those of a server that has gone
// down stay, which keeps the cache; a call starts the server again.
func (s *Servers) Tools() []tool.Tool {
	tools, _ := s.survey()
	return tools
}

// Links returns the state of each server by name, after any fault of the file.
func (s *Servers) Links() []tool.Link {
	_, links := s.survey()
	return links
}

func (s *Servers) survey() (tools []tool.Tool, links []tool.Link) {
	box := toolbox{taken: map[string]bool{}, room: specBudget}
	for _, srv := range s.all {
		offers, instructions, err := srv.state()
		if instructions != nil && len(offers) > 0 {
			box.add(srv.name, *instructions)
		}
		given := box.add(srv.name, offers...)
		links = append(links, srv.link(err, given, len(offers)))
	}
	slices.SortFunc(box.tools, func(a, b tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	return box.tools, links
}

// AwaitFirstDial waits until each server's first attempt has ended, or ctx is done.
func (s *Servers) AwaitFirstDial(ctx context.Context) {
	s.eachPeer(func(p *Peer) { p.AwaitFirstDial(ctx) })
}

// Close ends the sessions and the servers that mugen started.
func (s *Servers) Close() { s.eachPeer((*Peer).Close) }

func (s *Servers) eachPeer(do func(*Peer)) {
	var doing sync.WaitGroup
	for _, srv := range s.all {
		if srv.peer != nil {
			doing.Go(func() { do(srv.peer) })
		}
	}
	doing.Wait()
}

// link describes the server, given why it is down and how many of its tools fit.
func (s *server) link(err error, given, offered int) tool.Link {
	if err != nil {
		link := Down(oneLine(s.name), err)
		link.State = oneLine(link.State)
		return link
	}
	state := english.Plural(given, "tool", "")
	if given < offered {
		state = fmt.Sprintf("%d of %d tools: all servers' tools together are limited to %d KB", given, offered, specBudget>>10)
	}
	if len(s.ignored) > 0 {
		state += "; without effect here: " + strings.Join(s.ignored, ", ")
	}
	return tool.Link{Name: oneLine(s.name), Up: true, State: state}
}

// state returns what the server last offered, and why it is down.
func (s *server) state() (offers []offer, instructions *offer, err error) {
	if s.fault != nil {
		return nil, nil, s.fault
	}
	session, err := s.peer.latest()
	if session == nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if listed := session.listed(); !slices.Equal(listed, s.listed) {
		s.listed = listed
		s.offers = s.makeOffers(listed)
	}
	if text := session.instructions(); text != "" && s.instructions == nil {
		s.instructions = new(instructionsOffer(oneLine(s.name), text))
	}
	return s.offers, s.instructions, err
}

// makeOffers returns the tools that the entry allows, sorted and each once.
func (s *server) makeOffers(listed []*mcp.Tool) []offer {
	var offers []offer
	for _, t := range listed {
		if t != nil && t.Name != "" && s.allows(t.Name) {
			o := makeOffer(t)
			o.run = s.runner(t.Name)
			offers = append(offers, o)
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(offers, func(a, b offer) bool { return a.name == b.name })
}

func (s *server) runner(name string) func(context.Context, tool.Call) tool.Result {
	return func(ctx context.Context, call tool.Call) tool.Result {
		for retried := false; ; retried = true {
			session, err := s.peer.Session(ctx)
			if err != nil {
				return tool.Failf("The MCP server %s is not available: %v. The call did not run.", oneLine(s.name), err)
			}
			result, err := s.call(ctx, session, name, call)
			if err == nil {
				return result
			}
			if retried || !errors.Is(err, errExpired) {
				return tool.Failf("No answer from the MCP server %s: %v. The call may have had its effect.", oneLine(s.name), err)
			}
		}
	}
}

func (s *server) call(ctx context.Context, session *Session, name string, call tool.Call) (tool.Result, error) {
	limit := s.callTimeout()
	late := fmt.Errorf(`timed out after %v, which "timeout" in %s sets`, limit, ConfigName)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	return session.Call(ctx, name, call.Input, call.Output)
}
