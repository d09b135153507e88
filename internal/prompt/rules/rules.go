// Package rules reads and adds to the user's standing instructions, and finds
// those of the project that mugen was started in.
package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/chat"
	"mugen/internal/sys/wholefile"
)

// maxBytes bounds the rules, which are part of every request.
const maxBytes = 256 << 10

// Read returns the rules at path, which need not exist.
func Read(path string) (string, error) {
	text, err := read(path)
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), err
}

func read(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("cannot read the rules: %w", err)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file: move it away, or set MUGEN_RULES", path)
	case info.Size() > maxBytes:
		return "", fmt.Errorf("%s is over %d KB: shorten it", path, maxBytes>>10)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the rules: %w", err)
	}
	text, _, err := transform.String(unicode.BOMOverride(encoding.UTF8Validator), string(raw))
	if err != nil || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", path)
	}
	return text, nil
}

// Add puts a rule on a line of its own at the end of the rules.
func Add(path, rule string) error {
	text, err := read(path)
	if err != nil {
		return err
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	text += "- " + chat.Flatten(rule) + newline
	if len(text) > maxBytes {
		return fmt.Errorf("%s would be over %d KB: shorten the rule or the file", path, maxBytes>>10)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return wholefile.Write(path, []byte(text))
}

// OfProject returns the instruction files that apply in dir: those in it and,
// within a repository, in each directory up to the root. Outermost come first.
func OfProject(dir string) []string {
	var found []string
	for at := dir; ; at = filepath.Dir(at) {
		found = append(instructionsIn(at), found...)
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return found
		}
		if at == filepath.Dir(at) {
			return instructionsIn(dir)
		}
	}
}

func instructionsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed has none to offer
	for _, e := range entries {
		if !e.IsDir() && (strings.EqualFold(e.Name(), "AGENTS.md") || strings.EqualFold(e.Name(), "CLAUDE.md")) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}
