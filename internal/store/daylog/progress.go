package daylog

import (
	"os"
	"path/filepath"

	"github.com/segmentio/encoding/json"

	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

const (
	progressVersion = 1
	// checkpointBytes bounds what a start has to scan after a crash, or beside a writer.
	checkpointBytes = 512 << 10
)

// progress is how far the index reaches.
type progress[C Catalog] struct {
	Version     int     `json:"v"`
	Files       Listing `json:"files"`
	Done        int64   `json:"done"` // where, in the newest file, the next line to index starts
	Fingerprint uint32  `json:"seal"` // of the bytes before Done
	Catalog     C       `json:"catalog"`
}

// indexFiles returns the paths that hold or describe an index of the log in
// dir, other programs' too, in an order that is safe to remove them in.
func indexFiles(dir string) []string {
	return []string{progressPath(dir), filepath.Join(filepath.Dir(dir), layout.PeerCursor), indexPath(dir)}
}

func progressPath(dir string) string { return dir + layout.ProgressSuffix }
func indexPath(dir string) string    { return dir + layout.IndexSuffix }

// load starts from the last checkpoint, or from nothing if that is unusable.
func (l *Log[C]) load() {
	l.reset()
	file, err := os.Open(indexPath(l.dir))
	if err != nil {
		return
	}
	l.index.file = file
	data, _ := os.ReadFile(progressPath(l.dir)) // if missing, it does not parse
	l.state.Version = 0
	err = json.Unmarshal(data, &l.state)
	var none C
	if err != nil || record.Verify(data) == record.Changed || l.state.Version != progressVersion || Catalog(l.state.Catalog) == Catalog(none) || !l.indexIsWhole() {
		l.reset()
	}
}

func (l *Log[C]) indexIsWhole() bool {
	info, err := l.index.file.Stat()
	slots := int64(l.state.Catalog.Slots())
	return err == nil && slots >= 0 && slots <= info.Size()/slotBytes && l.index.isAt(indexPath(l.dir)) &&
		l.state.Done >= 0 && l.state.Done <= l.state.Files.newest().Size
}

// reset forgets all that was indexed.
func (l *Log[C]) reset() {
	l.index.close()
	l.closeFiles()
	l.state, l.unsaved = progress[C]{Version: progressVersion, Catalog: l.newCatalog()}, 0
	l.seen, l.fingerprintDue = sighting{}, false
}

// Checkpoint saves the index, so that the next start need not scan.
func (l *Log[C]) Checkpoint() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.checkpoint()
}

// checkpoint may fail without harm: the slots stay in memory, and the next
// start scans more.
func (l *Log[C]) checkpoint() {
	if l.unsaved == 0 || l.fingerprintDue || !l.disk.Writable() {
		return
	}
	if l.disk.Sync(l.path(l.state.Files.newest().Day)) != nil || l.writeIndex(l.state.Catalog.Slots()) != nil {
		return
	}
	if data, err := json.Marshal(l.state); err == nil && l.disk.WriteFile(progressPath(l.dir), record.AddChecksum(data)) == nil {
		l.unsaved = 0
	}
}

func (l *Log[C]) writeIndex(slots int) error {
	switch {
	case l.index.file == nil:
		// A new file, so that readers keep the one they know.
		if err := l.disk.Remove(indexFiles(l.dir)...); err != nil {
			return err
		}
	case !l.index.isAt(indexPath(l.dir)):
		return os.ErrNotExist // it was deleted under us: the next start rebuilds it
	}
	return l.index.write(l.disk, indexPath(l.dir), slots)
}
