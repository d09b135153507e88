package testkit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Release returns mugen, built as for a release, unless MUGEN_TEST_BINARY names
// another mugen to try. It is for tests of time and memory.
func Release(tb testing.TB) string { return built(tb, release) }

// Binary is Release, but built with the race detector if the test itself is.
func Binary(tb testing.TB) string {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return built(tb, racing)
	}
	return Release(tb)
}

var (
	release = sync.OnceValues(func() (string, error) { return build("mugen", "CGO_ENABLED=0", "-ldflags=-s -w") })
	racing  = sync.OnceValues(func() (string, error) { return build("race/mugen", "CGO_ENABLED=1", "-race") })
)

func built(tb testing.TB, build func() (string, error)) string {
	tb.Helper()
	if other := os.Getenv("MUGEN_TEST_BINARY"); other != "" {
		return other
	}
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// build makes a binary under .tools. Test processes share the one file.
func build(name, variable, flag string) (string, error) {
	binary := filepath.Join(Root(), ".tools", name)
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", flag, "-o", binary, "./cmd/mugen")
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), variable)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building mugen: %w\n%s", err, out)
	}
	return binary, errors.Join(watch("cmd"), watch("internal"))
}

// watch looks at every file under dir, since go test keeps a result until a file
// that the test looked at changes.
func watch(dir string) error {
	return filepath.WalkDir(filepath.Join(Root(), dir), func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			_, err = os.Stat(path)
		}
		return err
	})
}
