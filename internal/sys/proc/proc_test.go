package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Each script prints the pid of a process that has to be ended with its group.
var scripts = map[string]string{
	"grandchild":     `sh -c 'echo $$; exec sleep 600'; true`,
	"ignores TERM":   `trap '' TERM; sh -c 'echo $$; exec sleep 600'; true`,
	"background":     `sleep 600 & echo $!`,
	"deaf, orphaned": `trap '' TERM; sleep 600 & echo $!`,
	"suspended":      `sleep 600 & kill -STOP $!; echo $!; sleep 600`,
}

// TestMain lets the test binary stand in for a mugen that can be killed.
func TestMain(m *testing.M) {
	script := os.Getenv("PROC_TEST_SCRIPT")
	if script == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = os.Stdout
	p, err := NewGroups(os.Getenv("PROC_TEST_DIR")).Start(cmd)
	if err != nil {
		os.Exit(1)
	}
	fmt.Println(cmd.Process.Pid)
	_ = p.Wait()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for begun := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(begun) > 30*time.Second {
			t.Fatalf("still not so: %s", what)
		}
	}
}

func running(pid int) bool {
	_, ok := inspect(pid)
	return ok
}

func output(t *testing.T, cmd *exec.Cmd) *bufio.Reader {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	cmd.Stdout = w
	return bufio.NewReader(r)
}

func readPid(t *testing.T, r io.Reader) (pid int) {
	t.Helper()
	if _, err := fmt.Fscanln(r, &pid); err != nil {
		t.Fatal(err)
	}
	return pid
}

// start runs a script and returns the pid that it prints.
func start(t *testing.T, g *Groups, script string) (*Process, int) {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	out := output(t, cmd)
	p, err := g.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	return p, readPid(t, out)
}

func listed(dir string) string {
	list, _ := os.ReadFile(filepath.Join(dir, "groups"))
	return string(list)
}

func (g *Groups) watched() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.watchdog.input != nil
}

func TestStopEndsTheWholeGroup(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			g := NewGroups(dir)
			p, pid := start(t, g, script)
			p.Stop()
			if running(pid) || listed(dir) != "" || g.watched() {
				t.Errorf("running %v, listed %q, watched %v", running(pid), listed(dir), g.watched())
			}
		})
	}
}

func TestStopReachesAGroupInsideTheSession(t *testing.T) {
	p, pid := start(t, NewGroups(""), `exec bash -c 'set -m; sleep 600 & echo $!; wait'`)
	if group, _ := unix.Getpgid(pid); group != pid {
		t.Fatalf("%d is in group %d, want one of its own", pid, group)
	}
	p.Stop()
	if running(pid) {
		t.Error("it outlived Stop")
	}
}

func TestStopAsksBeforeItKills(t *testing.T) {
	p, _ := start(t, NewGroups(""), `trap 'exit 7' TERM; echo $$; while :; do sleep 1 & wait; done`)
	p.Stop()
	var waiters sync.WaitGroup
	for range 3 {
		waiters.Go(func() {
			if exit, ok := errors.AsType[*exec.ExitError](p.Wait()); !ok || exit.ExitCode() != 7 {
				t.Errorf("Wait = %v, want the trap's exit status", p.Wait())
			}
		})
	}
	waiters.Wait()
}

func TestCommandHasItsOwnSessionAndNoTerminal(t *testing.T) {
	_, pid := start(t, NewGroups(""), `if (: </dev/tty) 2>/dev/null; then echo 0; else echo $$; fi; sleep 600`)
	if id, _ := unix.Getsid(pid); pid == 0 || id != pid {
		t.Errorf("process %d is in session %d", pid, id)
	}
}

func TestBackgroundChildIsGuardedUntilItEnds(t *testing.T) {
	dir := t.TempDir()
	g := NewGroups(dir)
	p, pid := start(t, g, scripts["background"])
	if err := p.Wait(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the child is listed", func() bool { return strings.Contains(listed(dir), "\n"+strconv.Itoa(pid)+" ") })
	if !running(pid) || !g.watched() {
		t.Fatalf("running %v, watched %v", running(pid), g.watched())
	}
	_ = unix.Kill(pid, unix.SIGKILL)
	eventually(t, "the group is forgotten", func() bool { return listed(dir) == "" && !g.watched() })
}

func TestCloseEndsEveryGroupAndStartsNoMore(t *testing.T) {
	t.Parallel()
	g := NewGroups("")
	var pids []int
	for _, script := range scripts {
		_, pid := start(t, g, script)
		pids = append(pids, pid)
	}
	g.Close()
	for _, pid := range pids {
		if running(pid) {
			t.Errorf("%d outlived Close", pid)
		}
	}
	if _, err := g.Start(exec.Command("true")); !errors.Is(err, ErrClosed) {
		t.Errorf("Start after Close: %v", err)
	}
}

func TestFailedStartLeavesNoWatchdog(t *testing.T) {
	g := NewGroups("")
	if _, err := g.Start(exec.Command("/no/such/program")); err == nil || g.watched() {
		t.Errorf("err %v, watched %v", err, g.watched())
	}
}

func TestWatchdogEndsTheGroupsOfAKilledMugen(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mugen := exec.Command(os.Args[0])
			mugen.Env = append(os.Environ(), "PROC_TEST_SCRIPT="+script)
			mugen.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			out := output(t, mugen)
			if _, err := mugen.StdinPipe(); err != nil {
				t.Fatal(err)
			}
			if err := mugen.Start(); err != nil {
				t.Fatal(err)
			}
			one, other := readPid(t, out), readPid(t, out)
			_ = unix.Kill(-mugen.Process.Pid, unix.SIGKILL)
			_ = mugen.Wait()
			eventually(t, "the group is gone", func() bool { return !running(one) && !running(other) })
		})
	}
}

