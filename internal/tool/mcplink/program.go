package mcplink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/sys/proc"
	"mugen/internal/sys/safetext"
	"mugen/internal/sys/secret"
)

const (
	exitWait    = time.Second // for a program that has closed its output to exit
	reasonChars = 400
)

// A Program is a server that speaks on its standard input and output.
type Program struct {
	Command  []string
	Env      []string // added to mugen's own, which is passed without credentials
	Dir      string   // where it runs; by default, where mugen does
	Groups   *proc.Groups
	Patience time.Duration // see Service
}

// An ExitError says that a Program has ended by itself.
type ExitError struct {
	Code   int    // -1 if a signal ended it
	Stderr string // its last words, on one line
}

func (e *ExitError) Error() string {
	how := fmt.Sprintf("exit %d", e.Code)
	if e.Code < 0 {
		how = "killed"
	}
	if e.Stderr == "" {
		return "it ended (" + how + ")"
	}
	return e.Stderr + " (" + how + ")"
}

// Dial starts the program, out of reach of the terminal.
func (p Program) Dial(ctx context.Context) (*Session, error) {
	var latest *stream
	session, err := connect(ctx, func() (wire, error) {
		child, err := p.start()
		if err != nil {
			return wire{}, err
		}
		stream := newStream(child.Stdout, child.Stdin)
		latest = stream
		// A write to a program that does not read would not heed ctx.
		unwatch := context.AfterFunc(ctx, func() { _ = child.Stdin.SetWriteDeadline(time.Now()) })
		hangUp := func(err error) error {
			unwatch()
			defer stream.close()
			return stop(child, err)
		}
		return wire{stream.transport(), hangUp}, nil
	})
	if err != nil {
		return nil, err
	}
	latest.watch(session.done, p.Patience, session.end)
	return session, nil
}

func (p Program) start() (*proc.Piped, error) {
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Env = append(secret.Environ(), p.Env...)
	if p.Dir != "" {
		cmd.Dir = p.Dir
		cmd.Env = append(cmd.Env, "PWD="+p.Dir)
	}
	cmd.WaitDelay = exitWait / 2 // a daemon that it leaves may hold its stderr
	child, err := p.Groups.StartPiped(cmd, "")
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", p.Command[0], err)
	}
	return child, nil
}

// stop ends a program. If err only says that its pipes have closed, stop
// returns how the program ended instead.
func stop(child *proc.Piped, err error) error {
	defer child.Stdout.Close()
	defer child.Stop()
	defer child.Stdin.Close()
	if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, mcp.ErrConnectionClosed) {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	select {
	case err := <-exited:
		exit := &ExitError{Stderr: oneLine(child.Stderr.String())}
		if status, failed := errors.AsType[*exec.ExitError](err); failed {
			exit.Code = status.ExitCode()
		}
		return exit
	case <-time.After(exitWait):
		return errClosed
	}
}

// oneLine makes a server's words fit for a status line.
func oneLine(text string) string {
	text = safetext.Clean(secret.Redact(strings.ReplaceAll(text, "\r\n", "\n")))
	return chat.Flatten(chat.Clip(strings.TrimSpace(text), reasonChars))
}
