package disk

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"mugen/internal/store/layout"
	"mugen/internal/sys/home"

	"github.com/gofrs/flock"
)

// A LockedError says that another process holds the data dir.
type LockedError struct {
	Dir  string
	PID  int    // 0 if unknown
	Pane string // its tmux pane, if any
}

func (e *LockedError) Error() string {
	dir := home.Shorten(e.Dir)
	holder, goThere := "another mugen", "Go to that one"
	if e.PID > 0 {
		holder = fmt.Sprintf("mugen %d", e.PID)
	}
	if e.Pane != "" {
		holder += " in tmux pane " + e.Pane
		goThere += " (tmux switch-client -t " + e.Pane + ")"
	}
	return fmt.Sprintf("%s is open already, by %s\n%s, quit it, or start a separate chat with MUGEN_DIR=~/.mugen-2 mugen",
		dir, holder, goThere)
}

// Lock takes a data dir for this process until it closes the result or dies.
func Lock(dir string) (io.Closer, error) {
	path := filepath.Join(dir, layout.Lock)
	lock := flock.New(path, flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return nil, explain(err)
	} else if !locked {
		return nil, holderOf(dir, path)
	}
	// On a full disk the lock holds all the same, without naming its holder.
	_ = os.WriteFile(path, fmt.Appendf(nil, "pid %d\npane %s\n", os.Getpid(), os.Getenv("TMUX_PANE")), 0o600)
	return lock, nil
}

func holderOf(dir, path string) *LockedError {
	e := &LockedError{Dir: dir}
	text, _ := os.ReadFile(path) // without it the holder has no name
	var pane int
	if n, _ := fmt.Sscanf(string(text), "pid %d\npane %%%d", &e.PID, &pane); n == 2 {
		e.Pane = "%" + strconv.Itoa(pane)
	}
	return e
}
