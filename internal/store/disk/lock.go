package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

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

// A Lock is a data dir taken by this process, until it is closed or the process dies.
//
// Two things are locked. The lock file is what other programs of the format
// respect, and it names the holder. The directory itself stays locked if that
// file is deleted.
type Lock struct {
	dir string

	mu           sync.Mutex
	folder, file *flock.Flock
	locked       fs.FileInfo // of the lock file
}

// TakeLock takes a data dir. If another process has it, the error is a *LockedError.
func TakeLock(dir string) (*Lock, error) {
	l := &Lock{dir: dir}
	if err := l.take(); err != nil {
		_ = l.Close() // whatever part was taken
		return nil, err
	}
	return l, nil
}

func (l *Lock) path() string { return filepath.Join(l.dir, layout.Lock) }

// Keep makes sure that the lock still holds, and takes it anew if the lock file
// or the whole directory has been replaced.
func (l *Lock) Keep() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inPlace() {
		return nil
	}
	return l.take()
}

// InPlace reports whether the data dir still has the file that was locked.
func (l *Lock) InPlace() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inPlace()
}

func (l *Lock) inPlace() bool {
	there, err := os.Stat(l.path())
	return err == nil && os.SameFile(there, l.locked)
}

func (l *Lock) take() error {
	if err := l.lockFolder(); err != nil {
		return err
	}
	if l.file != nil {
		_ = l.file.Close() // it is no longer the file that others lock
	}
	l.file, l.locked = flock.New(l.path(), flock.SetPermissions(0o600)), nil
	if locked, err := l.file.TryLock(); err != nil {
		return explain(err)
	} else if !locked {
		return l.holder()
	}
	// On a full disk the lock holds all the same, without naming its holder.
	_ = os.WriteFile(l.path(), fmt.Appendf(nil, "pid %d\npane %s\n", os.Getpid(), os.Getenv("TMUX_PANE")), 0o600)
	info, err := l.file.Stat()
	l.locked = info
	return err
}

func (l *Lock) lockFolder() error {
	there, err := os.Stat(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Missing(l.dir)
	} else if err != nil {
		return err
	}
	if l.folder != nil {
		if mine, err := l.folder.Stat(); err == nil && l.folder.Locked() && os.SameFile(mine, there) {
			return nil
		}
		_ = l.folder.Close()
	}
	l.folder = flock.New(l.dir, flock.SetFlag(os.O_RDONLY))
	// Where a directory cannot be locked, as on NFS, the lock file has to do.
	if locked, err := l.folder.TryLock(); err == nil && !locked {
		return l.holder()
	}
	return nil
}

// Close gives the data dir up.
func (l *Lock) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, lock := range []*flock.Flock{l.file, l.folder} {
		if lock != nil {
			err = errors.Join(err, lock.Close())
		}
	}
	return err
}

func (l *Lock) holder() *LockedError {
	e := &LockedError{Dir: l.dir}
	text, _ := os.ReadFile(l.path()) // without it the holder has no name
	var pane int
	if n, _ := fmt.Sscanf(string(text), "pid %d\npane %%%d", &e.PID, &pane); n == 2 {
		e.Pane = "%" + strconv.Itoa(pane)
	}
	return e
}
