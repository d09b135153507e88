package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEveryWithheldCredentialKeepsThePlansTokenFromItsAddress(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ variable, settings string }{
		"a token that reads as off":    {"ANTHROPIC_AUTH_TOKEN=no", `{}`},
		"a key that reads as off":      {"ANTHROPIC_API_KEY=0", `{}`},
		"a key on a descriptor":        {"CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR=0", `{}`},
		"a token that settings blanks": {"ANTHROPIC_AUTH_TOKEN=dummy-gateway-token", `{"env":{"ANTHROPIC_AUTH_TOKEN":""},"permissions":3}`},
	} {
		t.Run(name, func(t *testing.T) {
			onOne(t, "claude", func(u *user) {
				u.signInService()
				u.saveSignIn(time.Now().Add(time.Hour))
				u.export("ANTHROPIC_BASE_URL="+u.stranger(), c.variable)
				u.claudeSettings("%s", c.settings)
				u.wantIn(u.fail("", "-p", "hello"), "your Claude sign-in would be sent to", "(in your shell)")
			})
		})
	}
}

func TestLongOutputDoesNotMakeAMovedDataDirAgain(t *testing.T) {
	onOne(t, "api", func(u *user) {
		dir, away := u.path(""), filepath.Join(u.home, "away")
		u.run("first\n")
		u.try(fmt.Sprintf("!mv %q %q; seq 100000\n", dir, away))
		if _, err := os.Stat(dir); err == nil {
			u.Fatal("the data dir was made again, so mv would put the chat back inside it")
		}
		u.must(os.Rename(away, dir))
	})
}

func TestATreeThatWentWhileClosedIsMentioned(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.run("first\n")
		u.must(os.RemoveAll(u.path("tree")))
		u.wantIn(u.try("second\n").stderr, "The tree is missing")
		u.wantNotIn(u.try("third\n").stderr, "missing")
	})
}
