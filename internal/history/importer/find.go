package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// OwnHistories returns the folders in which Claude Code and Codex keep this
// user's sessions, or an error that says where it looked in vain.
func OwnHistories() ([]string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, errors.New("HOME is not set: name the files or folders to import")
	}
	claude := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	codex := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	places := []string{filepath.Join(claude, "projects"), filepath.Join(codex, "sessions"), filepath.Join(codex, "archived_sessions")}
	found := slices.DeleteFunc(slices.Clone(places), func(dir string) bool {
		_, err := os.Stat(dir)
		return errors.Is(err, fs.ErrNotExist)
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("no history in %s: name the files or folders to import", strings.Join(places, ", "))
	}
	return found, nil
}

// A candidate is a file that may hold history.
type candidate struct {
	path     string
	size     int
	modified time.Time
	named    bool  // by the user, rather than found in a folder or archive
	err      error // why it cannot be read
}

// expected reports whether it is a problem if c is no history. Exports and
// session folders hold much else, which the preview only lists.
func (c candidate) expected() bool {
	name := strings.ToLower(filepath.Base(c.path))
	return c.named || strings.Contains(name, ".jsonl") || strings.HasSuffix(name, ".zip") ||
		strings.HasPrefix(name, "conversations") && strings.HasSuffix(name, ".json")
}

func findFiles(ctx context.Context, paths []string) ([]candidate, error) {
	var files []candidate
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot read %s: %w", path, cause(err))
		case info.Mode().IsRegular():
			files = append(files, candidate{path: path, size: int(info.Size()), modified: info.ModTime(), named: true})
		case info.IsDir():
			files = append(files, filesIn(ctx, path)...)
		default:
			return nil, fmt.Errorf("%s is neither a file nor a folder: save it as a file first", path)
		}
	}
	return files, ctx.Err()
}

func filesIn(ctx context.Context, dir string) (files []candidate) {
	// With the slash, the walk enters a dir that is a symbolic link.
	_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			files = append(files, candidate{path: path, err: err})
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, candidate{path: path, size: int(info.Size()), modified: info.ModTime()})
		}
		return ctx.Err()
	})
	return files
}

// cause returns err without the path that the caller names itself.
func cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}
