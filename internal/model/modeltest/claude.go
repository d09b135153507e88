package modeltest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

// A Claude is a script that runs the real Claude Code on a fake API, with a dummy
// token and a home of its own. Unlike t.Setenv, it lets tests run side by side.
type Claude struct {
	Program, Home string

	tb  testing.TB
	url string
}

// NewClaude writes the script.
func NewClaude(tb testing.TB, fake *fakeapi.Server) *Claude {
	c := &Claude{Program: filepath.Join(tb.TempDir(), "claude"), Home: tb.TempDir(), tb: tb, url: fake.URL}
	c.Wrap("")
	return c
}

// Wrap has the script run prelude first, with the real command line in "$@".
func (c *Claude) Wrap(prelude string) {
	c.Write(c.Program, fmt.Sprintf(`#!/bin/sh
echo $$ >>"$0.pids"
export HOME=%q ANTHROPIC_BASE_URL=%q CLAUDE_CODE_OAUTH_TOKEN=%s
unset CLAUDE_CONFIG_DIR CLAUDE_SECURESTORAGE_CONFIG_DIR ANTHROPIC_CUSTOM_HEADERS
set -- %q "$@"
%s
exec "$@"
`, c.Home, c.url, fakeapi.PlanToken, testkit.Claude(c.tb), prelude))
}

// Write makes a file that may be run, and the directories above it.
func (c *Claude) Write(path, text string) {
	c.tb.Helper()
	syscall.ForkLock.RLock() // a child that inherited the open file would make it unrunnable
	defer syscall.ForkLock.RUnlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		c.tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		c.tb.Fatal(err)
	}
}

// Pids lists the processes that were started, the oldest first.
func (c *Claude) Pids() (pids []int) {
	list, _ := os.ReadFile(c.Program + ".pids") // missing until the first start
	for field := range strings.FieldsSeq(string(list)) {
		pid, _ := strconv.Atoi(field)
		pids = append(pids, pid)
	}
	return pids
}
