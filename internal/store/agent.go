package store

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

const (
	maxAgentName     = 100
	maxAgentsIndexed = 256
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

// HasAgent reports whether an agent has a log. One that cannot be looked for
// counts, so that reading it reports why.
func (s *Store) HasAgent(name string) bool {
	if checkAgentName(name) != nil {
		return false
	}
	size, err := s.disk.Size(s.Path(layout.AgentLog(name)))
	return size > 0 || err != nil
}

func checkAgentName(name string) error {
	rest := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-")
	if name == "" || rest != "" || len(name) > maxAgentName {
		return fmt.Errorf("%q is not an agent's name, which has only letters and hyphens", chat.HeadBytes(name, maxAgentName))
	}
	return nil
}

// An agentLog is the messages of one agent, which take one id each.
type agentLog struct {
	store *Store
	name  string
}

func (a agentLog) Append(m chat.Message) (chat.Message, error) {
	m, err := a.store.prepare(m)
	if err != nil {
		return chat.Message{}, err
	}
	err = a.write(func(count int) []record.Message {
		m.ID = count
		return []record.Message{{Message: m}}
	})
	if err != nil {
		return chat.Message{}, fmt.Errorf("cannot write the log of %s: %w", a.name, err)
	}
	m.Pages = 1
	return withMarkedImages(m), nil
}

// write appends the records that compose returns, given how many ids the log has.
func (a agentLog) write(compose func(count int) []record.Message) error {
	s := a.store
	if err := s.mayWrite(); err != nil {
		return err
	}
	return a.withIndex(func(x *agentIndex) error {
		if last, ok := s.agents.written[a.name]; ok {
			if err := last.verify(); err != nil {
				s.agents.short.Store(&last)
				return err
			}
		}
		var lines []byte
		count := x.count()
		for _, m := range compose(count) {
			lines, count = m.Append(lines), max(count, m.ID+1)
		}
		if err := s.disk.AppendLines(x.path, lines, true); err != nil {
			return err
		}
		s.counts.raise(a.name, count)
		if x.catchUp(s.disk, nil) == nil { // they are logged all the same
			s.agents.written[a.name] = x.indexed
		}
		return nil
	})
}

// Count is the last that was known, if the log cannot be read just now.
func (a agentLog) Count() int {
	count, _ := a.count()
	return count
}

func (a agentLog) count() (int, error) {
	count := a.store.counts.of(a.name)
	err := a.withIndex(func(x *agentIndex) error {
		count = x.count()
		return nil
	})
	return count, err
}

func (a agentLog) Message(id int) (chat.Message, error) {
	var r record.Message
	err := a.withIndex(func(x *agentIndex) (err error) {
		r, err = x.read(id)
		if !errors.Is(err, errStaleIndex) {
			return err
		}
		x.reset()
		if err := x.catchUp(a.store.disk, nil); err != nil {
			return err
		}
		r, err = x.read(id)
		return err
	})
	if err != nil {
		return chat.Message{}, fmt.Errorf("cannot read the log of %s: %w", a.name, err)
	}
	r.Pages, r.More = 1, false
	return withMarkedImages(r.Message), nil
}

func (a agentLog) Pages(from, to int) iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		count, err := a.count()
		if err != nil {
			yield(chat.Message{}, err)
			return
		}
		for id := max(from, 0); id < min(to, count); id++ {
			if m, err := a.Message(id); !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// withIndex lends use the log's index, up to date.
func (a agentLog) withIndex(use func(*agentIndex) error) error {
	if err := checkAgentName(a.name); err != nil {
		return err
	}
	all := &a.store.agents
	all.mu.Lock()
	defer all.mu.Unlock()
	x, ok := all.indexes[a.name]
	if !ok {
		if len(all.indexes) >= maxAgentsIndexed {
			clear(all.indexes)
		}
		x = a.newIndex()
		all.indexes[a.name] = x
	}
	if err := x.catchUp(a.store.disk, nil); err != nil {
		return err
	}
	return use(x)
}

func (a agentLog) newIndex() *agentIndex {
	return &agentIndex{
		path:  a.store.Path(layout.AgentLog(a.name)),
		known: func() int { return a.store.counts.of(a.name) },
	}
}

// agentLogs is what a Store knows of the agents' logs.
type agentLogs struct {
	mu      sync.Mutex
	indexes map[string]*agentIndex // of those in use; none is kept on disk
	written map[string]fileEnd     // where this process's last append to each ended

	short atomic.Pointer[fileEnd] // what an append last found missing
}

// verify fails for as long as a log that is being written lacks its end.
func (all *agentLogs) verify() error {
	last := all.short.Load()
	if last == nil {
		return nil
	}
	err := last.verify()
	if err == nil {
		all.short.CompareAndSwap(last, nil)
	}
	return err
}

func (all *agentLogs) dropIndexes() {
	all.mu.Lock()
	defer all.mu.Unlock()
	clear(all.indexes)
}

// A fileEnd is a place in a file, by which to tell whether it is still there.
type fileEnd struct {
	path        string
	offset      int64
	fingerprint uint32
}

func (e fileEnd) verify() error { return disk.Holds(e.path, e.offset, e.fingerprint) }
