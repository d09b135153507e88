package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"mugen/internal/sys/wholefile"
)

// An entry is what the watchdog and the record are told of a group.
type entry struct {
	id      int
	witness member // the leader, or once that has exited a survivor
	reaped  bool   // no process of ours has the id as its pid any more
	lock    Lock
}

// A record is the path of the file that lists the groups, or "" for none. Its
// first line is the directory's identity, and the pid and start time of the mugen
// that wrote it. Each other line has a pid, its start time, its group and its lock.
type record string

func recordIn(runDir string) record {
	if runDir == "" {
		return ""
	}
	return record(filepath.Join(runDir, "groups"))
}

// save replaces the list. It only backs up the watchdog, so a disk that takes
// no writes must not keep commands from running, and it needs no sync: no
// process survives a power cut.
func (r record) save(writer member, entries []entry) {
	if r == "" {
		return
	}
	path := string(r)
	if len(entries) == 0 {
		_ = os.Remove(path)
		return
	}
	_ = os.Mkdir(filepath.Dir(path), 0o700) // but not the data dir, which must stay away if it was moved
	list := fmt.Appendln(nil, r.dirIdentity(), writer.pid, writer.started)
	for _, e := range entries {
		list = fmt.Appendf(list, "%d %s %d %q\n", e.witness.pid, e.witness.started, e.id, e.lock)
	}
	_ = wholefile.WriteScratch(path, list)
}

// dirIdentity tells the record's directory from a copy of it, wherever it is moved.
func (r record) dirIdentity() string {
	var dir unix.Stat_t
	_ = unix.Stat(filepath.Dir(string(r)), &dir) // without the directory there is no list either
	return fmt.Sprintf("%d:%d", dir.Dev, dir.Ino)
}

// abandoned reports whether a list with this first line was written in this very
// directory, by a mugen that has ended. Any other list names another chat's groups.
func (r record) abandoned(header string) bool {
	var dir string
	var writer member
	if _, err := fmt.Sscan(header, &dir, &writer.pid, &writer.started); err != nil {
		return false
	}
	now, running := inspect(writer.pid)
	return dir == r.dirIdentity() && (!running || now != writer)
}

// leftovers returns the listed groups whose witness is still in them, which
// proves that the id has not been reused.
func (r record) leftovers() []session {
	data, _ := os.ReadFile(string(r))
	header, list, _ := strings.Cut(string(data), "\n")
	if !r.abandoned(header) {
		return nil
	}
	var found []session
	for line := range strings.Lines(list) {
		var witness member
		var s session
		if _, err := fmt.Sscanf(line, "%d %s %d %q", &witness.pid, &witness.started, &s.id, &s.lock); err != nil {
			continue
		}
		// A mugen that was started by one of those commands must not end itself.
		if now, _ := inspect(witness.pid); now != witness || !s.includes(witness.pid) || s.includes(os.Getpid()) {
			continue
		}
		leader, _ := inspect(s.id)
		found = append(found, session{s.id, leader.started, s.lock})
	}
	return found
}
