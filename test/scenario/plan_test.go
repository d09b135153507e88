package scenario_test

import (
	"os"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

func TestPlanModeRefusesChangesKeepsTheCacheAndSurvivesARestart(t *testing.T) {
	onBoth(t, func(u *user) {
		notes := u.path("work/main/notes.txt")
		u.write(notes, "untouched\n")
		u.run("hello\nhello again\n/plan\n")
		before := u.lastRequest(fakeapi.Turn)

		u.api.Script(fakeapi.Turn, fakeapi.Shell("rm notes.txt").
			Call("write", `{"path":"notes.txt","content":"x"}`).
			Call("edit", `{"edits":[{"path":"notes.txt","old":"un","new":""}]}`).
			Call("spawn", `{"tasks":["remove notes.txt"]}`).
			Call("read", `{"path":"notes.txt"}`))
		mugen := u.start()
		mugen.send("get rid of the notes")
		mugen.await("unii: Done.")
		echoes := u.logged(chat.Echo)
		for i, tool := range []string{"shell", "write", "edit", "spawn"} {
			u.wantIn(echoes[i], "Plan mode is on, so "+tool+" is refused")
		}
		u.wantIn(echoes[4], "untouched")
		planned := u.api.Requests(fakeapi.Turn)[2]
		u.wantCached(before, planned)
		u.wantIn(planned.Opening(), "Plan mode is on")

		u.api.Script(fakeapi.Turn, fakeapi.Shell("rm notes.txt"))
		mugen.send("/auto\ngo ahead")
		mugen.finish(0)
		u.wantCached(planned, u.api.Requests(fakeapi.Turn)[4])
		if _, err := os.Stat(notes); err == nil {
			u.Error("after /auto the command has not run")
		}
	})
}
