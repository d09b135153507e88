package model

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"time"
)

// cacheLife is a little less than a mark lasts.
const cacheLife = 55 * time.Minute

// rememberedPrefixes is more than are ever in use at one time.
const rememberedPrefixes = 64

// Stagger returns a backend on which requests with the same marked prefix pay
// for it once. A cache entry can be read only when the response that writes it
// has begun, so the first goes ahead and the others wait until then.
func Stagger(backend Backend) Backend { return &staggered{Backend: backend, seed: maphash.MakeSeed()} }

type staggered struct {
	Backend
	seed maphash.Seed

	mu       sync.Mutex
	prefixes []*prefix // the oldest first
}

type prefix struct {
	key   uint64
	since time.Time
	ready chan struct{} // closed when its first request has started, or ended without
}

func (s *staggered) Converse(ctx context.Context, req Request, host Host) error {
	if req.Role == Turn || req.Role == GoalCheck { // there is only ever one
		return s.Backend.Converse(ctx, req, host)
	}
	p, first := s.claim(s.key(req))
	if !first {
		select {
		case <-p.ready:
			return s.Backend.Converse(ctx, req, host)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// If no response begins, nothing is cached, and a later request must go ahead alone.
	var release sync.Once
	defer release.Do(func() {
		s.drop(p)
		close(p.ready)
	})
	return s.Backend.Converse(ctx, req, Tap(host, func(e Event) {
		if _, ok := e.(Started); ok {
			release.Do(func() { close(p.ready) })
		}
	}))
}

func (s *staggered) claim(key uint64) (p *prefix, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.prefixes {
		if p.key == key && time.Since(p.since) < cacheLife {
			return p, false
		}
	}
	p = &prefix{key, time.Now(), make(chan struct{})}
	s.prefixes = append(s.prefixes, p)
	if len(s.prefixes) > rememberedPrefixes {
		s.prefixes = s.prefixes[1:]
	}
	return p, true
}

func (s *staggered) drop(p *prefix) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prefixes = slices.DeleteFunc(s.prefixes, func(other *prefix) bool { return other == p })
}

func (s *staggered) key(req Request) uint64 {
	var h maphash.Hash
	h.SetSeed(s.seed)
	h.WriteString(req.Pick.String() + req.System)
	for _, t := range req.Tools {
		h.WriteString(t.Name)
	}
	marked := slices.IndexFunc(req.Blocks, func(b Block) bool { return b.Mark })
	for _, b := range req.Blocks[:marked+1] {
		h.WriteString(b.Text)
	}
	return h.Sum64()
}

// Tap returns a host that shows each event to see, and then to host.
func Tap(host Host, see func(Event)) Host { return tap{host, see} }

type tap struct {
	Host
	see func(Event)
}

func (t tap) Observe(e Event) {
	t.see(e)
	t.Host.Observe(e)
}
