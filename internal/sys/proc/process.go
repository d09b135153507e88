package proc

import (
	"os/exec"
	"sync"
	"time"

	"mugen/internal/sys/rescue"
)

// detachTime is how long a background process is given to leave for a session
// of its own, as a daemon does when it starts. No event tells of that.
const detachTime = time.Second

// A Process is a started command, and the group that it leads.
type Process struct {
	groups  *Groups
	cmd     *exec.Cmd
	session session
	reaped  bool // guarded by groups.mu

	waiting sync.Once
	err     error
}

// Wait waits for the leader to exit and returns what cmd.Wait does. It may be
// called any number of times, concurrently too. The rest of the group lives on.
func (p *Process) Wait() error {
	p.waiting.Do(func() {
		p.err = p.cmd.Wait()
		p.groups.amend(p, func() { p.reaped = true })
	})
	return p.err
}

// Stop ends the whole group, with TERM and after a grace with KILL, and returns
// when it is gone. It does nothing to a group that has ended.
func (p *Process) Stop() {
	if p.groups.has(p) {
		p.session.end()
		p.groups.forget(p)
	}
	go p.Wait() //nolint:errcheck // only reaps, and may block on a pipe that a daemon holds
}

// follow sleeps on one process of the group after another, and forgets the
// group when none is left: from then on its id may be someone else's.
func (p *Process) follow() {
	defer rescue.Terminal()
	defer p.groups.forget(p)
	awaitExit(p.session.id, forever)
	var witness member
	for p.groups.has(p) {
		members := p.session.members()
		if len(members) == 0 {
			return
		}
		if members[0] == witness {
			awaitExit(witness.pid, forever)
			continue
		}
		witness = members[0]
		p.groups.amend(p, func() { p.groups.live[p] = witness })
		awaitExit(witness.pid, detachTime)
	}
}
