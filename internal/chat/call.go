package chat

import (
	"fmt"
	"slices"
	"strings"

	"mugen/internal/chat/escape"
)

// callReach is how far apart a call and its result are looked for: more than a
// step's calls, and whatever is logged while they run.
const callReach = 256

// A Log is where calls and results are paired: the chat's log or an agent's.
type Log interface {
	Count() int
	// Message returns the message that id is a page of.
	Message(id int) (Message, error)
}

// IsCall reports whether m can have a result: it is a tool call, or the user's
// own "!command".
func (m Message) IsCall() bool {
	typed := m.Kind == User && !m.Imported && m.Piped != 1
	return m.Kind == Tool || typed && strings.HasPrefix(m.Text, "!")
}

// Call splits a Tool message into the tool's name and its JSON input.
func (m Message) Call() (name, input string) {
	name, input, _ = strings.Cut(m.Text, " ")
	return strings.TrimPrefix(name, "mcp__mugen__"), input
}

// CallOf returns the call that m answers, if m is a result and that is known.
//
// mugen's results name their calls. Those of other programs do not, and follow
// them. In an import two calls may come first, and then it could be either's.
func CallOf(log Log, m Message) (call Message, found bool) {
	if m.Kind != Echo || m.ID == 0 {
		return Message{}, false
	}
	named := 0 < m.Of && m.Of < m.ID
	id := m.ID - 1
	if named {
		id = m.Of
	}
	call, err := log.Message(id)
	if err != nil || !call.IsCall() || !named && m.Imported && followsACall(log, call) {
		return Message{}, false
	}
	return call, true
}

// ResultOf returns the result of a call, if it has one within reach.
func ResultOf(log Log, call Message) (result Message, found bool) {
	if !call.IsCall() {
		return Message{}, false
	}
	end := min(call.End()+callReach, log.Count())
	for id := call.End(); id < end; {
		m, err := log.Message(id)
		if err != nil {
			break
		}
		if answered, ok := CallOf(log, m); ok && answered.ID == call.ID {
			return m, true
		}
		if call.Imported {
			break
		}
		id = m.End()
	}
	return Message{}, false
}

// CallNote returns the words that go before a result to name its call, such as
// `[call 9: read {"path":"a"}] `. There are none if the order of the log shows
// it: the result comes next, and no other call comes just before.
func CallNote(log Log, result Message) string {
	call, found := CallOf(log, result)
	if !found || result.ID == call.End() && !followsACall(log, call) {
		return ""
	}
	const kept = 48 // chars at either end, where a tool's name and a file's are
	text := call.Text
	if Chars(text) > 2*kept {
		text = HeadChars(text, kept) + "…" + TailChars(text, kept)
	}
	return fmt.Sprintf("[call %d: %s] ", call.ID, escape.Disown(Flatten(text)))
}

func followsACall(log Log, m Message) bool {
	if m.ID == 0 {
		return false
	}
	before, err := log.Message(m.ID - 1)
	return err == nil && before.Kind == Tool
}

// Unanswered returns, in order, the ids of the calls that have no result, among
// the tool calls near the log's end and the given "!commands". The log does not
// tell which commands still await one: other programs log a command and its
// output as one message.
func Unanswered(log Log, commands []int) []int {
	calls := slices.Clone(commands)
	answered := make(map[int]bool)
	id := log.Count() - 1
	for steps := 0; id >= 0 && steps < callReach; steps++ {
		m, err := log.Message(id)
		if err != nil || m.Imported {
			break
		}
		if m.Kind == Tool {
			calls = append(calls, m.ID)
		} else if call, ok := CallOf(log, m); ok {
			answered[call.ID] = true
		}
		id = m.ID - 1
	}
	slices.Sort(calls)
	return slices.DeleteFunc(calls, func(id int) bool { return answered[id] })
}
