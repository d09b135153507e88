package computer

import (
	"cmp"
	"hash/maphash"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"mugen/internal/tool"
)

// maxSeenFiles bounds seenFiles. To forget a file costs one refused write.
const maxSeenFiles = 4096

// seenFiles records how much of which files each conversation has been shown, so
// that write replaces no text that the model does not know. Files are compared by
// content, not by time. It is safe for concurrent use.
type seenFiles struct {
	mu      sync.Mutex
	files   map[seenKey]seenFile
	updates int
}

type seenKey struct{ workspace, realPath string }

type seenFile struct {
	sum    uint64 // of the bytes that the file had
	unseen []span // of its text
	step   string // in whose results the last of it was shown
	update int    // higher is newer
}

// A span is the bytes [from, to) of a text.
type span struct{ from, to int }

var checksumSeed = maphash.MakeSeed()

func checksum(content string) uint64 { return maphash.String(checksumSeed, content) }

// newChecksum is checksum for content that comes in pieces.
func newChecksum() *maphash.Hash {
	sum := new(maphash.Hash)
	sum.SetSeed(checksumSeed)
	return sum
}

func keyOf(call tool.Call, path string) seenKey {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return seenKey{cmp.Or(call.Workspace, tool.MainWorkspace), path}
}

// whyUnknown says why the model that made call does not know a file's content,
// or returns "" if it does.
func (s *seenFiles) whyUnknown(call tool.Call, path string, sum uint64) string {
	key := keyOf(call, path)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch file, ok := s.files[key]; {
	case !ok:
		return "it has text that you have not read"
	case file.sum != sum:
		return "it has changed since you read it"
	case len(file.unseen) > 0:
		return "you have read only a part of it"
	case file.step != "" && file.step == call.Step:
		return "you made this call before you saw its text"
	}
	return ""
}

// showPart records that call's result has a part of a text of that size.
func (s *seenFiles) showPart(call tool.Call, path string, sum uint64, size int, part span) {
	s.change(keyOf(call, path), func(file *seenFile) {
		if file.sum != sum {
			*file = seenFile{sum: sum, unseen: []span{{0, size}}}
		}
		if len(file.unseen) > 0 {
			file.unseen, file.step = without(file.unseen, part), call.Step
		}
	})
}

// showWhole records that call's result has all of a file's text.
func (s *seenFiles) showWhole(call tool.Call, path string, sum uint64) {
	s.change(keyOf(call, path), func(file *seenFile) { *file = seenFile{sum: sum, step: call.Step} })
}

// wrote records that call gave a file all of its text.
func (s *seenFiles) wrote(call tool.Call, path string, sum uint64) {
	s.change(keyOf(call, path), func(file *seenFile) { *file = seenFile{sum: sum} })
}

// edited records that call changed a file. If the model knew all of it, it still does.
func (s *seenFiles) edited(call tool.Call, path string, before, after uint64) {
	s.change(keyOf(call, path), func(file *seenFile) {
		if file.sum == before && len(file.unseen) == 0 {
			file.sum = after
		}
	})
}

func (s *seenFiles) change(key seenKey, change func(*seenFile)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.files[key]
	change(&file)
	if file.sum == 0 { // it was not known before, and is not now
		return
	}
	if s.files == nil {
		s.files = map[seenKey]seenFile{}
	}
	s.updates++
	file.update = s.updates
	s.files[key] = file
	if len(s.files) > maxSeenFiles {
		maps.DeleteFunc(s.files, func(_ seenKey, file seenFile) bool { return file.update <= s.updates-maxSeenFiles/2 })
	}
}

// without returns what is left of spans once part is taken out.
func without(spans []span, part span) (left []span) {
	for _, s := range spans {
		left = append(left, span{s.from, min(s.to, part.from)}, span{max(s.from, part.to), s.to})
	}
	return slices.DeleteFunc(left, func(s span) bool { return s.from >= s.to })
}
