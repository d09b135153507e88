package scenario_test

import (
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

func TestAGoalGoesOnUntilItIsMet(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Say("Fixed one."), fakeapi.Say("Fixed the other."))
		u.api.Script(fakeapi.GoalCheck, fakeapi.Say("no: TestB still fails"), fakeapi.Say("yes"))
		u.run("/goal make the tests pass\n")
		u.wantLog("user: /goal make the tests pass", "unii: Fixed one.", "note: Goal not met yet: TestB still fails.",
			"unii: Fixed the other.", "note: Goal met.")
		nudged := u.lastRequest(fakeapi.Turn)
		u.wantIn(nudged.LastText(), "not the user's words", "TestB still fails")
		u.wantNotIn(nudged.Opening(), "the user's new message")
		u.wantIn(u.lastRequest(fakeapi.GoalCheck).Opening(), "Fixed the other.", "make the tests pass")
	})
}

func TestAGoalWaitsForTheUserAcrossARestart(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Say("Which port?"))
		u.api.Script(fakeapi.GoalCheck, fakeapi.Say("wait: it asked for the port"))
		u.run("/goal deploy it\n")
		u.wantIn(u.run("/goal\n8080\n"), "Goal: deploy it (paused")
		u.wantLog("user: /goal deploy it", "unii: Which port?", "note: The goal waits for the user: it asked for the port.",
			"user: 8080", "unii: Done.", "note: Goal met.")
	})
}

func TestAGoalPausesWithoutProgress(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_JOBS=1")
		u.api.Always(fakeapi.GoalCheck, fakeapi.Say("no: not yet"))
		u.wantIn(u.run("/goal square the circle\n"), "note: Goal paused after 4 turns without progress")
		u.wantIn(u.run("/halt\n/goal\n"), "note: Goal halted by the user.", "There is no goal.")
		if turns := len(u.logged(chat.Reply)); turns != 4 {
			u.Errorf("it took %d turns, want 4", turns)
		}
	})
}
