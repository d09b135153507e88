package chat_test

import (
	"maps"
	"slices"
	"testing"

	"mugen/internal/chat"
)

type log []chat.Message

func (l log) Count() int { return len(l) }

func (l log) Message(id int) (chat.Message, error) {
	m := l[id]
	m.ID = id
	return m, nil
}

func TestCallsArePairedWithTheirResults(t *testing.T) {
	var (
		asked    = chat.Message{Kind: chat.User, Text: "go"}
		command  = chat.Message{Kind: chat.User, Text: "!make"}
		data     = chat.Message{Kind: chat.User, Text: "![badge]", Piped: 1}
		call     = chat.Message{Kind: chat.Tool, Text: "read {}"}
		oldCall  = chat.Message{Kind: chat.Tool, Text: "Read {}", Imported: true}
		oldEcho  = chat.Message{Kind: chat.Echo, Imported: true}
		peerEcho = chat.Message{Kind: chat.Echo}
	)
	echo := func(of int) chat.Message { return chat.Message{Kind: chat.Echo, Of: of} }
	for name, c := range map[string]struct {
		log        log
		results    map[int]int // by call
		commands   []int
		unanswered []int
	}{
		"out of order":   {log{asked, call, call, call, echo(3), asked, echo(1)}, map[int]int{1: 6, 3: 4}, nil, []int{2}},
		"a peer's":       {log{call, call, peerEcho, peerEcho}, map[int]int{1: 2}, nil, []int{0}},
		"imported":       {log{oldCall, oldEcho, oldCall, oldCall, oldEcho, oldEcho}, map[int]int{0: 1}, nil, nil},
		"commands":       {log{asked, command, command, command, echo(2)}, map[int]int{2: 4}, []int{3, 2}, []int{3}},
		"piped data":     {log{data, peerEcho}, nil, nil, nil},
		"a damaged name": {log{asked, asked, echo(1), call, echo(99)}, map[int]int{3: 4}, nil, nil},
	} {
		forward, backward := map[int]int{}, map[int]int{}
		for id := range c.log {
			m, _ := c.log.Message(id)
			if result, ok := chat.ResultOf(c.log, m); ok {
				forward[id] = result.ID
			}
			if call, ok := chat.CallOf(c.log, m); ok {
				backward[call.ID] = id
			}
		}
		if !maps.Equal(forward, c.results) || !maps.Equal(backward, c.results) {
			t.Errorf("%s: the pairs are %v from the calls and %v from the results, want %v", name, forward, backward, c.results)
		}
		if got := chat.Unanswered(c.log, c.commands); !slices.Equal(got, c.unanswered) {
			t.Errorf("%s: %v are unanswered, want %v", name, got, c.unanswered)
		}
	}
}
