package computer

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// save writes all of the changed documents or none. Every one has its room on
// the disk before the first is committed.
func save(ds []*document) error {
	ds = slices.DeleteFunc(slices.Clone(ds), func(d *document) bool { return !d.changed() })
	var drafts []draft
	fail := func(d *document, err error, committed int) error {
		for _, unused := range drafts[committed:] {
			unused.discard()
		}
		return fmt.Errorf("%s: %s. %s", d.name, reason(err), restore(ds[:committed]))
	}
	for _, d := range ds {
		next, err := prepare(d.path, d.raw, d.encoded())
		if err != nil {
			return fail(d, err, 0)
		}
		drafts = append(drafts, next)
	}
	for i, d := range ds {
		if err := drafts[i].commit(); err != nil {
			return fail(d, err, i)
		}
	}
	return nil
}

// restore undoes committed documents, and says how that went.
func restore(ds []*document) string {
	var stuck []string
	for _, d := range ds {
		if back, err := prepare(d.path, d.encoded(), d.raw); err != nil || back.commit() != nil {
			stuck = append(stuck, d.name)
		}
	}
	if len(stuck) > 0 {
		return "These were changed and could not be put back: " + strings.Join(stuck, ", ")
	}
	return "No file was changed"
}

// A draft is a file's next content, with room for it claimed.
type draft interface {
	commit() error
	discard() // in place of commit, or after one that failed
}

// prepare drafts a successor to the file, which takes its place atomically. If
// none could be the same in all but content, the file is written over instead.
func prepare(path, old, content string) (draft, error) {
	path, err := realPath(path)
	if err != nil {
		return nil, err
	}
	original, err := os.OpenFile(path, os.O_RDWR, 0) // a rename would not heed a read-only file
	if errors.Is(err, fs.ErrNotExist) {
		return newSuccessor(path, nil, content)
	} else if err != nil {
		return nil, err
	}
	defer original.Close()
	s, err := newSuccessor(path, original, content)
	if errors.Is(err, errNoSuccessor) {
		return newOverwrite(path, old, content)
	}
	s.old = old
	return s, err
}

// realPath follows symbolic links, even to a file that is not there yet, and
// makes the directories on the way.
func realPath(path string) (string, error) {
	for range 40 {
		dir, name := filepath.Split(path)
		if name == "" {
			return "", syscall.EISDIR
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return "", err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + target
		}
	}
	return "", syscall.ELOOP
}

var errNoSuccessor = errors.New("the file cannot be replaced")

// A successor is a finished file beside the one that it is to replace.
type successor struct{ path, temp, old, content string }

func newSuccessor(path string, original *os.File, content string) (successor, error) {
	dir, _ := filepath.Split(path)
	s := successor{path: path, temp: dir + ".mugen-" + rand.Text(), content: content}
	mode := fs.FileMode(0o666) // a new file is the user's, and follows their umask
	if original != nil {
		mode = 0o600
	}
	file, err := os.OpenFile(s.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		if original != nil {
			err = errNoSuccessor
		}
		return s, err
	}
	_, err = file.WriteString(content)
	if err == nil && original != nil && copyIdentity(original, file) != nil {
		err = errNoSuccessor
	}
	err = cmp.Or(err, file.Sync(), file.Close())
	if err != nil {
		s.discard()
	}
	return s, err
}

// copyIdentity copies a file's owner, extended attributes and mode. It fails if
// the file has hard links, which a copy would not have.
func copyIdentity(from, to *os.File) error {
	info, err := from.Stat()
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 {
		return errNoSuccessor
	}
	return cmp.Or(to.Chown(int(stat.Uid), int(stat.Gid)), copyAttributes(int(from.Fd()), int(to.Fd())), to.Chmod(info.Mode()))
}

func copyAttributes(from, to int) error {
	buffer := make([]byte, 64<<10)
	n, err := unix.Flistxattr(from, buffer)
	if errors.Is(err, unix.ENOTSUP) {
		return nil
	} else if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:n]), func(r rune) bool { return r == 0 }) {
		n, err := unix.Fgetxattr(from, name, buffer)
		if err != nil {
			return err
		}
		if err := unix.Fsetxattr(to, name, buffer[:n], 0); err != nil {
			return err
		}
	}
	return nil
}

func (s successor) commit() error {
	if !holds(s.path, s.old) { // writing the successor to disk can take long enough for that
		return errors.New("another program changed it during this call; try again")
	}
	err := os.Rename(s.temp, s.path)
	if !errors.Is(err, syscall.EBUSY) {
		return err
	}
	s.discard() // the file is a mount point, as containers have
	o, err := newOverwrite(s.path, s.old, s.content)
	if err != nil {
		return err
	}
	err = o.commit()
	if err != nil {
		o.discard()
	}
	return err
}

// holds reports whether a file has that content. One that is missing is empty.
func holds(path, content string) bool {
	sum := newChecksum()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(sum, file) // a short read gives another sum
	}
	return sum.Sum64() == checksum(content)
}

func (s successor) discard() { os.Remove(s.temp) }

// An overwrite changes a file in place. What goes past the old end is written
// first, so a full disk is met while the old bytes are all still there.
type overwrite struct{ path, old, content string }

func newOverwrite(path, old, content string) (overwrite, error) {
	o := overwrite{path, old, content}
	if len(content) <= len(old) {
		return o, nil
	}
	err := o.put(content, len(old))
	if err != nil {
		_ = o.put(old, len(old)) // only truncates
	}
	return o, err
}

func (o overwrite) commit() error { return o.put(o.content, commonLines(o.old, o.content)) }

func (o overwrite) discard() { _ = o.put(o.old, commonLines(o.old, o.content)) }

// put makes the file hold content, of which the bytes before from are in place.
func (o overwrite) put(content string, from int) error {
	file, err := os.OpenFile(o.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		defer file.Chmod(info.Mode()) //nolint:errcheck // writing clears these, and only the owner may set them
	}
	if _, err := file.WriteAt([]byte(content[from:]), int64(from)); err != nil {
		return err
	}
	return cmp.Or(file.Truncate(int64(len(content))), file.Sync())
}
