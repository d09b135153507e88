package scenario_test

import (
	"testing"

	"mugen/internal/testkit/fakeapi"
)

func TestFixingATypo(t *testing.T) {
	onBoth(t, func(u *user) {
		notes := u.path("work/main/notes.txt")
		u.write(notes, "one\ntow\nthree\n")
		u.api.Script(fakeapi.Turn,
			fakeapi.Think("I will read it first.").Call("read", `{"path":"notes.txt"}`),
			fakeapi.Think("Line 2.").Call("edit", `{"edits":[{"path":"notes.txt","old":"tow","new":"two"}]}`),
			fakeapi.Say("Fixed: tow is now two."))
		printed := u.run("fix the typo in notes.txt\n")
		u.wantLog("user: fix the typo in notes.txt", `tool: read {"path":"notes.txt"}`, "echo: one\ntow\nthree\n[lines 1-3 of 3]",
			"tool: edit", "echo: --- notes.txt", "unii: Fixed: tow is now two.")
		u.wantIn(printed, "user: fix the typo in notes.txt\ntool: read ", "-tow\n+two\n", "\nunii: Fixed: tow is now two.\n")
		if got := u.read(notes); got != "one\ntwo\nthree\n" {
			u.Errorf("the file has %q", got)
		}
	})
}
