// Package testkit finds the programs that tests run, and sets them up to reach
// nothing but a fake API. Nothing under it is part of mugen itself.
package testkit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"mugen/internal/testkit/fakeapi"
)

// Wires lists the backends, as MUGEN_WIRE spells them.
var Wires = []string{"api", "claude"}

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// FindClaude returns the real Claude Code that make installs.
func FindClaude() (string, error) {
	found, _ := filepath.Glob(filepath.Join(Root(), ".tools/claude/node_modules/@anthropic-ai/claude-code-*/claude"))
	if len(found) == 0 {
		return "", errors.New("there is no Claude Code in .tools: run make test")
	}
	return found[0], nil
}

// Build returns mugen, built as for a release. Test processes share the one file.
var Build = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(Root(), ".tools", "mugen")
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/mugen")
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building mugen: %w\n%s", err, out)
	}
	return binary, errors.Join(watch("cmd"), watch("internal"))
})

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

// Claude is FindClaude for a test.
func Claude(tb testing.TB) string { return must(tb, FindClaude) }

// Binary is Build for a test, unless MUGEN_TEST_BINARY names another mugen to try.
func Binary(tb testing.TB) string {
	if other := os.Getenv("MUGEN_TEST_BINARY"); other != "" {
		return other
	}
	return must(tb, Build)
}

func must(tb testing.TB, find func() (string, error)) string {
	tb.Helper()
	path, err := find()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// Environ returns a whole environment in which mugen, on a wire, talks to fake
// with dummy credentials.
func Environ(home, claude string, fake *fakeapi.Server, wire string) []string {
	credential := "CLAUDE_CODE_OAUTH_TOKEN=" + fakeapi.PlanToken
	if wire == "api" {
		credential = "ANTHROPIC_API_KEY=" + fakeapi.Key
	}
	return []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TZ=UTC", "SHELL=/bin/sh",
		"MUGEN_WIRE=" + wire, "MUGEN_CLAUDE=" + claude, "ANTHROPIC_BASE_URL=" + fake.URL, credential,
	}
}

// Env is Environ for a test, with a new and empty HOME, which comes first.
func Env(tb testing.TB, fake *fakeapi.Server, wire string) []string {
	return Environ(tb.TempDir(), Claude(tb), fake, wire)
}

// Long reports whether the long runs are wanted.
func Long() bool { return os.Getenv("MUGEN_LONG") != "" }
