package bench

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/trace"
)

const billedFrom = 4096 // messages in the chat before the replay

// BenchmarkBill replays a trace through mugen and through the published design.
func BenchmarkBill(b *testing.B) {
	entries := trace.Coding()
	if *traceFile != "" {
		entries = must(trace.Parse(string(must(os.ReadFile(*traceFile)))))
	}
	for _, w := range []struct {
		name  string
		turns []trace.Turn
		goal  float64
	}{
		{"conversation", withPauses(onlyTalk(trace.Turns(entries))), 0.33},
		{"coding with pauses", withPauses(trace.Turns(entries)), 0.65},
		{"coding at the trace's pace", trace.Turns(entries), 1.05},
	} {
		b.Run(w.name, func(b *testing.B) {
			var onAPI figure
			b.Run("api", func(b *testing.B) {
				r := replay(b, "api", w.turns)
				ours, summaries, theirs := r.fake.Total(fakeapi.Turn), r.fake.Total(fakeapi.Summary), r.baseline(w.turns)
				b.Logf("\nturns %+v\nsummaries %+v\nbaseline %+v", ours, summaries, theirs)
				compare("Simulated bill: "+w.name, dollars(ours.Plus(summaries)), dollars(theirs.Plus(summaries)).on("published design"), w.goal)
				onAPI = cacheShare(ours)
			})
			b.Run("claude", func(b *testing.B) {
				ours := replay(b, "claude", w.turns).fake.Total(fakeapi.Turn)
				compare("Input read from the cache on Claude Code: "+w.name, cacheShare(ours), onAPI.on("API"), 0)
			})
		})
	}
}

func dollars(u fakeapi.Usage) figure    { return figure{value: u.Dollars, unit: "USD"} }
func cacheShare(u fakeapi.Usage) figure { return figure{value: 100 * u.CacheShare(), unit: "%"} }

func onlyTalk(turns []trace.Turn) []trace.Turn {
	for i, t := range turns {
		turns[i].Steps = t.Steps[len(t.Steps)-1:]
	}
	return turns
}

// withPauses makes the pauses log-normal: median 6 minutes, sigma 1.3.
func withPauses(turns []trace.Turn) []trace.Turn {
	dice := rand.New(rand.NewPCG(1, 1))
	for i := range turns {
		turns[i].Pause = time.Duration(float64(6*time.Minute) * math.Exp(1.3*dice.NormFloat64()))
	}
	return turns
}

// A recording is a chat that mugen has replayed turns on.
type recording struct {
	*program
	dir     string
	request gjson.Result // one of its own
}

// replay runs mugen once for each turn. Pauses pass on the cache's clock only.
func replay(b *testing.B, wire string, turns []trace.Turn) *recording {
	r := &recording{program: newMugen(b, wire, 0)}
	r.dir = filepath.Join(r.home, ".mugen")
	r.env = append(r.env, "MUGEN_SYNC=0", "MUGEN_TRANSCRIPTS=none")
	if wire == "claude" {
		r.env = append(r.env, "MUGEN_JOBS=2")
	}
	check(bigchat.Write(r.dir, billedFrom))
	r.run("", "search", "anything")
	var mu sync.Mutex
	for _, t := range turns {
		r.backdate(t.Pause)
		play(r.fake, t, func(request *fakeapi.Request) {
			mu.Lock()
			defer mu.Unlock()
			r.request = gjson.Parse(request.Body)
		})
		r.run(t.Ask + "\n")
	}
	mu.Lock()
	defer mu.Unlock()
	return r
}

// play has a fake let a turn's pause pass, and then give its responses.
func play(fake *fakeapi.Server, t trace.Turn, saw func(*fakeapi.Request)) {
	fake.Advance(t.Pause)
	fake.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
		saw(r)
		step := t.Steps[r.Step()]
		fake.Advance(step.Took)
		return step.Reply()
	})
}

// backdate lets mugen know of a pause, by moving the end of its last turn.
func (r *recording) backdate(pause time.Duration) {
	path := filepath.Join(r.dir, "state.json")
	if state, err := os.ReadFile(path); err == nil {
		ended := `"ended":"` + time.Now().Add(-pause).Format(time.RFC3339) + `"`
		check(os.WriteFile(path, regexp.MustCompile(`"ended":"[^"]*"`).ReplaceAll(state, []byte(ended)), 0o600))
	}
}
