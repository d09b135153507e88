package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mugen/internal/hub"
	"mugen/internal/model"
	"mugen/internal/model/api"
	"mugen/internal/model/claudecode"
	"mugen/internal/model/spend"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/store/layout"
	"mugen/internal/sys/proc"
	"mugen/internal/tool"
	"mugen/internal/tool/computer"
	"mugen/internal/tool/device"
	"mugen/internal/tool/lookup"
	"mugen/internal/tool/mcplink"
	"mugen/internal/ui/command"
	"mugen/internal/ui/progress"
)

// Summaries at once, unless MUGEN_JOBS says: on Claude Code each takes a process.
const (
	claudeJobs = 8
	apiJobs    = 48
)

// A house is every part of an open chat, wired together.
type house struct {
	store    *store.Store
	groups   *proc.Groups
	index    *search.Index
	fleet    *device.Fleet
	servers  *mcplink.Servers
	backend  model.Backend
	hub      *hub.Hub
	runner   *command.Runner
	startDir string
}

func openHouse(s *settings, attendance hub.Attendance) (h *house, err error) {
	h = new(house)
	if h.startDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if h.store, err = s.openStore(); err != nil {
		return nil, err
	}
	h.groups = proc.NewGroups(filepath.Join(s.dir, layout.Run))
	h.index = lookup.NewIndex(h.store)
	local := computer.New(s.computerConfig(h.groups))
	h.fleet = device.Open(s.deviceConfig(h.groups), local.Tools())
	h.servers = mcplink.Open(s.dir, h.groups)
	backend, jobs := newBackend(s, h.groups)
	h.backend = model.Stagger(model.KeepRemarks(spend.Meter(backend, h.store.Path(layout.Usage))))

	lookups := lookup.Tools(h.store, h.index)
	h.hub = hub.New(hub.Config{
		Store: h.store, Backend: h.backend, Index: h.index, Shell: local.Shell, Devices: h.openDevices,
		Tools: func() []tool.Tool { return slices.Concat(lookups, h.fleet.Tools(), h.servers.Tools()) },
		Pick:  s.pick, Compactor: s.compactor, Jobs: cmp.Or(s.jobs, jobs), WebSearch: s.webSearch != "",
		RulesPath: s.rules, WorkDir: s.work, StartDir: h.startDir, Attendance: attendance,
	})
	h.runner = &command.Runner{
		Hub: h.hub, Store: h.store, Index: h.index, Devices: h.fleet.Links, Servers: h.servers.Links,
		Compactor: s.compactor, RulesPath: s.rules, WorkDir: s.work, StartDir: h.startDir,
	}
	return h, nil
}

// openStore takes the chat, and shows progress if its indexes have to be built.
func (s *settings) openStore() (*store.Store, error) {
	bar := progress.New(os.Stderr, "Indexing the chat")
	defer bar.Done()
	return store.Open(s.dir, store.Options{Sync: s.sync, Progress: bar.Update})
}

// openReader is openStore for a command that only reads, and needs no lock.
func (s *settings) openReader() (*store.Store, error) {
	bar := progress.New(os.Stderr, "Indexing the chat")
	defer bar.Done()
	return store.OpenReader(s.dir, bar.Update)
}

func newBackend(s *settings, groups *proc.Groups) (backend model.Backend, jobs int) {
	if s.api {
		return api.New(api.Config{Key: s.apiKey, BaseURL: s.baseURL, MaxTokens: s.maxTokens, WebSearch: s.webSearch}), apiJobs
	}
	return claudecode.New(claudecode.Config{
		Program: s.claude, RunDir: filepath.Join(s.dir, layout.Run), Transcripts: s.transcripts, DebugDir: s.debugDir, Groups: groups,
	}), claudeJobs
}

func (h *house) openDevices() (names []string) {
	for _, link := range h.fleet.Links() {
		if link.Up {
			names = append(names, link.Name)
		}
	}
	return names
}

func (h *house) awaitLinks(ctx context.Context, most time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, most)
	defer cancel()
	h.fleet.AwaitFirstDial(ctx)
	h.servers.AwaitFirstDial(ctx)
}

// close ends every child process, and then gives up the chat. All that matters
// is on disk by now, so there is nothing to report.
func (h *house) close() {
	_ = h.backend.Close()
	h.servers.Close()
	h.fleet.Close()
	h.groups.Close()
	_ = h.index.Close()
	_ = h.store.Close()
}
