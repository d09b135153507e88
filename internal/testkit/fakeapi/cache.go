package fakeapi

import (
	"strings"
	"time"
)

const (
	lookBack     = 20
	minCacheable = 512
)

// Usage is what requests consumed.
type Usage struct {
	Requests                      int
	Fresh, Read, Write5m, Write1h int // the prompt's tokens
	Output, Searches              int
	Dollars                       float64
}

// Prompt returns all the input tokens.
func (u Usage) Prompt() int { return u.Fresh + u.Read + u.Write5m + u.Write1h }

// CacheShare returns the part of the prompt that was read from the cache.
func (u Usage) CacheShare() float64 { return float64(u.Read) / float64(max(u.Prompt(), 1)) }

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.Requests + v.Requests, u.Fresh + v.Fresh, u.Read + v.Read, u.Write5m + v.Write5m, u.Write1h + v.Write1h,
		u.Output + v.Output, u.Searches + v.Searches, u.Dollars + v.Dollars,
	}
}

// price has its own figures, so that it can find fault with mugen's.
func price(model string, size int, u Usage) float64 {
	input, output, read := 4.0, 20.0, 0.20
	switch {
	case strings.Contains(model, "sonnet"):
		input, output, read = 2, 10, 0.10
	case strings.Contains(model, "fable"):
		input, output, read = 8, 40, 0.20
	case strings.Contains(model, "haiku") && size > 100_000:
		input, output, read = 0.50, 2.50, 0.05
	case strings.Contains(model, "haiku"):
		input, output, read = 0.10, 0.50, 0.01
	}
	written := 1.25*float64(u.Write5m) + 2*float64(u.Write1h)
	return ((float64(u.Fresh)+written)*input+float64(u.Read)*read+float64(u.Output)*output)/1e6 + float64(u.Searches)/100
}

// The cache has an entry for each prefix that ended at a mark.
type cache struct {
	now     time.Duration
	entries map[uint64]entry
}

type entry struct{ used, ttl time.Duration }

// read finds the longest cached prefix of a request, and says what is to be written.
func (c *cache) read(r *Request) (u Usage) {
	for _, mark := range r.marked() {
		if hit := c.find(r.blocks[:mark+1]); hit != nil {
			u.Read = max(u.Read, hit.tokens)
		}
	}
	cached := u.Read
	for _, mark := range r.marked() {
		switch b := r.blocks[mark]; {
		case b.tokens < minCacheable || b.tokens <= cached:
		case b.TTL == time.Hour:
			u.Write1h, cached = u.Write1h+b.tokens-cached, b.tokens
		default:
			u.Write5m, cached = u.Write5m+b.tokens-cached, b.tokens
		}
	}
	u.Fresh = r.blocks[len(r.blocks)-1].tokens - cached
	return u
}

// find looks back from the last block for a live entry, and renews it.
func (c *cache) find(blocks []*Block) *Block {
	for i, positions := len(blocks)-1, 0; i >= 0 && positions < lookBack; i-- {
		b := blocks[i]
		if e, ok := c.entries[b.prefix]; ok && c.now-e.used < e.ttl {
			c.entries[b.prefix] = entry{c.now, e.ttl}
			return b
		}
		if i == 0 || blocks[i-1].Type != b.Type || b.Type != "tool_use" && b.Type != "tool_result" {
			positions++ // a run of calls, or of results, is one position
		}
	}
	return nil
}

func (c *cache) write(r *Request) {
	if c.entries == nil {
		c.entries = make(map[uint64]entry)
	}
	for _, mark := range r.marked() {
		if b := r.blocks[mark]; b.tokens >= minCacheable {
			c.entries[b.prefix] = entry{c.now, b.TTL}
		}
	}
}
