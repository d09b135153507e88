package scenario_test

import (
	"os"
	"testing"
)

func TestTheDoctorPassesASoundSetUp(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("TERM=xterm-256color")
		u.wantIn(u.run("", "doctor"), "will be made at the first start")
		if _, err := os.Stat(u.path("")); err == nil {
			u.Error("the doctor made the data dir")
		}
		mugen := u.start()
		mugen.ask("hello")
		payer := map[string]string{"api": "API", "claude": "Claude plan"}[u.wire]
		u.wantIn(u.run("", "doctor"), "✓ account", payer, "2 messages", "✓ terminal")
	})
}

func TestTheDoctorGivesTheFixForEachFault(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("CLAUDE_CODE_OAUTH_TOKEN=", "ANTHROPIC_API_KEY=", "TERM=xterm", "LANG=C", "MUGEN_SSH="+u.path("no-ssh"))
		u.write(u.path("devices.json"), `[{"destination": "far"}]`)
		u.write(u.path("mcp.json"), u.servers("files", "${FILE_SERVER}"))
		u.must(os.Chmod(u.path(""), 0o755))
		signIn := map[string]string{"api": "ANTHROPIC_API_KEY is not set", "claude": "Run mugen login"}[u.wire]
		u.wantIn(u.fail("", "doctor"), signIn, "chmod 700", "export LANG=C.UTF-8", "MUGEN_SSH", "FILE_SERVER", "5 to fix")
	})
}
