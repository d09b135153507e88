// Package trace replays the shape of a real coding chat, with made-up words.
//
// coding.tsv has the kind, size and pause of 1,096 messages. The figures are
// taken from a test fixture of github.com/badlogic/pi-mono (MIT licence).
package trace

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
)

//go:embed coding.tsv
var coding string

// An Entry is one message of a trace.
type Entry struct {
	Kind  chat.Kind
	Bytes int
	Pause time.Duration // since the message before
}

// Coding returns the trace that comes with the package.
func Coding() []Entry {
	entries, err := Parse(coding)
	if err != nil {
		panic(err)
	}
	return entries
}

// Parse reads a trace: a line of headings, then a kind, bytes and seconds on each line.
func Parse(tsv string) (entries []Entry, err error) {
	for i, line := range strings.Split(tsv, "\n") {
		if i == 0 || strings.TrimSpace(line) == "" {
			continue
		}
		var e Entry
		var seconds float64
		if _, err := fmt.Sscan(line, &e.Kind, &e.Bytes, &seconds); err != nil {
			return nil, fmt.Errorf("line %d is not a kind, bytes and seconds: %w", i+1, err)
		}
		e.Pause = time.Duration(seconds * float64(time.Second))
		entries = append(entries, e)
	}
	return entries, nil
}

// A Turn is a message of the user's and the responses to it, of which only the
// last has no calls.
type Turn struct {
	Pause time.Duration // since the turn before ended
	Ask   string        // one line
	Steps []Step
}

// A Step is one response of the model.
type Step struct {
	Took  time.Duration // until its calls have their results
	Say   string
	Calls []Call
}

// A Call is a shell command, and what it prints.
type Call struct{ Command, Output string }

// Messages returns how many messages the turn adds to a log.
func (t Turn) Messages() int {
	n := 1
	for _, s := range t.Steps {
		n += min(len(s.Say), 1) + 2*len(s.Calls)
	}
	return n
}

// Reply returns the step as the fake API is to answer it.
func (s Step) Reply() (r fakeapi.Reply) {
	if s.Say != "" {
		r = r.Say(s.Say)
	}
	for _, c := range s.Calls {
		r = r.Call("shell", c.Input())
	}
	return r
}

// Input returns the call's JSON.
func (c Call) Input() string { return fmt.Sprintf(`{"command":%q}`, c.Command) }

// Turns puts words to a trace. A turn that the user cut short gets a brief reply.
func Turns(entries []Entry) (turns []Turn) {
	words := bigchat.NewWriter(7)
	for len(entries) > 0 {
		asks := take(&entries, chat.User, 1)
		t := Turn{Pause: total(asks).Pause, Ask: chat.Flatten(words.Prose(total(asks).Bytes))}
		for len(entries) > 0 && entries[0].Kind != chat.User {
			t.Steps = append(t.Steps, nextStep(&entries, words))
			if len(t.Steps[len(t.Steps)-1].Calls) == 0 {
				break
			}
		}
		if len(t.Steps) == 0 || len(t.Steps[len(t.Steps)-1].Calls) > 0 {
			t.Steps = append(t.Steps, Step{Say: "Stopped."})
		}
		turns = append(turns, t)
	}
	return turns
}

func nextStep(entries *[]Entry, words *bigchat.Writer) Step {
	said := take(entries, chat.Reply, len(*entries))
	calls := take(entries, chat.Tool, len(*entries))
	results := take(entries, chat.Echo, len(*entries))
	if len(said)+len(calls)+len(results) == 0 { // a report or a note, which counts as said
		said, *entries = (*entries)[:1], (*entries)[1:]
	}
	s := Step{Took: total(said).Pause + total(calls).Pause + total(results).Pause}
	if len(said) > 0 || len(calls) == 0 {
		s.Say = words.Prose(total(said).Bytes)
	}
	for i, call := range calls {
		size := 1
		if i < len(results) {
			size = max(results[i].Bytes, 1)
		}
		line := chat.Flatten(words.Prose(20))
		command := fmt.Sprintf("yes %s | head -c %d", line, size)
		if pad := call.Bytes - len(`shell {"command":" # "}`) - len(command); pad > 0 {
			command += " # " + chat.Flatten(words.Prose(pad))
		}
		s.Calls = append(s.Calls, Call{command, strings.Repeat(line+"\n", size/len(line)+1)[:size]})
	}
	return s
}

// take removes up to most entries of a kind from the front.
func take(entries *[]Entry, kind chat.Kind, most int) (taken []Entry) {
	n := 0
	for n < min(most, len(*entries)) && (*entries)[n].Kind == kind {
		n++
	}
	taken, *entries = (*entries)[:n], (*entries)[n:]
	return taken
}

func total(entries []Entry) (sum Entry) {
	for _, e := range entries {
		sum.Bytes, sum.Pause = sum.Bytes+e.Bytes, sum.Pause+e.Pause
	}
	return sum
}
