package computer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	savedBytes  = 32 << 20 // of one command's output
	folderBytes = 256 << 20
	folderFiles = 200
	savedPrefix = "shell-"
)

// A savedOutput is the file that keeps a clipped command's output whole.
type savedOutput struct {
	config  Config
	file    *os.File
	offered int // bytes, of which only the first savedBytes are written
	err     error
}

// begin creates the file with its first bytes. Later calls do nothing.
func (s *savedOutput) begin(first []byte) {
	if s.file != nil || s.err != nil {
		return
	}
	dir := s.config.OutputDir
	s.err = s.config.makeDir(dir)
	if s.err != nil {
		return
	}
	prune(dir)
	s.file, s.err = os.CreateTemp(dir, savedPrefix+time.Now().UTC().Format("20060102-150405.000")+"-*.txt")
	s.add(first)
}

func (s *savedOutput) add(p []byte) {
	if room := savedBytes - s.offered; room > 0 && s.err == nil {
		_, s.err = s.file.Write(p[:min(len(p), room)])
	}
	s.offered += len(p)
}

// close returns the line that tells the model where the output is.
func (s *savedOutput) close() string {
	if s.file != nil {
		s.err = cmp.Or(s.err, s.file.Close())
		if s.err != nil {
			os.Remove(s.file.Name())
		}
	}
	switch {
	case s.err != nil:
		return fmt.Sprintf("[the whole output could not be saved: %s]", reason(s.err))
	case s.offered > savedBytes:
		return fmt.Sprintf("[the first %d MB of the output are in %s]", savedBytes>>20, s.file.Name())
	}
	return fmt.Sprintf("[the whole output is in %s]", s.file.Name())
}

// prune removes the oldest saved outputs, to make room for one more.
func prune(dir string) {
	entries, _ := os.ReadDir(dir) // by name, and so by age
	files, size := 1, int64(savedBytes)
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), savedPrefix) {
			continue
		}
		files++
		size += info.Size()
		if files > folderFiles || size > folderBytes {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
