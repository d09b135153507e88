package claudecode

import (
	"context"
	"slices"
	"sync"
	"time"

	"mugen/internal/sys/rescue"
)

// A shelf keeps processes that wait for a conversation, each until it has been
// unused for a while. An empty shelf has no timer.
type shelf struct {
	idle time.Duration

	mu     sync.Mutex
	slots  []*slot // the oldest first
	closed bool
}

// A slot holds a process that may still be getting ready.
type slot struct {
	setup   setup
	expiry  *time.Timer
	ready   chan struct{}
	process *process // set by the time ready is closed; nil if there is none after all
}

// put shelves the process that prepare returns. It does not wait for that.
func (sh *shelf) put(s setup, prepare func() *process) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.add(s, prepare)
}

// ensure is like put, but only renews a process that fits s, if there is one.
// A spare for the same role that does not fit is out of date, and retires.
func (sh *shelf) ensure(s setup, prepare func() *process) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sl := sh.newest(s); sl != nil {
		sl.expiry.Reset(sh.idle)
	} else if !sh.closed {
		sh.retire(func(old *slot) bool { return old.setup.Role == s.Role })
		sh.add(s, prepare)
	}
}

// take returns a ready process that fits s, or nil.
func (sh *shelf) take(ctx context.Context, s setup) *process {
	sh.mu.Lock()
	sl := sh.newest(s)
	sh.slots = slices.DeleteFunc(sh.slots, func(other *slot) bool { return other == sl })
	sh.mu.Unlock()
	if sl == nil {
		return nil
	}
	sl.expiry.Stop()
	select {
	case <-sl.ready:
		return sl.process
	case <-ctx.Done():
		go sl.retire()
		return nil
	}
}

func (sh *shelf) close() {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.closed = true
	sh.retire(func(*slot) bool { return true })
}

// newest is preferred so that processes beyond the need go unused, and retire.
func (sh *shelf) newest(s setup) *slot {
	for _, sl := range slices.Backward(sh.slots) {
		if sl.setup.equal(s) {
			return sl
		}
	}
	return nil
}

func (sh *shelf) add(s setup, prepare func() *process) {
	sl := &slot{setup: s, ready: make(chan struct{})}
	go func() {
		defer rescue.Terminal()
		sl.process = prepare()
		close(sl.ready)
	}()
	if sh.closed {
		go sl.retire()
		return
	}
	sl.expiry = time.AfterFunc(sh.idle, func() {
		sh.mu.Lock()
		defer sh.mu.Unlock()
		sh.retire(func(other *slot) bool { return other == sl })
	})
	sh.slots = append(sh.slots, sl)
}

func (sh *shelf) retire(which func(*slot) bool) {
	sh.slots = slices.DeleteFunc(sh.slots, func(sl *slot) bool {
		if !which(sl) {
			return false
		}
		sl.expiry.Stop()
		go sl.retire()
		return true
	})
}

func (sl *slot) retire() {
	if <-sl.ready; sl.process != nil {
		sl.process.retire()
	}
}
