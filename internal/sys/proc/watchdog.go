package proc

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

//go:embed watchdog.sh
var watchdogScript string

// A watchdog is a shell that ends the groups if mugen dies without doing so.
// It runs only while there are groups. The zero value is one that is not running.
type watchdog struct {
	input io.WriteCloser
}

// start does nothing if the watchdog is running.
func (w *watchdog) start() error {
	if w.input != nil {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", `eval "$SCRIPT"`, "mugen-watchdog")
	cmd.Env = []string{"SCRIPT=" + watchdogScript, "PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of what kills mugen's group
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // only reaps it
	w.input = input
	return nil
}

// guard replaces the list of groups. With none, the watchdog exits.
func (w *watchdog) guard(entries []entry) {
	line := watchdogLine(entries)
	if len(entries) == 0 {
		w.send(line)
		w.dismiss()
	} else if !w.send(line) { // someone has killed it
		w.dismiss()
		if w.start() == nil {
			w.send(line)
		}
	}
}

// watchdogLine lists the groups as the script reads them. It takes one lock,
// whose path must fit on the line.
func watchdogLine(entries []entry) []byte {
	var atOnce, afterLock []string
	var lock Lock
	for _, e := range entries {
		id := strconv.Itoa(e.id)
		if e.reaped {
			id += "-"
		}
		if e.lock == "" || strings.Contains(string(e.lock), "\n") {
			atOnce = append(atOnce, id)
			continue
		}
		afterLock = append(afterLock, id)
		lock = e.lock
	}
	return fmt.Appendf(nil, "%s|%s|%s\n", strings.Join(atOnce, " "), strings.Join(afterLock, " "), lock)
}

func (w *watchdog) send(line []byte) bool {
	if w.input == nil {
		return false
	}
	_, err := w.input.Write(line)
	return err == nil
}

func (w *watchdog) dismiss() {
	if w.input != nil {
		w.input.Close()
		w.input = nil
	}
}
