package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	grace    = time.Second     // from TERM to KILL
	killWait = 3 * time.Second // a process of root's, or one stuck in the kernel, outlasts KILL
	forever  = -time.Millisecond
)

// A member is one process. Ids are reused; an id with its start time is not.
type member struct {
	pid     int
	started string
}

// A session is a child and all that it started. That is one process group,
// unless a program such as timeout has made another inside it.
type session struct {
	id      int
	started string // the leader's; empty if it is known to be gone
	lock    Lock   // no signal is sent while it is taken
}

// members lists the session's running processes.
func (s session) members() []member {
	if leader, _ := inspect(s.id); leader.started != "" && leader.started != s.started {
		return nil // the id has been given to another process
	}
	if found := s.scan(); len(found) > 0 {
		return found
	}
	return s.scan() // a process that forks and exits can slip through one pass
}

func (s session) scan() []member {
	var found []member
	for _, pid := range allPids() {
		if !s.includes(pid) {
			continue
		}
		if m, running := inspect(pid); running {
			found = append(found, m)
		}
	}
	return found
}

func (s session) includes(pid int) bool {
	id, err := unix.Getsid(pid)
	return err == nil && id == s.id
}

// end returns when the session's processes are gone.
func (s session) end() {
	s.lock.Await()
	s.signal(unix.SIGTERM)
	s.signal(unix.SIGCONT) // a suspended process cannot act on TERM
	if s.awaitEnd(grace, func() {}) {
		return
	}
	s.lock.Await() // it may have been taken just as TERM came
	s.awaitEnd(killWait, func() { s.signal(unix.SIGKILL) })
}

// awaitEnd reports whether the session's processes are gone within limit. It
// calls urge each time that it finds some.
func (s session) awaitEnd(limit time.Duration, urge func()) bool {
	begun := time.Now()
	for pause := time.Millisecond; len(s.members()) > 0; pause = min(2*pause, 25*time.Millisecond) {
		if time.Since(begun) > limit {
			return false
		}
		urge()
		time.Sleep(pause)
	}
	return true
}

// signal sends sig once to each process group of the session.
func (s session) signal(sig unix.Signal) {
	sent := map[int]bool{}
	for _, m := range s.members() {
		if group, err := unix.Getpgid(m.pid); err == nil && group > 1 && !sent[group] {
			sent[group] = true
			_ = unix.Kill(-group, sig) // it may have just ended
		}
	}
}

// pauseFor stands in for a wait on a process where the kernel offers none.
func pauseFor(pid int, limit time.Duration) {
	for begun := time.Now(); limit == forever || time.Since(begun) < limit; time.Sleep(detachTime / 4) {
		if _, running := inspect(pid); !running {
			return
		}
	}
}
