// Package tmux looks after the tmux window that mugen runs in. All of it is a
// courtesy: it happens in the background, and a tmux that fails is left alone.
package tmux

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	"mugen/internal/sys/rescue"
	"mugen/internal/sys/secret"
)

// patience is how long one call of tmux may take.
const patience = 2 * time.Second

// A Request is something that only the terminal's owner can do.
type Request int

// The requests.
const (
	AskForKeys Request = iota // extended keys have just been turned on
	RingBell
)

// A Window is mugen's window. Outside tmux its methods do nothing. But for Copy,
// they belong to one goroutine, and only Close waits.
type Window struct {
	Requests <-chan Request

	pane     string
	busy     bool
	requests chan Request
	jobs     chan func()
	done     chan struct{}
}

// Open names the window, and turns tmux's extended keys on if they are off.
func Open() *Window {
	if os.Getenv("TMUX") == "" || os.Getenv("TMUX_PANE") == "" {
		return &Window{}
	}
	w := &Window{
		pane:     os.Getenv("TMUX_PANE"),
		requests: make(chan Request, 4),
		jobs:     make(chan func(), 64),
		done:     make(chan struct{}),
	}
	w.Requests = w.requests
	go w.serve()
	return w
}

// Close gives the window its name back.
func (w *Window) Close() {
	if w.inside() {
		close(w.jobs)
		select {
		case <-w.done:
		case <-time.After(patience):
		}
	}
}

func (w *Window) inside() bool { return w.pane != "" }

// SetBusy shows in the window's name whether mugen works.
func (w *Window) SetBusy(busy bool) {
	if busy == w.busy {
		return
	}
	w.busy = busy
	name := "mugen"
	if busy {
		name = "mugen …"
	}
	w.queue(func() { w.rename(name) })
}

// Alert requests the bell unless somebody is looking at the window.
func (w *Window) Alert() {
	w.queue(func() {
		if run("display-message", "-p", "-t", w.pane, "#{window_active_clients}") == "0" {
			w.request(RingBell)
		}
	})
}

// Copy puts text in tmux's buffer, and reports whether that worked. tmux offers
// it to the terminal's clipboard too. Copy waits for tmux, on any goroutine.
func (w *Window) Copy(text string) bool {
	if !w.inside() {
		return false
	}
	_, err := runWith(text, "load-buffer", "-w", "-")
	return err == nil
}

func (w *Window) queue(job func()) {
	select {
	case w.jobs <- job:
	default:
	}
}

func (w *Window) request(r Request) {
	select {
	case w.requests <- r:
	default:
	}
}

func (w *Window) serve() {
	defer rescue.Terminal()
	defer close(w.done)
	enableExtendedKeys()
	w.request(AskForKeys)

	name := run("display-message", "-p", "-t", w.pane, "#{window_name}")
	automatic := run("show-options", "-wv", "-t", w.pane, "automatic-rename")
	w.rename("mugen")
	for job := range w.jobs {
		job()
	}
	w.rename(name) // any renaming turns automatic-rename off
	if automatic == "" {
		run("set-option", "-wu", "-t", w.pane, "automatic-rename")
	} else {
		run("set-option", "-w", "-t", w.pane, "automatic-rename", automatic)
	}
}

// rename keeps tmux from reading the name as a format, or its end as a command's.
func (w *Window) rename(name string) {
	run("rename-window", "-t", w.pane, "--", strings.ReplaceAll(name, "#", "##")+"#{l:}")
}

// run returns what a tmux command prints; nothing if it fails.
func run(args ...string) string {
	out, _ := runWith("", args...)
	return out
}

func runWith(input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u"}, args...)...)
	cmd.Env = secret.Environ()
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = patience
	out, err := cmd.Output()
	return strings.TrimSuffix(string(out), "\n"), err
}
