// Package term runs a program on a pty and shows it in a terminal emulator, which
// answers its queries as a real terminal would.
package term

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	xterm "golang.org/x/term"
)

// patience is the guard against a hang. No test should come near it.
const patience = 60 * time.Second

// A Term is a running program and its terminal. Its methods fail the test
// rather than return errors, so they belong to the test's goroutine.
type Term struct {
	Process *os.Process

	t             testing.TB
	master, slave *os.File
	initial       *xterm.State
	exited        chan struct{}
	exit          error         // set before exited is closed
	changed       chan struct{} // there is new output

	mu       sync.Mutex
	emulator *vt.Emulator
	output   []byte
	shown    int // how much of output the emulator has had
	arrivals []arrival
	modes    map[ansi.Mode]bool
	bells    int
}

// An arrival is the moment at which output grew to a size.
type arrival struct {
	size int
	at   time.Time
}

// Start runs cmd as the leader of a session on a new terminal. The program is
// killed when the test ends.
func Start(t testing.TB, cmd *exec.Cmd, width, height int) *Term {
	t.Helper()
	tm := &Term{t: t, exited: make(chan struct{}), changed: make(chan struct{}, 1), modes: map[ansi.Mode]bool{}, arrivals: []arrival{{}}}
	tm.open()
	tm.emulator = vt.NewEmulator(width, height)
	tm.emulator.SetCallbacks(vt.Callbacks{
		Bell:        func() { tm.bells++ },
		EnableMode:  func(m ansi.Mode) { tm.modes[m] = true },
		DisableMode: func(m ansi.Mode) { tm.modes[m] = false },
	})
	// A frame under way at a resize may set a margin below the last row. A real
	// terminal puts up with that, and the emulator would panic.
	tm.emulator.RegisterCsiHandler('r', func(params ansi.Params) (ignored bool) {
		bottom, _, _ := params.Param(1, 0)
		return bottom > tm.emulator.Height()
	})
	tm.Resize(width, height)

	cmd.Stdin, cmd.Stdout, cmd.Stderr = tm.slave, tm.slave, tm.slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	tm.check(cmd.Start())
	tm.Process = cmd.Process
	go tm.watch()
	go tm.answer()
	go func() {
		tm.exit = cmd.Wait()
		close(tm.exited)
	}()
	t.Cleanup(tm.close)
	return tm
}

// open makes a pty whose master does not block, so that closing it ends a read.
func (tm *Term) open() {
	master, slave, err := pty.Open()
	tm.check(err)
	defer master.Close()
	syscall.ForkLock.RLock()
	fd, err := syscall.Dup(int(master.Fd()))
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	tm.check(errors.Join(err, syscall.SetNonblock(fd, true)))
	tm.master, tm.slave = os.NewFile(uintptr(fd), "pty"), slave
	tm.initial, err = xterm.GetState(int(slave.Fd()))
	tm.check(err)
}

// close hangs up first, which lets the program end what it has started.
func (tm *Term) close() {
	tm.HangUp()
	select {
	case <-tm.exited:
	case <-time.After(5 * time.Second):
		_ = tm.Process.Kill()
		<-tm.exited
	}
	tm.slave.Close()
	tm.emulator.InputPipe().(io.Closer).Close()
}

func (tm *Term) check(err error) {
	tm.t.Helper()
	if err != nil {
		tm.t.Fatal(err)
	}
}

// watch gives the emulator the program's output, a synchronized frame only once it is whole.
func (tm *Term) watch() {
	buf := make([]byte, 64<<10)
	for {
		n, err := tm.master.Read(buf)
		if err != nil {
			return
		}
		now := time.Now()
		tm.mu.Lock()
		tm.output = append(tm.output, buf[:n]...)
		tm.arrivals = append(tm.arrivals, arrival{len(tm.output), now})
		fresh := tm.output[tm.shown:]
		if open := bytes.LastIndex(fresh, []byte(ansi.SetModeSynchronizedOutput)); open > bytes.LastIndex(fresh, []byte(ansi.ResetModeSynchronizedOutput)) {
			fresh = fresh[:open]
		}
		_, _ = tm.emulator.Write(fresh)
		tm.shown += len(fresh)
		tm.mu.Unlock()
		select {
		case tm.changed <- struct{}{}:
		default:
		}
	}
}

// answer sends the emulator's answers to the program. The emulator blocks until they are read.
func (tm *Term) answer() {
	buf := make([]byte, 4096)
	for {
		n, err := tm.emulator.Read(buf)
		if err != nil {
			return
		}
		_, _ = tm.master.Write(buf[:n])
	}
}

// Resize changes the size of the terminal.
func (tm *Term) Resize(width, height int) {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	tm.emulator.Resize(width, height)
	tm.check(pty.Setsize(tm.slave, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// HangUp closes the terminal, as closing its window would.
func (tm *Term) HangUp() { tm.master.Close() }

// Wait returns how the program ended.
func (tm *Term) Wait() error {
	tm.t.Helper()
	select {
	case <-tm.exited:
	case <-time.After(patience):
		tm.t.Fatalf("the program did not end:\n%s", tm.Text())
	}
	return tm.exit
}

// Cooked reports whether the line discipline is as the program found it.
func (tm *Term) Cooked() bool {
	state, err := xterm.GetState(int(tm.slave.Fd()))
	return err == nil && *state == *tm.initial
}
