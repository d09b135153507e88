package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mugen/internal/hub"
	"mugen/internal/hub/proto"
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

// parts are all the parts of an open chat, wired together.
type parts struct {
	store    *store.Store
	groups   *proc.Groups
	index    *search.Index
	fleet    *device.Fleet
	servers  *mcplink.Servers
	backend  model.Backend
	hub      *hub.Hub
	startDir string
}

func openParts(s *settings, attendance hub.Attendance) (p *parts, err error) {
	p = new(parts)
	p.startDir, err = os.Getwd()
	if err != nil {
		return nil, err
	}
	p.store, err = s.openStore()
	if err != nil {
		return nil, err
	}
	p.groups = proc.NewGroups(filepath.Join(s.dir, layout.Run))
	p.index = lookup.NewIndex(p.store)
	here := s.computerConfig(p.groups)
	here.DataDir = s.dir
	local := computer.New(here)
	p.fleet = device.Open(s.deviceConfig(p.groups), local.Tools())
	p.servers = mcplink.Open(s.dir, p.groups)
	backend, jobs := newBackend(s, p.groups)
	p.backend = model.Stagger(model.KeepRemarks(spend.Meter(backend, p.store.Path(layout.Usage))))

	lookups := lookup.Tools(p.store, p.index)
	p.hub, err = hub.New(hub.Config{
		Store: p.store, Backend: p.backend, Index: p.index, Shell: local.Shell, Devices: p.openDevices,
		Tools: func() []tool.Tool { return slices.Concat(lookups, p.fleet.Tools(), p.servers.Tools()) },
		Pick:  s.pick, Compactor: s.compactor, Jobs: cmp.Or(s.jobs, jobs), WebSearch: s.webSearch != "",
		RulesPath: s.rules, WorkDir: s.work, StartDir: p.startDir, Attendance: attendance,
	})
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// runner returns what carries out the input of one front end.
func (p *parts) runner(s *settings, conn proto.Conn) *command.Runner {
	return &command.Runner{
		Hub: conn, Store: p.store, Index: p.index, Devices: p.fleet.Links, Servers: p.servers.Links,
		Compactor: s.compactor, RulesPath: s.rules, WorkDir: s.work, StartDir: p.startDir,
	}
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

func (p *parts) openDevices() (names []string) {
	for _, link := range p.fleet.Links() {
		if link.Up {
			names = append(names, link.Name)
		}
	}
	return names
}

// awaitLinks gives devices and MCP servers time to connect, and says which have failed.
func (p *parts) awaitLinks(ctx context.Context, most time.Duration, warnings io.Writer) {
	ctx, cancel := context.WithTimeout(ctx, most)
	defer cancel()
	p.fleet.AwaitFirstDial(ctx)
	p.servers.AwaitFirstDial(ctx)
	for _, link := range slices.Concat(p.fleet.Links(), p.servers.Links()) {
		if link.Failed {
			warn(warnings, "going on without "+link.Name+": "+link.State)
		}
	}
}

// close ends every child process, and then gives up the chat. All that matters
// is on disk by now, so there is nothing to report.
func (p *parts) close() {
	_ = p.backend.Close()
	p.servers.Close()
	p.fleet.Close()
	p.groups.Close()
	_ = p.index.Close()
	_ = p.store.Close()
}
