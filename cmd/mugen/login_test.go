package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The real sign-in needs a browser and an account, so a script stands in for it.
const signInScript = `#!/bin/sh
case "$*" in
"auth login") read -r email && echo "$email" >"$0.email" ;;
"auth logout") rm "$0.email" ;;
*)
	email=$(cat "$0.email") || { echo '{"loggedIn":false}'; exit 1; }
	echo '{"loggedIn":true,"authMethod":"claude.ai","subscriptionType":"pro","email":"'"$email"'"}' ;;
esac
`

func TestLoginAndLogoutSayWhoIsSignedIn(t *testing.T) {
	claude := filepath.Join(t.TempDir(), "claude")
	if err := os.WriteFile(claude, []byte(signInScript), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("MUGEN_CLAUDE", claude)
	t.Setenv("MUGEN_DIR", t.TempDir())
	for _, step := range []struct{ command, typed, want string }{
		{"login", "", "claude auth login failed"},
		{"login", "me@example.com\n", "Claude Code is signed in: me@example.com · Pro plan\n"},
		{"logout", "", "Claude Code is not signed in.\n"},
	} {
		var out strings.Builder
		root := rootCommand()
		root.SetArgs([]string{step.command})
		root.SetIn(strings.NewReader(step.typed))
		root.SetOut(&out)
		if err := root.ExecuteContext(t.Context()); err != nil {
			out.WriteString(err.Error())
		}
		if !strings.HasPrefix(out.String(), step.want) {
			t.Errorf("%s: %q, want %q", step.command, out.String(), step.want)
		}
	}
}
