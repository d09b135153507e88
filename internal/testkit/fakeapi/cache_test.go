package fakeapi

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

// long is a block of 1,000 tokens, and short of one.
var long, short = text(strings.Repeat("word", 1000)), text("word")

// wantInput checks how a response says its prompt was paid for.
func (c client) wantInput(body string, want Usage) {
	c.Helper()
	u := c.accepted(body).Get("usage")
	count := func(path string) int { return int(u.Get(path).Int()) }
	got := Usage{
		Fresh: count("input_tokens"), Read: count("cache_read_input_tokens"),
		Write5m: count("cache_creation.ephemeral_5m_input_tokens"), Write1h: count("cache_creation.ephemeral_1h_input_tokens"),
	}
	if got != want {
		c.Errorf("the input is %+v, want %+v", got, want)
	}
}

func TestEntriesAreWrittenOnlyAtMarks(t *testing.T) {
	c := newClient(t)
	c.wantInput(request("", user(marked("1h", short), long)), Usage{Fresh: 1001}) // too short to be cached
	c.wantInput(request("", user(long, marked("1h", long), short)), Usage{Write1h: 2000, Fresh: 1})
	c.wantInput(request("", user(long, long)), Usage{Fresh: 2000})
	c.wantInput(request("", user(long, marked("1h", short))), Usage{Write1h: 1001})
	c.wantInput(request(`"cache_control":{"type":"ephemeral"},`, user(long, long, marked("1h", long), long)), Usage{Read: 2000, Write1h: 1000, Write5m: 1000})
}

func TestAChangeLosesAllThatFollows(t *testing.T) {
	c := newClient(t)
	body := request(`"system":[`+marked("1h", long)+`],"output_config":{"effort":"low"},`, user(marked("1h", long)))
	c.wantInput(body, Usage{Write1h: 2000})
	c.wantInput(body, Usage{Read: 2000})
	c.wantInput(strings.Replace(body, `"low"`, `"max"`, 1), Usage{Read: 1000, Write1h: 1000})
	c.wantInput(strings.Replace(body, "word", "Word", 1), Usage{Write1h: 2000})
	c.wantInput(strings.Replace(body, "opus", "sonnet", 1), Usage{Write1h: 2000})
	c.wantInput(strings.Replace(body, "{", `{"speed":"fast",`, 1), Usage{Write1h: 2000})
}

func TestAMarkLooksBackTwentyBlocks(t *testing.T) {
	for added, want := range map[int]Usage{19: {Read: 1000, Write1h: 19}, 20: {Write1h: 1020}} {
		c := newClient(t)
		c.accepted(request("", user(marked("1h", long))))
		c.wantInput(request("", user(slices.Concat([]string{long}, slices.Repeat([]string{short}, added-1), []string{marked("1h", short)})...)), want)
	}
}

func TestARunOfCallsOrResultsIsOnePosition(t *testing.T) {
	c := newClient(t)
	var uses, results []string
	for i := range 30 {
		uses, results = append(uses, use(fmt.Sprint(i))), append(results, result(fmt.Sprint(i)))
	}
	c.accepted(request("", user(marked("1h", long))))
	got := c.accepted(request(`"cache_control":{"type":"ephemeral"},`, user(long), assistant(uses...), user(results...)))
	if read := got.Get("usage.cache_read_input_tokens").Int(); read != 1000 {
		t.Errorf("read %d tokens", read)
	}
}

func TestAnEntryLivesOnFromItsLastRead(t *testing.T) {
	for ttl, written := range map[string]Usage{"5m": {Write5m: 1000}, "1h": {Write1h: 1000}} {
		c, body := newClient(t), request("", user(marked(ttl, long)))
		life, _ := time.ParseDuration(ttl)
		c.wantInput(body, written)
		for range 2 {
			c.Advance(life - time.Second)
			c.wantInput(body, Usage{Read: 1000})
		}
		c.Advance(life)
		c.wantInput(body, written)
	}
}

func TestAnEntryIsWrittenOnlyOnceItsResponseBegins(t *testing.T) {
	c, body := newClient(t), request("", user(marked("1h", long)))
	c.Script(Turn, Busy(0))
	if status, _ := c.post(Key, body); status != 529 {
		t.Errorf("status %d", status)
	}
	c.wantInput(body, Usage{Write1h: 1000})
	if got, want := c.Total(Turn), (Usage{Requests: 1, Write1h: 1000, Output: 2, Dollars: 0.00804}); got != want {
		t.Errorf("the bill is %+v, want %+v", got, want)
	}
}

func TestPrices(t *testing.T) {
	const n = 10_000
	for name, perMillion := range map[string][5]float64{
		"claude-opus-5-6":   {4, 20, 0.20, 5, 8},
		"claude-sonnet-5-5": {2, 10, 0.10, 2.50, 4},
		"claude-haiku-5-5":  {0.10, 0.50, 0.01, 0.125, 0.20},
		"claude-fable-5-2":  {8, 40, 0.20, 10, 16},
	} {
		for i, u := range []Usage{{Fresh: n}, {Output: n}, {Read: n}, {Write5m: n}, {Write1h: n}} {
			if got := price(name, n, u) * 1e6 / n; math.Abs(got-perMillion[i]) > 1e-9 {
				t.Errorf("%s: %+v costs %v a million, want %v", name, u, got, perMillion[i])
			}
		}
	}
	// Haiku's step counts what was cached, and prices the whole request.
	if got := price("claude-haiku-5-5", 200_000, Usage{Read: 200_000, Output: 100_000, Searches: 3}); math.Abs(got-0.29) > 1e-9 {
		t.Errorf("a long prompt with searches costs %v, want 0.29", got)
	}
}