// stray starts a group that nothing guards, and returns the pid that it prints.
func stray(t *testing.T, script string) (id, pid int) {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out := output(t, cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	leader, _ := inspect(cmd.Process.Pid)
	go cmd.Wait() //nolint:errcheck // only reaps it
	t.Cleanup(session{id: leader.pid, started: leader.started}.end)
	return leader.pid, readPid(t, out)
}

func TestWatchdogSparesAReusedID(t *testing.T) {
	t.Parallel()
	reused, spared := stray(t, scripts["grandchild"])
	ours, ended := stray(t, scripts["ignores TERM"])
	var w watchdog
	w.guard([]entry{{id: reused, reaped: true}, {id: ours}})
	w.dismiss()
	eventually(t, "our group is gone", func() bool { return !running(ended) })
	if !running(spared) {
		t.Error("the stranger was ended too")
	}
}

func TestNextStartClearsLeftoversByPidAndStartTime(t *testing.T) {
	t.Parallel()
	led, child := stray(t, scripts["grandchild"])
	orphaned, orphan := stray(t, scripts["deaf, orphaned"])
	reused, stranger := stray(t, scripts["grandchild"])
	leader, _ := inspect(led)
	survivor, _ := inspect(orphan)
	dir := t.TempDir()
	recordIn(dir).save(member{os.Getpid(), "earlier"}, []entry{
		{id: led, witness: leader},
		{id: orphaned, witness: survivor},
		{id: reused, witness: member{reused, "earlier"}},
	})
	NewGroups(dir)
	if running(child) || running(orphan) || !running(stranger) || listed(dir) != "" {
		t.Errorf("child %v, orphan %v, stranger %v, listed %q", running(child), running(orphan), running(stranger), listed(dir))
	}
}

func TestAnotherChatsListEndsNothing(t *testing.T) {
	t.Parallel()
	id, pid := stray(t, scripts["grandchild"])
	leader, _ := inspect(id)
	self, _ := inspect(os.Getpid())
	original, copied := t.TempDir(), t.TempDir()

	recordIn(original).save(member{self.pid, "earlier"}, []entry{{id: id, witness: leader}})
	if err := os.CopyFS(copied, os.DirFS(original)); err != nil {
		t.Fatal(err)
	}
	NewGroups(copied)
	if !running(pid) {
		t.Fatal("a copy of the list ended the group")
	}

	recordIn(original).save(self, []entry{{id: id, witness: leader}})
	NewGroups(original)
	if !running(pid) {
		t.Error("the group of a mugen that still runs was ended")
	}
}

func TestNothingEndsAGroupWhileItsLockIsTaken(t *testing.T) {
	for name, end := range map[string]func(e entry, dir string){
		"Stop": func(e entry, _ string) { session{e.id, e.witness.started, e.lock}.end() },
		"the watchdog": func(e entry, _ string) {
			var w watchdog
			w.guard([]entry{e})
			w.dismiss()
		},
		"the next start": func(e entry, dir string) {
			recordIn(dir).save(member{os.Getpid(), "earlier"}, []entry{e})
			NewGroups(dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			lock := filepath.Join(dir, "a | lock")
			id, pid := stray(t, fmt.Sprintf(`mkdir %q; echo $$; sleep 1.5; rmdir %[1]q; sleep 600`, lock))
			leader, _ := inspect(id)
			end(entry{id: id, witness: leader, lock: Lock(lock)}, dir)
			eventually(t, "the group is gone", func() bool { return !running(pid) })
			if _, err := os.Stat(lock); err == nil {
				t.Error("it was ended with the lock taken")
			}
		})
	}
}

func FuzzRecord(f *testing.F) {
	for _, seed := range []string{"", "0 0 0\n", "-1 x -1\n", "1 2\r\n", "12 34@ab 12 \"\"\n\x00", "99999999999999999999 1 1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, list []byte) {
		r := recordIn(t.TempDir())
		list = append([]byte(r.dirIdentity()+" 1 earlier\n"), list...)
		if err := os.WriteFile(string(r), list, 0o600); err != nil {
			t.Fatal(err)
		}
		if found := r.leftovers(); len(found) > 0 {
			t.Errorf("%q names the groups %v", list, found)
		}
	})
}
