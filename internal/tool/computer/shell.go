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

	"mugen/internal/chat"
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
	longestTick    = 2 * liveInterval       // a longer one means that mugen itself was not running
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
	if strings.Contains(in.Command, "\x00") {
		return tool.Failf(`Not run: a command cannot hold a NUL character. Have printf make it from \0.`)
	}
	if strings.Contains(in.Command, secret.Marker) {
		return tool.Failf("Not run: %s is the placeholder for a credential, and the command would get it in place of the value. "+
			"Have the command read the value from its file. If you mean the word itself, split it with quotes.", secret.Marker)
	}
	dir, err := c.workDir(call)
	if err != nil {
		return tool.Failf("Cannot run the command: %v.", err)
	}
	timeout := time.Duration(min(in.Timeout, longestTimeout.Seconds()) * float64(time.Second))
	return c.run(ctx, job{posixShell(), dir, in.Command, cmp.Or(timeout, defaultTimeout), call.Output})
}

// Shell runs the user's own command in dir, in their own shell, with the shell
// tool's result and no timeout. output is as in tool.Call.
func (c *Computer) Shell(ctx context.Context, dir, command string, output func(tail string)) tool.Result {
	return c.run(ctx, job{cmp.Or(os.Getenv("SHELL"), posixShell()), dir, command, longestTimeout, output})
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

// A job is a command to run.
type job struct {
	shell, dir, command string
	timeout             time.Duration
	show                func(tail string) // may be nil
}

func (c *Computer) run(ctx context.Context, j job) tool.Result {
	if ctx.Err() != nil {
		return commandResult("", context.Cause(ctx), nil, 0)
	}
	begun := time.Now()
	process, pipe, err := c.start(j)
	if errors.Is(err, syscall.E2BIG) {
		return tool.Failf("The command is too long for the system: write it to a file and run that.")
	} else if err != nil {
		return tool.Failf("Cannot run the command: %v.", err)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := newCapture(c.config, func() { cancel(errFlood) })
	drain := collect(pipe, out)
	cause := j.watch(ctx, process, out)
	var exit error
	if cause == nil {
		exit = process.Wait()
	} else {
		process.Stop()
	}
	took := time.Since(begun)
	drain()
	return commandResult(out.finish(), cause, exit, took)
}

// start returns the running command and the pipe that has its output.
func (c *Computer) start(j job) (*proc.Process, *os.File, error) {
	if _, err := os.Stat(j.dir); err != nil {
		return nil, nil, err // exec would blame the shell
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	cmd := exec.Command(j.shell, "-c", j.command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.dir, w, w
	cmd.Env = slices.Concat(secret.Environ(), unattended, []string{"PWD=" + j.dir})
	process, err := c.config.Groups.Start(cmd)
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return process, r, nil
}

// watch shows the output as it grows. It returns nil when the shell has exited,
// or else why the command must be ended.
//
// The timeout is counted in ticks, so that time in which mugen was suspended is
// left out: the command may have ended meanwhile, or waited on a full pipe.
func (j job) watch(ctx context.Context, process *proc.Process, out *capture) error {
	exited := make(chan struct{})
	go func() {
		defer rescue.Terminal()
		defer close(exited)
		_ = process.Wait() // the caller asks again
	}()
	tick := time.NewTicker(liveInterval)
	defer tick.Stop()
	var shown string
	for left := j.timeout; left > 0; {
		waiting := time.Now()
		select {
		case <-exited:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick.C:
		}
		if tail := out.live(); j.show != nil && tail != shown {
			shown = tail
			j.show(tail)
		}
		left -= min(time.Since(waiting), longestTick)
	}
	select {
	case <-exited:
		return nil
	default:
		return errTimedOut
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

// commandResult ends a command's output with a line that says how it went. cause
// is why mugen ended the command, if it did, and exit is otherwise how it ended.
func commandResult(output string, cause, exit error, took time.Duration) tool.Result {
	outcome := chat.Outcome{Footer: true}
	var how, by string
	status, hasStatus := errors.AsType[*exec.ExitError](exit)
	switch {
	case errors.Is(cause, tool.ErrCut):
		outcome.Verdict, how, by = chat.Cut, "cut", " by the user"
	case errors.Is(cause, errTimedOut):
		outcome.Verdict, how = chat.TimedOut, "timed out"
	case errors.Is(cause, errFlood):
		output += fmt.Sprintf("[ended for printing over %d GB: redirect the output to a file]\n", floodBytes>>30)
		outcome.Verdict, how = chat.Killed, "killed"
	case cause != nil:
		outcome.Verdict, how = chat.Stopped, "stopped"
	case exit == nil:
		outcome.Verdict, how = chat.Succeeded, "exit 0"
	case hasStatus && status.Exited():
		outcome.Exit = status.ExitCode()
		outcome.Verdict, how = chat.Failed, fmt.Sprint("exit ", outcome.Exit)
	default:
		outcome.Verdict, how = chat.Killed, "killed"
	}
	return tool.Result{
		Text:    fmt.Sprintf("%s(%s in %.1f s%s)", output, how, took.Seconds(), by),
		Failed:  outcome.Verdict != chat.Succeeded,
		Outcome: outcome,
	}
}
