package faultfs

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A Crash says what becomes of the changes that were not synced.
type Crash string

// The kinds of crash. All but the first are power cuts.
const (
	Killed  Crash = "killed"  // they are all kept
	Dropped Crash = "dropped" // they are all lost, new names too
	Torn    Crash = "torn"    // each file keeps the first half of them
	Zeroed  Crash = "zeroed"  // each file has its new size, and zeros for the new bytes
)

// Crashes lists every Crash.
var Crashes = []Crash{Killed, Dropped, Torn, Zeroed}

// Wreck writes into the empty directory dir what a crash would leave at this moment.
func (f *FS) Wreck(dir string, crash Crash) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	names := f.names
	if crash == Dropped {
		names = f.durable
	}
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if path == f.root || names[filepath.Dir(path)] == nil {
			continue
		}
		var err error
		if node, to := names[path], dir+path[len(f.root):]; node.dir {
			err = os.Mkdir(to, 0o700)
		} else {
			err = os.WriteFile(to, node.after(crash), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *inode) after(crash Crash) []byte {
	switch crash {
	case Killed:
		return n.data
	case Dropped:
		return n.synced
	case Zeroed:
		return resized(n.synced, max(len(n.data), len(n.synced)))
	}
	same := 0
	for same < min(len(n.data), len(n.synced)) && n.data[same] == n.synced[same] {
		same++
	}
	tear := (same + len(n.data)) / 2
	return slices.Concat(n.data[:tear], n.synced[min(tear, len(n.synced)):])
}
