package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"mugen/internal/sys/proc"
	"mugen/internal/sys/rescue"
	"mugen/internal/sys/secret"
	"mugen/internal/tool"
)

const shellSchema = `{"type":"object","properties":{` +
	`"command":{"type":"string"},` +
	`"timeout":{"type":"number","description":"Seconds; default 3600"}},` +
	`"required":["command"]}`

type shellInput struct {
	Command string  `json:"command"`
	Timeout float64 `json:"timeout"`
}

const (
	defaultTimeout = time.Hour
	longestTimeout = 365 * 24 * time.Hour
	liveInterval   = 50 * time.Millisecond
	lingerTime     = 100 * time.Millisecond // for the last words of a child that outlives the shell
	pipeBytes      = 1 << 20                // the most that a pipe holds
)

var (
	errTimedOut = errors.New("timed out")
	errFlood    = errors.New("too much output")
)

// unattended makes programs that would wait for a person end at once. Without
// GPG_TTY, gpg's agent cannot ask for a passphrase on mugen's terminal.
var unattended = []string{
	"TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
	"SSH_ASKPASS_REQUIRE=never", "DEBIAN_FRONTEND=noninteractive", "GPG_TTY=",
}

func (c *Computer) shell(ctx context.Context, call tool.Call, in shellInput) tool.Result {
	if strings.TrimSpace(in.Command) == "" {
		return tool.Failf("command is missing.")
	}
	if in.Timeout < 0 {
		return tool.Failf("timeout cannot be negative.")
	}
	dir, err := c.workDir(call)
	if err != nil {
		return tool.Failf("Cannot run the command: %v.", err)
	}
	timeout := time.Duration(min(in.Timeout, longestTimeout.Seconds()) * float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(timeout, defaultTimeout), errTimedOut)
	defer cancel()
	return c.run(ctx, posixShell(), dir, in.Command, call.Output)
}

// Shell runs the user's own command in dir, in their own shell, with the shell
// tool's result and no timeout. output is as in tool.Call.
func (c *Computer) Shell(ctx context.Context, dir, command string, output func(tail string)) tool.Result {
	return c.run(ctx, cmp.Or(os.Getenv("SHELL"), posixShell()), dir, command, output)
}

// posixShell returns the user's shell, unless it is one such as fish, whose
// language the model would not be writing.
func posixShell() string {
	candidates := []string{"bash"}
	if own := os.Getenv("SHELL"); slices.Contains([]string{"bash", "zsh", "ksh", "dash", "sh"}, filepath.Base(own)) {
		candidates = []string{own, "bash"}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return "/bin/sh"
}

func (c *Computer) run(ctx context.Context, shell, dir, command string, show func(string)) tool.Result {
	if ctx.Err() != nil {
		return tool.Failf("%s", ending(context.Cause(ctx), nil, 0))
	}
	begun := time.Now()
	process, pipe, err := c.start(shell, dir, command)
	if errors.Is(err, syscall.E2BIG) {
		return tool.Failf("The command is too long for the system: write it to a file and run that.")
	} else if err != nil {
		return tool.Failf("Cannot run the command: %v.", err)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := newCapture(c.config.OutputDir, func() { cancel(errFlood) })
	drain := collect(pipe, out)
	cause := watch(ctx, process, out, show)
	var exit error
	if cause == nil {
		exit = process.Wait()
	} else {
		process.Stop()
	}
	took := time.Since(begun)
	drain()
	return tool.Result{Text: out.finish() + ending(cause, exit, took), Failed: cause != nil || exit != nil}
}

// start returns the running command and the pipe that has its output.
func (c *Computer) start(shell, dir, command string) (*proc.Process, *os.File, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, nil, err // exec would blame the shell
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	cmd := exec.Command(shell, "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, w, w
	cmd.Env = slices.Concat(secret.Environ(), unattended, []string{"PWD=" + dir})
	process, err := c.config.Groups.Start(cmd)
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return process, r, nil
}

// watch shows the output as it grows. It returns nil when the shell has exited,
// or else why ctx is done.
func watch(ctx context.Context, process *proc.Process, out *capture, show func(string)) error {
	exited := make(chan struct{})
	go func() {
		defer rescue.Terminal()
		defer close(exited)
		_ = process.Wait() // the caller asks again
	}()
	tick := time.NewTicker(liveInterval)
	defer tick.Stop()
	for shown := ""; ; {
		select {
		case <-exited:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick.C:
			if tail := out.live(); show != nil && tail != shown {
				shown = tail
				show(tail)
			}
		}
	}
}

// collect copies pipe to out. The function that it returns ends the copying,
// with all that has been written so far, even if a child still holds the pipe.
// What such a child writes later is thrown away, so that it can live on.
func collect(pipe *os.File, out io.Writer) (drain func()) {
	copied := make(chan struct{})
	go func() {
		defer rescue.Terminal()
		defer pipe.Close()
		_, err := io.Copy(out, pipe)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_ = pipe.SetReadDeadline(time.Time{})
			_, _ = out.Write(readReady(pipe))
		}
		close(copied)
		_, _ = io.Copy(io.Discard, pipe)
	}()
	return func() {
		_ = pipe.SetReadDeadline(time.Now().Add(lingerTime)) // fails if the copying is over
		<-copied
	}
}

// readReady returns what is in the pipe now, without waiting.
func readReady(pipe *os.File) []byte {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	ready, n := make([]byte, pipeBytes), 0
	_ = raw.Read(func(fd uintptr) bool {
		n, _ = syscall.Read(int(fd), ready)
		return true
	})
	return ready[:max(n, 0)]
}

// ending is a result's last line. cause is why mugen ended the command, if it
// did, and exit is otherwise how the shell ended.
func ending(cause, exit error, took time.Duration) string {
	in := fmt.Sprintf("in %.1f s", took.Seconds())
	status, failed := errors.AsType[*exec.ExitError](exit)
	switch {
	case errors.Is(cause, tool.ErrCut):
		return "(cut " + in + " by the user)"
	case errors.Is(cause, errTimedOut):
		return "(timed out " + in + ")"
	case errors.Is(cause, errFlood):
		return fmt.Sprintf("[ended for printing over %d GB: redirect the output to a file]\n(killed %s)", floodBytes>>30, in)
	case cause != nil:
		return "(stopped " + in + ")"
	case exit == nil:
		return "(exit 0 " + in + ")"
	case failed && status.Exited():
		return fmt.Sprintf("(exit %d %s)", status.ExitCode(), in)
	}
	return "(killed " + in + ")"
}
