package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/store/daylog"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

const (
	maxAgentName   = 100
	maxAgentGap    = 1 << 16 // an id further than this past the last is damage
	maxAgentsKnown = 256
)

// Agents returns the names of the agents that have a log, sorted.
func (s *Store) Agents() (names []string, err error) {
	entries, err := os.ReadDir(s.Path(layout.AgentLogs))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), layout.LinesSuffix); ok && s.HasAgent(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// HasAgent reports whether an agent has a log.
func (s *Store) HasAgent(name string) bool {
	if checkAgentName(name) != nil {
		return false
	}
	size, _ := s.disk.Size(s.agentPath(name))
	return size > 0
}

func checkAgentName(name string) error {
	rest := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-")
	if name == "" || rest != "" || len(name) > maxAgentName {
		return fmt.Errorf("%q is not an agent's name, which has only letters and hyphens", chat.HeadBytes(name, maxAgentName))
	}
	return nil
}

func (s *Store) agentPath(name string) string { return s.Path(layout.AgentLog(name)) }

// An agentMessages is the messages of one agent, which take one id each.
type agentMessages struct {
	store *Store
	name  string
}

func (am agentMessages) Append(m chat.Message) (chat.Message, error) {
	s, name := am.store, am.name
	m, err := s.prepare(m)
	if err != nil {
		return chat.Message{}, err
	}
	err = s.withAgent(name, func(a *agentLog) error {
		m.ID = len(a.records)
		return s.disk.AppendLines(a.path, record.Message{Message: m}.Append(nil), true)
	})
	if err != nil {
		return chat.Message{}, fmt.Errorf("cannot write the log of %s: %w", name, err)
	}
	m.Pages = 1
	return withMarkedImages(m), nil
}

func (am agentMessages) Count() (count int) {
	_ = am.store.withAgent(am.name, func(a *agentLog) error { // what cannot be read has none to offer
		count = len(a.records)
		return nil
	})
	return count
}

func (am agentMessages) Message(id int) (chat.Message, error) {
	s, name := am.store, am.name
	var r record.Message
	err := s.withAgent(name, func(a *agentLog) (err error) {
		if r, err = a.read(id); errors.Is(err, errStaleIndex) {
			a.reset()
			if err = a.catchUp(s.disk, nil); err == nil {
				r, err = a.read(id)
			}
		}
		return err
	})
	if err != nil {
		return chat.Message{}, fmt.Errorf("cannot read the log of %s: %w", name, err)
	}
	r.Pages, r.More = 1, false
	return withMarkedImages(r.Message), nil
}

func (am agentMessages) Pages(from, to int) iter.Seq2[chat.Message, error] {
	s, name := am.store, am.name
	return func(yield func(chat.Message, error) bool) {
		var count int
		if err := s.withAgent(name, func(a *agentLog) error { count = len(a.records); return nil }); err != nil {
			yield(chat.Message{}, err)
		}
		for id := max(from, 0); id < min(to, count); id++ {
			if m, err := am.Message(id); !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// withAgent lends use an agent's log, up to date.
func (s *Store) withAgent(name string, use func(*agentLog) error) error {
	if err := checkAgentName(name); err != nil {
		return err
	}
	s.agents.mu.Lock()
	defer s.agents.mu.Unlock()
	a, ok := s.agents.known[name]
	if !ok {
		if s.agents.known == nil || len(s.agents.known) >= maxAgentsKnown {
			s.agents.known = map[string]*agentLog{}
		}
		a = &agentLog{path: s.agentPath(name)}
		s.agents.known[name] = a
	}
	if err := a.catchUp(s.disk, nil); err != nil {
		return err
	}
	return use(a)
}

// agentLogs holds the indexes of the agents' logs in use. None is kept on disk.
type agentLogs struct {
	mu    sync.Mutex
	known map[string]*agentLog
}

func (as *agentLogs) clear() {
	as.mu.Lock()
	defer as.mu.Unlock()
	as.known = nil
}

type agentLog struct {
	path    string
	done    int64    // where the next line to index starts
	records []extent // by id; zero where one is missing
}

type extent struct{ from, to int64 }

func (a *agentLog) reset() { a.done, a.records = 0, nil }

func (a *agentLog) catchUp(d *disk.Disk, damaged func(daylog.Damage)) error {
	size, err := d.Size(a.path)
	if err != nil {
		return err
	}
	if size < a.done {
		a.reset()
	}
	for line, err := range disk.Lines(a.path, a.done, size) {
		if err != nil {
			return err
		}
		text, offset := line.Text()
		m, err := record.SkimMessage(text)
		if err == nil && m.ID > len(a.records)+maxAgentGap {
			err = record.ErrDamaged
		}
		if err == nil {
			a.place(m, extent{offset, offset + int64(len(text))})
		} else if damaged != nil && len(bytes.TrimSpace(text)) > 0 {
			damaged(daylog.Damage{Path: a.path, Offset: offset, Err: err})
		}
		if err == nil || line.Ended() {
			a.done = line.End()
		}
	}
	return nil
}

func (a *agentLog) place(m record.Message, at extent) {
	a.records = append(a.records, make([]extent, max(m.ID+1-len(a.records), 0))...)
	if !m.Lost || a.records[m.ID] == (extent{}) {
		a.records[m.ID] = at
	}
}

func (a *agentLog) read(id int) (record.Message, error) {
	if id < 0 || id >= len(a.records) {
		return record.Message{}, fmt.Errorf("there is no message %d", id)
	}
	at := a.records[id]
	if at == (extent{}) {
		return missing(id), nil
	}
	line, err := disk.ReadAt(a.path, at.from, at.to)
	if err != nil {
		return record.Message{}, err
	}
	if m, err := record.ParseMessage(line); err == nil && m.ID == id {
		return m, nil
	}
	return record.Message{}, errStaleIndex
}
