// Package terminal takes the terminal over and gives it back. In between it
// decodes its input, and sends it the cells that changed.
package terminal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"mugen/internal/sys/rescue"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	mouseOn  = ansi.SetModeMouseNormal + ansi.SetModeMouseButtonEvent + ansi.SetModeMouseExtSgr
	mouseOff = ansi.ResetModeMouseExtSgr + ansi.ResetModeMouseButtonEvent + ansi.ResetModeMouseNormal

	// Kitty's protocol is asked to tell all keys apart, and to name shifted ones.
	kittyOn  = "\x1b[>5u"
	kittyOff = "\x1b[<u"

	takeOver = ansi.SetModeAltScreenSaveCursor + ansi.SetModeBracketedPaste + kittyOn + ansi.SetModifyOtherKeys2
	giveBack = ansi.ResetModeSynchronizedOutput + mouseOff + ansi.ResetModifyOtherKeys + kittyOff +
		ansi.ResetModeBracketedPaste + ansi.ResetStyle + ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
)

// A Terminal is standard input and output as a full screen. It belongs to one
// goroutine.
type Terminal struct {
	// Screen is what the next Show puts on the terminal. It keeps its cells
	// from frame to frame, until Refresh.
	Screen uv.ScreenBuffer
	// Events has what was typed, in batches. A nil batch says that the terminal is gone.
	Events <-chan []Event
	// Changed asks for a Refresh: the size has changed, or the process was continued.
	Changed <-chan os.Signal

	events   chan []Event
	signals  chan os.Signal
	reader   *reader
	renderer *uv.TerminalRenderer
	frame    bytes.Buffer
	noMouse  bool

	mu    sync.Mutex  // orders writes, so that none follows the giving back
	saved *term.State // nil unless the terminal is taken
}

// Open takes the terminal. It asks for the background colour, which may arrive
// as an event, and waits for nothing.
func Open() (*Terminal, error) {
	t := &Terminal{events: make(chan []Event, 256), signals: make(chan os.Signal, 1)}
	t.Events, t.Changed = t.events, t.signals
	t.renderer = newRenderer(&t.frame)
	signal.Notify(t.signals, syscall.SIGWINCH, syscall.SIGCONT)
	rescue.Set(t.restore)
	if err := t.take(); err != nil {
		t.Close()
		return nil, err
	}
	t.write(ansi.RequestBackgroundColor)
	return t, nil
}

// Close gives the terminal back as it was.
func (t *Terminal) Close() {
	t.release()
	signal.Stop(t.signals)
	rescue.Set(nil)
}

func (t *Terminal) take() error {
	saved, err := term.MakeRaw(syscall.Stdin)
	if err != nil {
		return fmt.Errorf("cannot take the terminal (%w): try MUGEN_PLAIN=1", err)
	}
	t.mu.Lock()
	t.saved = saved
	t.mu.Unlock()
	t.write(takeOver)
	t.SetMouse(!t.noMouse)
	t.Refresh()
	t.reader, err = startReader(syscall.Stdin, t.events)
	return err
}

func (t *Terminal) release() {
	if t.reader != nil {
		t.reader.close()
		t.reader = nil
	}
	t.restore()
}

// restore ignores errors, as write does.
func (t *Terminal) restore() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.saved != nil {
		_ = term.Restore(syscall.Stdin, t.saved)
		_, _ = os.Stdout.WriteString(giveBack)
		t.saved = nil
	}
}

// write ignores errors: only a dead terminal gives one, and the reader reports that.
func (t *Terminal) write(s string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.saved != nil {
		_, _ = os.Stdout.WriteString(s)
	}
}

// Mouse reports whether the mouse is mugen's, and not the terminal's.
func (t *Terminal) Mouse() bool { return !t.noMouse }

// SetMouse takes the mouse, or hands it to the terminal.
func (t *Terminal) SetMouse(on bool) {
	t.noMouse = !on
	if on {
		t.write(mouseOn)
	} else {
		t.write(mouseOff)
	}
}

// AskForKeys asks again for modified keys, for a tmux that was not listening before.
func (t *Terminal) AskForKeys() { t.write(ansi.SetModifyOtherKeys2) }

// Bell rings the bell.
func (t *Terminal) Bell() { t.write("\a") }

// Copy asks the terminal to put text on its clipboard, which works over ssh
// too. The terminal may refuse, and says nothing either way.
func (t *Terminal) Copy(text string) { t.write(ansi.SetSystemClipboard(text)) }

// stopGrace is how long a request to stop may take. Without a shell that has job
// control it is ignored, and no SIGCONT will come.
const stopGrace = 250 * time.Millisecond

// Suspend gives the terminal back and stops the process until it is continued.
// An error means that the terminal could not be taken again.
func (t *Terminal) Suspend() error {
	t.release()
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-t.signals:
		case <-time.After(stopGrace):
		}
	}
	return t.take()
}

// ErrLost wraps the error of a Lend after which the terminal could not be taken again.
var ErrLost = errors.New("the terminal is lost")

// Lend runs a program on the terminal, and reads no key until it has ended.
func (t *Terminal) Lend(cmd *exec.Cmd) error {
	t.release()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := runWithoutSignalKeys(cmd)
	if err := t.take(); err != nil {
		return errors.Join(ErrLost, err)
	}
	return err
}

// runWithoutSignalKeys keeps a C-c that is meant for the program from ending mugen too.
func runWithoutSignalKeys(cmd *exec.Cmd) error {
	saved, err := term.GetState(syscall.Stdin)
	if err != nil {
		return err
	}
	stty := exec.Command("stty", "-isig")
	stty.Stdin = os.Stdin
	_ = stty.Run() // the program is worth running without
	return errors.Join(cmd.Run(), term.Restore(syscall.Stdin, saved))
}
