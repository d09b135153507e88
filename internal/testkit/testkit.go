// Package testkit finds the programs that tests run, and sets them up to reach
// nothing but a fake API. Nothing under it is part of mugen itself.
package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"mugen/internal/testkit/fakeapi"
)

// Wires lists the backends, as MUGEN_WIRE spells them.
var Wires = []string{"api", "claude"}

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Needs skips a test under -short, which needs only Go, for want of a program.
func Needs(tb testing.TB, program string) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("needs " + program)
	}
}

// Slow skips under -short a test that takes more than a few seconds.
func Slow(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("is slow")
	}
}

// Claude returns the real Claude Code that make installs.
func Claude(tb testing.TB) string {
	tb.Helper()
	Needs(tb, "Claude Code")
	found, _ := filepath.Glob(filepath.Join(Root(), ".tools/claude/node_modules/@anthropic-ai/claude-code-*/claude"))
	if len(found) == 0 {
		tb.Fatal("there is no Claude Code in .tools: run make test, or go test -short")
	}
	return found[0]
}

// raceLog starts the name of each report that the race detector leaves in a HOME.
const raceLog = ".race"

// Home returns a new and empty HOME for Environ. The test fails if a mugen that
// ran in it has found a data race, even one that was then killed.
func Home(tb testing.TB) string {
	home := tb.TempDir()
	tb.Cleanup(func() {
		reports, _ := filepath.Glob(filepath.Join(home, raceLog+".*"))
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			tb.Errorf("mugen has a data race:\n%s", report)
		}
	})
	return home
}

// Environ returns a whole environment in which mugen, on a wire, talks to fake
// with dummy credentials.
func Environ(tb testing.TB, home string, fake *fakeapi.Server, wire string) []string {
	tb.Helper()
	env := []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TZ=UTC", "SHELL=/bin/sh",
		fmt.Sprintf("GORACE=atexit_sleep_ms=0 log_path=%q", filepath.Join(home, raceLog)),
		"MUGEN_WIRE=" + wire, "ANTHROPIC_BASE_URL=" + fake.URL,
	}
	if wire == "api" {
		return append(env, "MUGEN_CLAUDE=/no/claude", "ANTHROPIC_API_KEY="+fakeapi.Key)
	}
	return append(env, "MUGEN_CLAUDE="+Claude(tb), "CLAUDE_CODE_OAUTH_TOKEN="+fakeapi.PlanToken)
}

// Long reports whether the long runs are wanted.
func Long() bool { return os.Getenv("MUGEN_LONG") != "" }
