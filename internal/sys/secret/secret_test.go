package secret

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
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

const key, token = "dummy-key-for-tests", "dummy-token-for-tests"

func TestACredentialThatIsSplitIsRedacted(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", key)
	got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader("dummy-" + key + key + " dummy-key"))))
	if string(got) != "dummy-[redacted][redacted] dummy-key" || err != nil {
		t.Errorf("read %q, error %v", got, err)
	}
}

func TestRestore(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", key)
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", token)
	const refused = "refused"
	spell := strings.NewReplacer("<k>", key, "<t>", token, "<>", Marker).Replace
	for name, c := range map[string]struct{ before, after, want string }{
		"kept":             {"A=<k>\n", "A=<>\nB=1\n", "A=<k>\nB=1\n"},
		"alone":            {"<k>", "<>\n", "<k>\n"},
		"reordered":        {`{"a":"<k>","b":"<t>"}`, `{"b": "<>", "a": "<>"}`, `{"b": "<t>", "a": "<k>"}`},
		"renamed":          {"A=<k>\nB=<t>\n", "C=<>\nB=<>\n", "C=<k>\nB=<t>\n"},
		"commented out":    {"A=<k>\n", "# A=<>\nA=new\n", "# A=<k>\nA=new\n"},
		"one name, twice":  {"key=<k>\nkey=<t>\n", "key=<>\n\nkey=<>\n", "key=<k>\n\nkey=<t>\n"},
		"which of two?":    {"key=<k>\nkey=<t>\n", "key=<>\n", refused},
		"beside the word":  {"# logs say <>\nA=<k>\n", "A=<>\n# logs say <>\n", "A=<k>\n# logs say <>\n"},
		"the word is new":  {"A=<k>\n", "A=<>\n# logs say <>\n", "A=<k>\n# logs say <>\n"},
		"moved into prose": {"A=<k>\n", "it was <>\n", refused},
		"prose":            {"Ana met Bo.\n", "<> met Bo.\nName: <>\n", "<> met Bo.\nName: <>\n"},
		"it was there":     {"KEY=<>\n", "KEY=<>\nB=1\n", "KEY=<>\nB=1\n"},
		"another file":     {"", "A=<>\n", refused},
		"a header":         {"", "Authorization: Bearer <>\n", refused},
		"a key file":       {"", "<>\n", refused},
		"an unknown value": {"login: some-other-value-1\n", "login: <>\n", refused},
	} {
		got, err := Restore(spell(c.before), spell(c.after))
		if errors.Is(err, ErrPlaceholder) {
			got = refused
		}
		if got != spell(c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARespeltPlaceholderDoesNotReplaceACredential(t *testing.T) {
	const key = "dummy-key-for-tests"
	t.Setenv("ANTHROPIC_API_KEY", key)
	for after, refused := range map[string]bool{
		"K=[REDACTED]\n": true, `K=\[redacted\]`: true, "K=<redacted>\n": false, "K=[redacted]\n# logs say [REDACTED]\n": false,
	} {
		if _, err := Restore("K="+key+"\n", after); (err != nil) != refused {
			t.Errorf("%q gave the error %v", after, err)
		}
	}
}
