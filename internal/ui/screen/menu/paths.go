package menu

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mugen/internal/sys/home"
)

// mostNames bounds the reading of a huge directory.
const mostNames = 20_000

// Paths returns the menu for the path that some text ends with; nil if no file
// fits. A relative path starts in dir.
func Paths(text, dir string) *Menu {
	const spacesInAPath = 3
	start := len(text)
	for range 1 + spacesInAPath {
		i := strings.LastIndexAny(text[:start], " \t\n\"'`(=")
		if m := New(text[i+1:], files(text[i+1:], dir)); m != nil {
			return m
		}
		start = i
		if i < 0 || text[i] != ' ' {
			break
		}
	}
	return nil
}

// files lists what starts as typed does. Hidden files wait for their dot.
func files(typed, dir string) (items []Item) {
	parent, prefix := filepath.Split(typed)
	dir, err := home.Resolve(dir, parent)
	if err != nil {
		return nil
	}
	f, err := os.Open(dir + "/") // the slash refuses a named pipe, which would block
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(mostNames)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' || !utf8.ValidString(name) {
			continue
		}
		if entry.IsDir() || entry.Type() == os.ModeSymlink && isDir(filepath.Join(dir, name)) {
			name += "/"
		}
		items = append(items, Item{Text: parent + name, Label: name})
	}
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(a.Label, b.Label) })
	return items
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
