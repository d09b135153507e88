package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mugen/internal/sys/wholefile"
)

// An entry is what the watchdog and the record are told of a group.
type entry struct {
	id      int
	witness member // the leader, or once that has exited a survivor
	reaped  bool   // no process of ours has the id as its pid any more
}

// A record is the path of the file that lists the groups, or "" for none. Each
// line has a pid, its start time and its group.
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
func (r record) save(entries []entry) {
	if r == "" {
		return
	}
	var list []byte
	for _, e := range entries {
		list = fmt.Appendln(list, e.witness.pid, e.witness.started, e.id)
	}
	path := string(r)
	if len(list) == 0 {
		_ = os.Remove(path)
	} else if os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = wholefile.WriteScratch(path, list)
	}
}

// leftovers returns the listed groups whose witness is still in them, which
// proves that the id has not been reused.
func (r record) leftovers() []session {
	list, _ := os.ReadFile(string(r))
	var found []session
	for line := range strings.Lines(string(list)) {
		var witness member
		var s session
		if _, err := fmt.Sscan(line, &witness.pid, &witness.started, &s.id); err != nil {
			continue
		}
		// A mugen that was started by one of those commands must not end itself.
		if now, _ := inspect(witness.pid); now != witness || !s.holds(witness.pid) || s.holds(os.Getpid()) {
			continue
		}
		leader, _ := inspect(s.id)
		found = append(found, session{s.id, leader.started})
	}
	return found
}
