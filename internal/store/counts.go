package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// counts is how many ids each log is known to have given out. A log that has
// lost its end goes on from there, so that no id is given twice.
type counts struct {
	mu      sync.Mutex
	byLog   map[string]int // by agent; the chat's is at ""
	unsaved bool
}

// countsJSON is counts.json.
type countsJSON struct {
	Logs map[string]int `json:"logs"`
}

func (c *counts) of(agent string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byLog[agent]
}

func (c *counts) raise(agent string, count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if count > c.byLog[agent] {
		c.byLog[agent], c.unsaved = count, true
	}
}

// agents returns the agents that have had a log.
func (c *counts) agents() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.byLog)), func(agent string) bool { return agent == "" })
}

// load starts over from the file. A damaged one says nothing.
func (c *counts) load(path string) error {
	data, err := disk.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var file countsJSON
	if record.Verify(bytes.TrimSpace(data)) != record.Intact || json.Unmarshal(data, &file) != nil {
		file.Logs = nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byLog, c.unsaved = map[string]int{}, false
	for agent, count := range file.Logs {
		if count <= record.MaxID && (agent == "" || checkAgentName(agent) == nil) {
			c.byLog[agent] = count
		}
	}
	return nil
}

// saveCounts may fail without much harm: the tree and the index also say how
// long the chat's log was.
func (s *Store) saveCounts() {
	c := &s.counts
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.unsaved {
		return
	}
	data, _ := json.Marshal(countsJSON{c.byLog}) // numbers always can be
	c.unsaved = s.disk.WriteFile(s.Path(layout.Counts), record.AddChecksum(data)) != nil
}
