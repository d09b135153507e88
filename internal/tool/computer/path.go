package computer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"mugen/internal/sys/home"
	"mugen/internal/tool"
)

const (
	maxPathBytes = 4096
	maxSiblings  = 10_000 // that a missing file's name is compared with
)

// A location is a file that a call names.
type location struct {
	path string // absolute. It is not cleaned: after a symbolic link, ".." is for the system to resolve
	name string // for results: absolute or from the work dir, and with a link's target
}

// locate finds a path as a shell would, with "~" or "$HOME" at its start.
func (c *Computer) locate(call tool.Call, given string) (location, error) {
	switch {
	case given == "":
		return location{}, errors.New("path is missing")
	case len(given) > maxPathBytes:
		return location{}, syscall.ENAMETOOLONG
	}
	if first, _, _ := strings.Cut(given, "/"); first == "$HOME" || first == "${HOME}" {
		given = "~" + given[len(first):]
	}
	name, err := home.Expand(given)
	if err != nil {
		return location{}, err
	}
	path := name
	if !filepath.IsAbs(name) {
		dir, err := c.workDir(call)
		if err != nil {
			return location{}, err
		}
		path = dir + "/" + name
	}
	if _, rest := existingPart(path); unexpanded().MatchString(rest) || rest == name && leadingVariable().MatchString(rest) {
		return location{}, fmt.Errorf("only ~ and $HOME are expanded, and %q does not exist as written%s; "+
			"give the path itself or, if that is really its name, make it with the shell", path, nearestName(path))
	}
	if target, err := os.Readlink(path); err == nil {
		name += " -> " + target
	}
	return location{path, name}, nil
}

// unexpanded matches what was most likely meant for a shell, Windows or a browser.
// Names such as $id.tsx and Outer$Inner.class are left alone.
var unexpanded = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\$[A-Z][A-Z0-9_]+"?([-./]|$)`, // $DIR
		`\$[{(]`,                       // ${dir}, $(pwd)
		"^`",                           // `pwd`
		`^\s*~[^/]*/`,                  // ~nobody/
		`^".*"$|^'.*'$`,                // in quotes
		`\\ `,                          // my\ file
		`\n$`,                          // a command's output, with its line end
		`^%[A-Z_]+%`,                   // %DIR%
		`^([A-Za-z]:|~|\.+)\\`,         // C:\dir
		`^[a-z]+://`,                   // file://
	}, "|"))
})

// leadingVariable matches $dir/ at the start of a path. Further in, it may be a web route.
var leadingVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\w+/`) })

// existingPart splits an absolute path after the last name in it that exists.
func existingPart(path string) (existing, rest string) {
	for existing = path; existing != ""; existing = existing[:strings.LastIndexByte(existing, '/')] {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return existing, strings.TrimLeft(path[len(existing):], "/")
}

// A missingFile is fs.ErrNotExist, in words that name what is there instead.
type missingFile struct{ path string }

func (m missingFile) Unwrap() error { return fs.ErrNotExist }

func (m missingFile) Error() string { return syscall.ENOENT.Error() + nearestName(m.path) }

// nearestName returns a clause that names what is there in place of the first
// name that a path lacks, or "" if nothing comes near.
func nearestName(path string) string {
	dir, rest := existingPart(path)
	name, _, _ := strings.Cut(rest, "/")
	listing, err := os.Open(dir + "/")
	if err != nil {
		return ""
	}
	defer listing.Close()
	siblings, _ := listing.Readdirnames(maxSiblings)
	if near, ok := tool.Nearest(name, siblings); ok {
		return fmt.Sprintf("; %s/ has no %q, but has %q", dir, name, near)
	}
	return ""
}
