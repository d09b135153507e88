package scenario_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/trace"
)

func TestReplayingACodingChat(t *testing.T) {
	testkit.Slow(t)
	onBoth(t, func(u *user) {
		u.export("MUGEN_SYNC=0", "MUGEN_TRANSCRIPTS=none", "MUGEN_JOBS=2")
		first := "Keep this: «naïve» 缓存\t<b>&amp;</b> \\n " + chat.Flatten(prose(2000)) + "."
		u.run(first + "\n")

		turns := codingTurns(map[string]int{"api": 3000, "claude": 1000}[u.wire])
		views := u.replay(turns)
		folds, largest := 0, 0
		for i, view := range views[1:] {
			if !strings.HasPrefix(view, views[i]) {
				folds++
			}
			largest = max(largest, u.measureView(view))
		}
		total := u.api.Total(fakeapi.Turn)
		u.Logf("%d messages in %d turns: %d folds, a view of at most %d bytes, %.1f%% of %d input tokens read from the cache",
			len(u.log()), len(turns), folds, largest, 100*total.CacheShare(), total.Prompt())
		// Summaries that a turn has waited for come on top, until the next message.
		if most := memory.ChatBounds.High * 11 / 10; folds == 0 || largest > most || total.CacheShare() < 0.95 {
			u.Errorf("want a fold, at most %d bytes, and 95%%", most)
		}

		u.wantNotIn(views[len(views)-1], "Keep this")
		u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
			switch {
			case r.Step() == 0:
				return call("zoom", object{"id": 0})
			case strings.Contains(r.News(), first):
				return fakeapi.Say("I have it word for word.")
			}
			return fakeapi.Say("I got: " + r.News())
		})
		u.wantIn(u.run("", "-p", "what did I say first?"), "I have it word for word.")
	})
}

// codingTurns returns the turns of the coding trace, over and over, until they
// make so many messages.
func codingTurns(messages int) (turns []trace.Turn) {
	entries := trace.Coding()
	for _, turn := range trace.Turns(slices.Repeat(entries, messages/len(entries)+2)) {
		if messages <= 0 {
			break
		}
		turns, messages = append(turns, turn), messages-turn.Messages()
	}
	return turns
}

// replay plays turns through a pipe, with their pauses on the cache's clock, and
// returns the view that each began with, up to its mark.
func (u *user) replay(turns []trace.Turn) (views []string) {
	var asks strings.Builder
	var steps []trace.Step
	want := len(u.log())
	for i, turn := range turns {
		fmt.Fprintln(&asks, turn.Ask)
		steps, want = append(steps, turn.Steps...), want+turn.Messages()
		if i+1 < len(turns) {
			steps[len(steps)-1].Took += turns[i+1].Pause
		}
	}
	var mu sync.Mutex
	u.api.ForgetRequests()
	u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
		mu.Lock()
		defer mu.Unlock()
		if len(steps) == 0 {
			return fakeapi.Status(400, "the trace has ended")
		}
		if r.Step() == 0 {
			view, _ := atMark(r)
			views = append(views, strings.TrimPrefix(view, "<chat>\n"))
		}
		step := steps[0]
		steps = steps[1:]
		u.api.Advance(step.Took)
		return step.Reply()
	})
	u.run(asks.String())
	if got := len(u.log()); got < want {
		u.Fatalf("the log has %d messages, want %d", got, want)
	}
	mu.Lock()
	defer mu.Unlock()
	return views
}

var lineName = regexp.MustCompile(`^(\d+)\+(\d+)\|`)

// measureView returns the bytes of text in a view, which must cover each message once.
func (u *user) measureView(view string) (size int) {
	u.Helper()
	next := 0
	for line := range strings.Lines(view) {
		name := lineName.FindStringSubmatch(line)
		if name == nil || name[1] != strconv.Itoa(next) {
			u.Fatalf("the line for message %d is %.80q", next, line)
		}
		n, _ := strconv.Atoi(name[2])
		next, size = next+n, size+len(line)-len(name[0])-len("\n")
	}
	return size
}
