package store

import (
	"encoding/json"
	"iter"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
)

// bisectBytes is the stretch of a display file that is quicker read than halved.
const bisectBytes = 16 << 10

// A Log is the chat's log or an agent's, with the display file beside it.
type Log struct {
	store *Store
	agent string
}

// Log returns the log of an agent, or of the chat if agent is empty.
func (s *Store) Log(agent string) Log { return Log{s, agent} }

// Count returns how many ids the log has.
func (l Log) Count() int {
	if l.agent == "" {
		return l.store.Count()
	}
	return l.store.AgentCount(l.agent)
}

// Message returns the whole message that id is part of.
func (l Log) Message(id int) (chat.Message, error) {
	if l.agent == "" {
		return l.store.Message(id)
	}
	return l.store.AgentMessage(l.agent, id)
}

// Append logs a message and returns it as logged.
func (l Log) Append(m chat.Message) (chat.Message, error) {
	if l.agent == "" {
		return l.store.Append(m)
	}
	return l.store.AppendAgent(l.agent, m)
}

func (l Log) displayFile() (string, error) {
	if l.agent == "" {
		return DisplayDir + "/main.jsonl", nil
	}
	return DisplayDir + "/agent/" + l.agent + ".jsonl", checkAgentName(l.agent)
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
	path := l.store.path(name)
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
