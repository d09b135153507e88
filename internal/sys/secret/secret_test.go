package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestCredentialsAreWithheldAndRedacted(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", " dummy-key-for-tests\r\n") // as read from a file
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token-for-tests")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "none")
	t.Setenv("ANTHROPIC_API_KEY_FILE", "kept")

	env := Environ()
	if all := strings.Join(env, "\n"); strings.Contains(all, "-for-tests") || strings.Contains(all, "ANTHROPIC_AUTH_TOKEN=") {
		t.Error("a credential is left in the environment")
	}
	if !slices.Contains(env, "ANTHROPIC_API_KEY_FILE=kept") {
		t.Error("another variable was taken out")
	}
	const want = "none of [redacted], x[redacted]x, [redacted]"
	if got := Redact("none of dummy-key-for-tests, xdummy-token-for-testsx, dummy-key-for-tests"); got != want {
		t.Errorf("redacted to %q, want %q", got, want)
	}
}
