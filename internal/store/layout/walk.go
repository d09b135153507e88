package layout

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A File is something found in a data dir, with the table's entry for it.
type File struct {
	Entry
	Name string
	Size int64 // if it is editable
}

// Editable reports whether the user's text can be changed in place.
func (e Entry) Editable() bool { return e.Text == JSONLines || e.Text == PlainText }

// List returns what a data dir holds, in the table's order. It follows links, and
// looks into a directory only for editable files: any other is listed as one File.
func List(dir string) ([]File, error) {
	files, err := list(dir, ".")
	slices.SortStableFunc(files, func(a, b File) int { return slices.Index(table, a.Entry) - slices.Index(table, b.Entry) })
	return files, err
}

func list(dir, folder string) (files []File, err error) {
	children, err := os.ReadDir(filepath.Join(dir, folder))
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		name := path.Join(folder, child.Name())
		entry := entryOf(name)
		if !entry.Editable() && !holdsEntries(name) {
			files = append(files, File{Entry: entry, Name: name})
			continue
		}
		info, err := os.Stat(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist): // a link to nothing
		case err != nil:
			return nil, err
		case info.IsDir():
			inside, err := list(dir, name)
			if err != nil {
				return nil, err
			}
			files = append(files, inside...)
		case info.Mode().IsRegular():
			files = append(files, File{Entry: entry, Name: name, Size: info.Size()})
		}
	}
	return files, nil
}

// entryOf returns the entry of a name or of a directory above it, or zero.
func entryOf(name string) Entry {
	for ; name != "."; name = path.Dir(name) {
		for _, entry := range table {
			if matched, _ := path.Match(entry.Pattern, name); matched { // the patterns are well formed
				return entry
			}
		}
	}
	return Entry{}
}

func holdsEntries(folder string) bool {
	return slices.ContainsFunc(table, func(e Entry) bool { return strings.HasPrefix(e.Pattern, folder+"/") })
}
