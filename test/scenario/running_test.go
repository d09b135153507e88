package scenario_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/testkit"
)

// A running mugen reads a pipe that the test holds open.
type running struct {
	u              *user
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
	exited         chan struct{}
}

// A transcript may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (u *user) start(args ...string) *running {
	r := &running{u: u, cmd: u.command(args...), exited: make(chan struct{})}
	r.cmd.Stdout = &r.stdout
	var err error
	r.stdin, err = r.cmd.StdinPipe()
	u.must(err)
	r.begin()
	return r
}

func (r *running) begin() {
	r.cmd.Stderr = &r.stderr
	r.u.must(r.cmd.Start())
	go func() {
		defer close(r.exited)
		_ = r.cmd.Wait() // ProcessState has the outcome
	}()
	r.u.Cleanup(r.kill)
}

func (r *running) send(line string) {
	r.u.Helper()
	_, err := fmt.Fprintln(r.stdin, line)
	r.u.must(err)
}

// ask sends a message, and waits for the fake's usual reply.
func (r *running) ask(message string) {
	r.u.Helper()
	replies := func() int { return strings.Count(r.stdout.String(), "unii: Done.") }
	before := replies()
	r.send(message)
	r.until("a reply to "+message, func() bool { return replies() > before })
}

// await waits until mugen has printed a text.
func (r *running) await(text string) {
	r.u.Helper()
	r.until(strconv.Quote(text), func() bool { return strings.Contains(r.printed(), text) })
}

// until waits for a condition, but no longer than mugen runs.
func (r *running) until(what string, holds func() bool) {
	r.u.Helper()
	r.u.until(what, func() bool {
		select {
		case <-r.exited:
			return true
		default:
			return holds()
		}
	})
	if !holds() {
		r.u.Fatalf("mugen ended before %s:\n%s", what, chat.Clip(r.printed(), 4000))
	}
}

func (r *running) printed() string { return r.stdout.String() + r.stderr.String() }

// finish ends the input, waits for mugen to exit with a code, and returns all
// that it printed.
func (r *running) finish(exit int) string {
	r.u.Helper()
	r.stdin.Close()
	<-r.exited
	if got := r.cmd.ProcessState.ExitCode(); got != exit {
		r.u.Fatalf("mugen exits %d, want %d:\n%s", got, exit, chat.Clip(r.printed(), 4000))
	}
	return r.printed()
}

// kill is kill -9.
func (r *running) kill() {
	_ = r.cmd.Process.Kill() // it may have ended
	<-r.exited
}

// A process is a line of ps.
type process struct {
	pid, parent int
	command     string
}

// processes lists those that are alive.
func (u *user) processes() (all []process) {
	testkit.Needs(u, "ps")
	out, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "comm=").Output()
	u.must(err)
	for line := range strings.Lines(string(out)) {
		var p process
		var state string
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &state, &p.command); err == nil && state[0] != 'Z' {
			all = append(all, p)
		}
	}
	return all
}

// descendants lists all that mugen has started, directly or not.
func (r *running) descendants() []process {
	all, family := r.u.processes(), []process{{pid: r.cmd.Process.Pid}}
	for i := 0; i < len(family); i++ {
		for _, p := range all {
			if p.parent == family[i].pid {
				family = append(family, p)
			}
		}
	}
	return family[1:]
}

// awaitGone waits until none of some processes is alive.
func (u *user) awaitGone(these ...process) {
	u.Helper()
	u.until(fmt.Sprintf("the end of %v", these), func() bool {
		return !slices.ContainsFunc(u.processes(), func(alive process) bool {
			return slices.ContainsFunc(these, func(p process) bool { return p.pid == alive.pid })
		})
	})
}

// lines returns the lines of a file that a command may not have made yet.
func lines(path string) []string {
	data, _ := os.ReadFile(path)
	return slices.Collect(strings.Lines(string(data)))
}
