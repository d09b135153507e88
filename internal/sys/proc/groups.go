// Package proc runs child processes so that none outlives mugen.
//
// Each child leads a session of its own, so it has no terminal and everything
// that it starts can be found again. Three things end such a group: Stop or
// Close; a watchdog, if mugen is killed; and the next start, if the watchdog
// was killed too. A process that starts yet another session has asked to be a
// daemon, and is left alone.
package proc

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// ErrClosed is what Start returns after Close.
var ErrClosed = errors.New("mugen is quitting")

// Groups keeps track of process groups. It is safe for concurrent use.
type Groups struct {
	record record
	self   member

	mu       sync.Mutex
	live     map[*Process]member // each group, and one process known to be in it
	watchdog watchdog
	closed   bool
}

// NewGroups ends the groups that an earlier mugen left listed in runDir, and
// lists its own there from now on. A list that was copied there is ignored.
// Only the holder of the data dir's lock may
// pass a runDir; with "" no list is kept.
func NewGroups(runDir string) *Groups {
	g := &Groups{record: recordIn(runDir), live: map[*Process]member{}}
	g.self, _ = inspect(os.Getpid())
	var ending sync.WaitGroup
	for _, s := range g.record.leftovers() {
		ending.Go(s.end)
	}
	ending.Wait()
	g.record.save(g.self, nil)
	return g
}

// Start starts cmd in a new session. The group is guarded until its last
// process has gone, which may be long after cmd itself. The caller must call
// Wait or Stop, and not cmd.Wait.
func (g *Groups) Start(cmd *exec.Cmd) (*Process, error) { return g.StartHeeding(cmd, "") }

// StartHeeding is Start for a program that takes a lock. Whatever ends the group
// first waits until that is free.
func (g *Groups) StartHeeding(cmd *exec.Cmd, lock Lock) (*Process, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setsid = true

	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, ErrClosed
	}
	defer g.publish()
	if err := g.watchdog.start(); err != nil {
		return nil, fmt.Errorf("cannot start the watchdog: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	leader, _ := inspect(cmd.Process.Pid)
	p := &Process{groups: g, cmd: cmd, session: session{cmd.Process.Pid, leader.started, lock}}
	g.live[p] = leader
	go p.follow()
	return p, nil
}

// Close ends every group, and returns when they are gone.
func (g *Groups) Close() {
	g.mu.Lock()
	g.closed = true
	live := slices.Collect(maps.Keys(g.live))
	g.mu.Unlock()

	var stopping sync.WaitGroup
	for _, p := range live {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
}

// amend runs change and publishes the outcome, unless p is forgotten already.
func (g *Groups) amend(p *Process, change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, ok := g.live[p]; ok {
		change()
		g.publish()
	}
}

func (g *Groups) forget(p *Process) { g.amend(p, func() { delete(g.live, p) }) }

func (g *Groups) has(p *Process) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, ok := g.live[p]
	return ok
}

// publish tells the watchdog and the record which groups there are.
func (g *Groups) publish() {
	entries := make([]entry, 0, len(g.live))
	for p, witness := range g.live {
		entries = append(entries, entry{p.session.id, witness, p.reaped, p.session.lock})
	}
	g.watchdog.guard(entries)
	g.record.save(g.self, entries)
}
