package store

import (
	"encoding/json"
	"fmt"
	"iter"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// bisectBytes is the stretch of a display file that is quicker read than halved.
const bisectBytes = 16 << 10

// A Log is the chat's log or an agent's, with the display file beside it.
type Log struct {
	store *Store
	agent string
}

// messages is what the two kinds of log do differently.
type messages interface {
	Count() int
	Message(id int) (chat.Message, error)
	Pages(from, to int) iter.Seq2[chat.Message, error]
	Append(chat.Message) (chat.Message, error)
}

// Log returns the log of an agent, or of the chat if agent is empty.
func (s *Store) Log(agent string) Log { return Log{s, agent} }

func (l Log) messages() messages {
	if l.agent == "" {
		return l.store
	}
	return agentLog{l.store, l.agent}
}

// Count returns how many ids the log has.
func (l Log) Count() int { return l.messages().Count() }

// Message returns the whole message that id is part of.
func (l Log) Message(id int) (chat.Message, error) { return l.messages().Message(id) }

// Page returns the record of one id. In an agent's log that is a whole message.
func (l Log) Page(id int) (chat.Message, error) {
	for page, err := range l.messages().Pages(id, id+1) {
		return page, err
	}
	return chat.Message{}, fmt.Errorf("there is no message %d", id)
}

// All yields the record of every id, in order.
func (l Log) All() iter.Seq2[chat.Message, error] { return l.messages().Pages(0, record.MaxID) }

// Append logs a message and returns it as logged.
func (l Log) Append(m chat.Message) (chat.Message, error) { return l.messages().Append(m) }

func (l Log) displayFile() (string, error) {
	if l.agent == "" {
		return layout.DisplayFile(""), nil
	}
	return layout.DisplayFile(l.agent), checkAgentName(l.agent)
}

// AddAside puts an aside at the end of the log, without a sync, and returns it
// with its place even if it could not be kept.
func (l Log) AddAside(a chat.Aside) (chat.Aside, error) {
	a.At, a.Text = l.Count(), clean(a.Text)
	name, err := l.displayFile()
	if err != nil {
		return a, err
	}
	line, err := marshal(a)
	if err != nil {
		return a, err
	}
	return a, l.store.appendLine(name, line)
}

// Asides returns the asides with from <= At < to, in order. The file is sorted
// by At, so it is bisected.
func (l Log) Asides(from, to int) (asides []chat.Aside, err error) {
	name, err := l.displayFile()
	if err != nil {
		return nil, err
	}
	path := l.store.Path(name)
	size, err := l.store.disk.Size(path)
	if err != nil {
		return nil, err
	}
	low := int64(0)
	for high := size; high-low > bisectBytes; {
		if middle := (low + high) / 2; startsBefore(asidesIn(path, middle, size), from) {
			low = middle
		} else {
			high = middle
		}
	}
	for a, err := range asidesIn(path, low, size) {
		if err != nil || a.At >= to {
			return asides, err
		}
		if a.At >= from {
			asides = append(asides, a)
		}
	}
	return asides, nil
}

func startsBefore(asides iter.Seq2[chat.Aside, error], id int) bool {
	for a, err := range asides {
		return err == nil && a.At < id
	}
	return false
}

// asidesIn yields the asides in a stretch of a file. A line that is torn, or
// that starts before the stretch, does not parse and is skipped.
func asidesIn(path string, from, to int64) iter.Seq2[chat.Aside, error] {
	return func(yield func(chat.Aside, error) bool) {
		for line, err := range disk.Lines(path, from, to) {
			var a chat.Aside
			text, _ := line.Text()
			if (err != nil || json.Unmarshal(text, &a) == nil && a.Kind != "") && !yield(a, err) {
				return
			}
		}
	}
}
