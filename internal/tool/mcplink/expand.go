package mcplink

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"sync"

	"mugen/internal/sys/home"
)

var (
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })
	// variable is ${VAR} or ${env:VAR}, with or without :-default.
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{(?:env:)?([A-Za-z_]\w*)(:-([^}]*))?\}$`) })
	// editorsOwn is what only an editor can fill in.
	editorsOwn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\$\{(input:|config:|command:|workspaceFolder|workspaceRoot)`)
	})
)

// An expander fills in the variables of an entry's values, and keeps its first error.
type expander struct {
	dir string // where relative paths start
	err error
}

func (x *expander) text(text string) string { return reference().ReplaceAllStringFunc(text, x.value) }

// path is text for a file or directory. The empty path stays empty.
func (x *expander) path(path string) string {
	if path == "" {
		return ""
	}
	path, err := home.Resolve(x.dir, x.text(path))
	x.fail(err)
	return path
}

func (x *expander) value(ref string) string {
	switch {
	case ref == "${userHome}":
		return x.path("~")
	case ref == "${/}", ref == "${pathSeparator}":
		return "/"
	case editorsOwn().MatchString(ref):
		x.fail(fmt.Errorf("%s is for an editor to fill in: write the value itself, or an environment variable as ${NAME}", ref))
		return ""
	}
	parts := variable().FindStringSubmatch(ref)
	if parts == nil {
		return ref // such as a shell's ${1} or ${file%.txt}
	}
	name, hasDefault, fallback := parts[1], parts[2] != "", parts[3]
	value, isSet := os.LookupEnv(name)
	if !isSet && !hasDefault {
		x.fail(fmt.Errorf("%s is not set: export it, or write ${%[1]s:-default}", name))
	}
	return cmp.Or(value, fallback)
}

func (x *expander) fail(err error) { x.err = cmp.Or(x.err, err) }
