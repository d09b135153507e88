package mcplink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"mugen/internal/sys/rescue"
	"mugen/internal/tool"
)

const (
	dialTimeout  = time.Minute // npx may have a package to fetch
	firstPause   = time.Second
	longestPause = 5 * time.Minute
	steadyTime   = time.Minute // a session that lasts so long starts the pauses over
)

// errConnecting is a Peer's state until its first attempt has ended.
var errConnecting = errors.New("connecting")

// Down returns the link that is down for a reason, such as a Peer's Err.
func Down(name string, reason error) tool.Link {
	return tool.Link{Name: name, State: reason.Error(), Failed: !errors.Is(reason, errConnecting)}
}

// A Dial opens a session, which may last only as long as ctx.
type Dial func(ctx context.Context) (*Session, error)

// A Peer keeps a session open: it dials in the background, again after each
// loss with growing pauses, and at once when the session is wanted.
type Peer struct {
	cancel  context.CancelFunc
	wanted  chan struct{} // cuts a pause short
	dialled chan struct{} // closed when the first attempt has ended
	closed  chan struct{}

	mu      sync.Mutex
	session *Session      // the latest, which may have ended
	failure error         // of the latest attempt
	attempt chan struct{} // closed when the running or next attempt ends
}

// Keep starts dialling and returns. After that many retries in a row the Peer
// dials only when a session is wanted.
func Keep(dial Dial, retries int) *Peer {
	ctx, cancel := context.WithCancel(context.Background())
	first := make(chan struct{})
	p := &Peer{
		cancel: cancel, wanted: make(chan struct{}, 1), closed: make(chan struct{}),
		failure: errConnecting, dialled: first, attempt: first,
	}
	go p.keep(ctx, dial, retries)
	return p
}

func (p *Peer) keep(ctx context.Context, dial Dial, retries int) {
	defer rescue.Terminal()
	defer close(p.closed)
	tried, pause := 0, firstPause
	for ctx.Err() == nil {
		lasted := p.runSession(ctx, dial)
		if lasted > steadyTime {
			tried, pause = 0, firstPause
		}
		var due <-chan time.Time
		if tried < retries {
			due = time.After(pause)
		}
		select {
		case <-ctx.Done():
		case <-p.wanted:
		case <-due:
		}
		tried++
		pause = min(2*pause, longestPause)
	}
}

// runSession dials, waits for the session to end, and returns how long it lasted.
func (p *Peer) runSession(ctx context.Context, dial Dial) time.Duration {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := time.AfterFunc(dialTimeout, func() { cancel(fmt.Errorf("no answer for %v", dialTimeout)) })
	session, err := dial(ctx)
	timeout.Stop()
	p.publish(session, err)
	if err != nil {
		return 0
	}
	begun := time.Now()
	select {
	case <-session.done:
	case <-ctx.Done():
		session.Close()
	}
	return time.Since(begun)
}

func (p *Peer) publish(session *Session, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = err
	if err == nil {
		p.session = session
	}
	select {
	case <-p.wanted: // whoever wanted a session gets this attempt's outcome
	default:
	}
	close(p.attempt)
	p.attempt = make(chan struct{})
}

// state returns the latest session, if any, and why it cannot be used, if so.
// The lock must be held.
func (p *Peer) state() (*Session, error) {
	if p.failure != nil {
		return p.session, p.failure
	}
	select {
	case <-p.session.done:
		return p.session, p.session.cause
	default:
		return p.session, nil
	}
}

func (p *Peer) latest() (*Session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state()
}

// Err says why there is no open session, or is nil.
func (p *Peer) Err() error {
	_, err := p.latest()
	return err
}

// Session returns the open session, after one attempt to connect if there is none.
func (p *Peer) Session(ctx context.Context) (*Session, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p.mu.Lock()
	session, err := p.state()
	attempt := p.attempt
	if err != nil {
		select {
		case p.wanted <- struct{}{}:
		default:
		}
	}
	p.mu.Unlock()
	if err == nil {
		return session, nil
	}
	select {
	case <-attempt:
		return p.latest()
	case <-p.closed:
		return nil, errClosed
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// AwaitFirstDial waits until the first attempt has ended or ctx is done.
func (p *Peer) AwaitFirstDial(ctx context.Context) {
	select {
	case <-p.dialled:
	case <-p.closed:
	case <-ctx.Done():
	}
}

// Close ends the session and the dialling, and returns when they have ended.
func (p *Peer) Close() {
	p.cancel()
	<-p.closed
}
