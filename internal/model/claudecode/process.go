package claudecode

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"mugen/internal/model"
	"mugen/internal/sys/proc"
	"mugen/internal/sys/rescue"
)

const (
	hookWait    = 30 * time.Second // for a finished process's hooks
	quietWait   = 2 * time.Second  // for one that has none
	drainWait   = time.Second      // for a pipe that a hook's child holds open
	rewindLimit = 10 * time.Second
	maxRewinds  = 1000 // bounds whatever a process accumulates
)

// A process is one `claude -p`. One goroutine uses it at a time, and the last
// calls finish or kill.
type process struct {
	setup     setup
	user      userConfig
	payer     payer
	silence   time.Duration
	debugLog  string
	args      []string
	rewinds   int
	unused    atomic.Bool
	onCredits bool // as it last reported

	events chan event // closed when the output has ended
	lock   proc.Lock  // of the sign-in
	child  *proc.Piped

	life     context.Context
	kill     context.CancelFunc // ends the process as soon as that is safe; does not block
	finished chan struct{}      // closed when no one listens any more
}

func (p *process) start(life context.Context, cmd *exec.Cmd, groups *proc.Groups) error {
	child, err := groups.StartPiped(cmd, p.lock)
	if err != nil {
		return err
	}
	p.args, p.child = cmd.Args, child
	p.events, p.finished = make(chan event, 256), make(chan struct{})
	p.life, p.kill = context.WithCancel(life)
	return nil
}

// supervise returns when the process has exited and its output is read. What a
// hook left running in the background is not ended with it.
func (p *process) supervise() {
	defer rescue.Terminal()
	var reading sync.WaitGroup
	reading.Go(p.read)
	cancelStop := context.AfterFunc(p.life, p.child.Stop)
	_ = p.child.Wait()
	if !cancelStop() {
		p.child.Stop() // waits for the rest of the group, as when claude is a wrapper
	}
	_ = p.child.Stdout.SetReadDeadline(time.Now().Add(drainWait))
	reading.Wait()
	p.child.Stdin.Close()
	p.child.Stdout.Close()
	if p.unused.Load() && p.debugLog != "" {
		os.Remove(p.debugLog)
	}
	p.kill()
}

// read answers the control requests that it can, and passes the other events on.
func (p *process) read() {
	defer rescue.Terminal()
	defer close(p.events)
	lines := bufio.NewReaderSize(p.child.Stdout, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if e, ok := parseEvent(line); ok && !p.answer(e) {
			select {
			case p.events <- e:
			case <-p.finished:
			case <-p.life.Done():
			}
		}
		if err != nil {
			return
		}
	}
}

// send writes one line. It is safe for concurrent use. A process that does not
// take the line is killed, which its user learns from the end of the events.
func (p *process) send(message any) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(message)
	if err == nil {
		_ = p.child.Stdin.SetWriteDeadline(time.Now().Add(p.silence))
		_, err = p.child.Stdin.Write(line.Bytes())
	}
	if err != nil && !errors.Is(err, os.ErrClosed) {
		p.kill()
	}
}

// control sends a request and waits for its response, skipping other events.
func (p *process) control(ctx context.Context, request object, limit time.Duration) (controlResponse, error) {
	id := uuid.NewString()
	p.send(object{"type": "control_request", "request_id": id, "request": request})
	timeout := time.After(limit)
	for {
		select {
		case e, open := <-p.events:
			if !open {
				return controlResponse{}, errDied
			}
			if e.Type == "control_response" && e.Response.RequestID == id {
				return e.Response, nil
			}
		case <-timeout:
			return controlResponse{}, silent(limit)
		case <-ctx.Done():
			return controlResponse{}, ctx.Err()
		}
	}
}

// greet waits until the process is ready, and checks who would pay. A version
// that does not know a request is ready too, once it has said so.
func (p *process) greet(ctx context.Context, limit time.Duration) error {
	greeting, err := p.control(ctx, object{"subtype": "initialize"}, limit)
	if err != nil {
		return err
	}
	status, err := p.control(ctx, object{"subtype": "get_status"}, limit)
	if err != nil {
		return err
	}
	p.payer = payerOf(greeting, status, p.user)
	return p.payer.check(p.user)
}

// rewound takes back the messages from first to last and returns p, as good as
// new. If that cannot be done, it lets the process go and returns nil.
func (p *process) rewound(first, last string) *process {
	p.rewinds++
	if p.rewinds < maxRewinds {
		request := object{"subtype": "rewind_conversation", "target_message_uuid": first, "last_seen_user_message_uuid": last}
		if reply, _ := p.control(p.life, request, min(rewindLimit, p.silence)); reply.Response.Rewound {
			return p
		}
	}
	p.finish()
	return nil
}

// finish lets the process save its transcript, run its hooks and exit, and
// kills it if it lingers. It does not block.
func (p *process) finish() {
	close(p.finished)
	go func() {
		p.lock.Await() // at the end of its input it gives a renewal only two seconds
		p.child.Stdin.Close()
	}()
	wait := hookWait
	if p.setup.quiet {
		wait = quietWait
	}
	lingering := time.AfterFunc(min(wait, p.silence), p.kill)
	context.AfterFunc(p.life, func() { lingering.Stop() })
}

// retire finishes a process that waited in the pool, and drops its debug log.
func (p *process) retire() {
	p.unused.Store(true)
	p.finish()
}

// describeExit waits for the process to exit, and says how it did. It is called
// once the output has ended.
func (p *process) describeExit() string {
	p.kill()
	return describeExit(p.child.Wait(), &p.child.Stderr)
}

func (p *process) died() error {
	return fmt.Errorf("%w: %w", errDied, model.Failf(model.Unavailable, "Claude Code ended unexpectedly (%s)", p.describeExit()))
}

// describeExit says how a program ended, in its own words if it had any.
func describeExit(exit error, stderr *proc.Tail) string {
	how := "it exited"
	if exit != nil {
		how = exit.Error()
	}
	if said := model.Phrase(stderr.String()); said != "" {
		return how + ": " + said
	}
	return how
}
