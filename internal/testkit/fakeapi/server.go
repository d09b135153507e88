// Package fakeapi is a strict fake of Anthropic's Messages API, on loopback, for
// mugen's own client and for the real Claude Code.
//
// It answers as scripted, refuses what the real service is documented to refuse,
// and models the prompt cache and its prices. A token is four bytes.
package fakeapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The dummy credentials that the fake accepts.
const (
	Key       = "sk-ant-dummy-key-for-tests"
	PlanToken = "dummy-plan-token-for-tests"
)

// A Server is the fake. It is safe for concurrent use.
type Server struct {
	URL  string
	http *httptest.Server

	mu       sync.Mutex
	scripts  map[Kind][]Reply
	handlers map[Kind]func(*Request) Reply
	cache    cache
	requests []*Request
	forget   bool
	totals   map[Kind]Usage
	invalid  []string
}

// New starts a fake for a test, which fails if any request was invalid.
func New(tb testing.TB) *Server {
	s := Start()
	tb.Cleanup(func() {
		s.Close()
		for _, why := range s.TakeInvalid() {
			tb.Errorf("the API would refuse a request: %s", why)
		}
	})
	return s
}

// Start starts a fake. Until it is told otherwise it says "Done." to everything,
// but for summaries, which get Gist, and goal checks, which get "yes".
func Start() *Server {
	s := &Server{scripts: map[Kind][]Reply{}, totals: map[Kind]Usage{}, handlers: map[Kind]func(*Request) Reply{
		Summary:   func(r *Request) Reply { return Say(Gist(r)) },
		GoalCheck: func(*Request) Reply { return Say("yes") },
	}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.serve)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close ends the fake and its open responses.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Gist returns a summary of about 400 bytes that gives nothing of its input away.
func Gist(r *Request) string {
	return strings.Repeat(fmt.Sprintf("gist %08x ", crc32.ChecksumIEEE([]byte(r.LastText()))), 29)[:400]
}

// Script queues replies for the next requests of a kind.
func (s *Server) Script(kind Kind, replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[kind] = append(s.scripts[kind], replies...)
}

// Handle has handler answer the requests of a kind for which nothing is queued.
// Calls of it may overlap.
func (s *Server) Handle(kind Kind, handler func(*Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[kind] = handler
}

// Always is Handle with one reply.
func (s *Server) Always(kind Kind, reply Reply) {
	s.Handle(kind, func(*Request) Reply { return reply })
}

// Advance moves the cache's clock, which otherwise stands still.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache.now += d
}

// ForgetRequests stops the keeping of requests, for long runs. Totals go on.
func (s *Server) ForgetRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget, s.requests = true, nil
}

// Requests returns the valid requests of a kind so far.
func (s *Server) Requests(kind Kind) []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *Request) bool { return r.Kind != kind })
}

// Total returns what the answered requests of a kind have consumed.
func (s *Server) Total(kind Kind) Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.totals[kind]
}

// TakeInvalid returns why requests were refused as invalid, and forgets that.
func (s *Server) TakeInvalid() (reasons []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reasons, s.invalid = s.invalid, nil
	return reasons
}

// Credential returns the key or token that a request pays with.
func Credential(h http.Header) string {
	return cmp.Or(h.Get("X-Api-Key"), strings.TrimPrefix(h.Get("Authorization"), "Bearer "))
}

func (s *Server) serve(w http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(in.Body)
	arrived := time.Now()
	switch {
	case err != nil:
		return
	case Credential(in.Header) != Key && Credential(in.Header) != PlanToken:
		Status(http.StatusUnauthorized, "invalid x-api-key").fail(w)
		return
	case len(body) > maxBodyBytes:
		Status(http.StatusRequestEntityTooLarge, "the request is too large").fail(w)
		return
	}
	r := parse(string(body), in.Header)
	r.Arrived = arrived
	if err := r.validate(); err != nil {
		s.mu.Lock()
		s.invalid = append(s.invalid, err.Error())
		s.mu.Unlock()
		Status(http.StatusBadRequest, err.Error()).fail(w)
		return
	}

	reply := s.admit(r)(r)
	if reply.hold != nil {
		select {
		case <-reply.hold:
		case <-in.Context().Done():
			return
		}
	}
	if reply.status != 0 {
		reply.fail(w)
		return
	}
	blocks := reply.blocks(r)
	reply.send(in.Context(), w, r, blocks, s.begin(r, blocks, reply.innerInput))
}

// admit reads the cache for a request, and returns what answers it.
func (s *Server) admit(r *Request) func(*Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.Input = s.cache.read(r)
	if !s.forget {
		s.requests = append(s.requests, r)
	}
	reply := Say("Done.")
	if script := s.scripts[r.Kind]; len(script) > 0 {
		reply, s.scripts[r.Kind] = script[0], script[1:]
	} else if handler := s.handlers[r.Kind]; handler != nil {
		return handler
	}
	return func(*Request) Reply { return reply }
}

// begin writes the cache as the response begins, and bills the request.
func (s *Server) begin(r *Request, blocks []outBlock, innerInput int) Usage {
	usage := r.Input
	usage.Fresh += innerInput
	for _, b := range blocks {
		usage.Output += tokens(len(b.content))
		if b.kind == "server_tool_use" {
			usage.Searches++
		}
	}
	usage.Requests, usage.Dollars = 1, price(r.Model, r.Input.Prompt(), usage)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache.write(r)
	s.totals[r.Kind] = s.totals[r.Kind].Plus(usage)
	return usage
}
