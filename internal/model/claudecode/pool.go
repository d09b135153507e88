package claudecode

import (
	"context"
	"slices"
	"sync"
	"time"

	"mugen/internal/sys/rescue"
)

// A pool keeps processes that wait for a conversation, each until it has been
// unused for a while. An empty pool has no timer.
type pool struct {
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

// put adds the process that prepare returns. It does not wait for that.
func (pl *pool) put(s setup, prepare func() *process) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	pl.add(s, prepare)
}

// ensure sees that a process for s is waiting. It extends the life of one that
// fits; otherwise it adds one, and retires those of the same role as out of date.
func (pl *pool) ensure(s setup, prepare func() *process) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if sl := pl.newest(s); sl != nil {
		sl.expiry.Reset(pl.idle)
	} else if !pl.closed {
		pl.retire(func(old *slot) bool { return old.setup.Role == s.Role })
		pl.add(s, prepare)
	}
}

// take returns a ready process that fits s, or nil.
func (pl *pool) take(ctx context.Context, s setup) *process {
	pl.mu.Lock()
	sl := pl.newest(s)
	pl.slots = slices.DeleteFunc(pl.slots, func(other *slot) bool { return other == sl })
	pl.mu.Unlock()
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

func (pl *pool) close() {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	pl.closed = true
	pl.retire(func(*slot) bool { return true })
}

// newest returns the youngest slot that fits s, so that surplus ones expire.
func (pl *pool) newest(s setup) *slot {
	for _, sl := range slices.Backward(pl.slots) {
		if sl.setup.equal(s) {
			return sl
		}
	}
	return nil
}

func (pl *pool) add(s setup, prepare func() *process) {
	sl := &slot{setup: s, ready: make(chan struct{})}
	go func() {
		defer rescue.Terminal()
		sl.process = prepare()
		close(sl.ready)
	}()
	if pl.closed {
		go sl.retire()
		return
	}
	sl.expiry = time.AfterFunc(pl.idle, func() {
		pl.mu.Lock()
		defer pl.mu.Unlock()
		pl.retire(func(other *slot) bool { return other == sl })
	})
	pl.slots = append(pl.slots, sl)
}

func (pl *pool) retire(which func(*slot) bool) {
	pl.slots = slices.DeleteFunc(pl.slots, func(sl *slot) bool {
		if !which(sl) {
			return false
		}
		sl.expiry.Stop()
		go sl.retire()
		return true
	})
}

func (sl *slot) retire() {
	<-sl.ready
	if sl.process != nil {
		sl.process.retire()
	}
}
