package mcplink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/sys/proc"
	"mugen/internal/sys/safetext"
	"mugen/internal/sys/secret"
)

const (
	exitWait       = time.Second // for a program that has closed its output to exit
	lastWordsBytes = 8 << 10
	reasonChars    = 400
)

// A Program is a server that speaks on its standard input and output.
type Program struct {
	Command  []string
	Env      []string // added to mugen's own, which is passed without credentials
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
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Env = append(secret.Environ(), p.Env...)
	cmd.WaitDelay = exitWait / 2 // a daemon that it leaves may hold its stderr
	child, err := start(p.Groups, cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", p.Command[0], err)
	}
	stream := newStream(child.stdout, child.stdin)
	defer context.AfterFunc(ctx, func() { child.stdin.Close() })() // unblocks a write
	session, err := connect(ctx, stream.transport(), func(err error) error {
		defer stream.close()
		return child.stop(err)
	})
	if err == nil {
		stream.watch(session.done, p.Patience, session.end)
	}
	return session, err
}

// A child is a running Program.
type child struct {
	process       *proc.Process
	stdin, stdout *os.File
	stderr        lastWords
}

// start makes the pipes itself: those of package exec are closed when the
// program exits, which would lose its last answer.
func start(groups *proc.Groups, cmd *exec.Cmd) (*child, error) {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer theirOut.Close()
	c := &child{stdin: stdin, stdout: stdout}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, &c.stderr
	if c.process, err = groups.Start(cmd); err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	return c, nil
}

// stop ends the program. If err only says that its pipes have closed, stop
// returns how the program ended instead.
func (c *child) stop(err error) error {
	defer c.stdout.Close()
	defer c.process.Stop()
	defer c.stdin.Close()
	if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, mcp.ErrConnectionClosed) {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- c.process.Wait() }()
	select {
	case err := <-exited:
		exit := &ExitError{Stderr: c.stderr.String()}
		if status, failed := errors.AsType[*exec.ExitError](err); failed {
			exit.Code = status.ExitCode()
		}
		return exit
	case <-time.After(exitWait):
		return errClosed
	}
}

// lastWords keeps the end of what is written to it.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p...)
	w.text = w.text[max(len(w.text)-lastWordsBytes, 0):]
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return oneLine(string(w.text))
}

// oneLine makes a server's words fit for a status line.
func oneLine(text string) string {
	text = safetext.Clean(secret.Redact(strings.ReplaceAll(text, "\r\n", "\n")))
	return chat.Flatten(chat.Clip(strings.TrimSpace(text), reasonChars))
}
