package screen_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mugen/internal/testkit/fakeapi"
)

// pipe runs mugen to its end, with no terminal and no input.
func (u *user) pipe(args ...string) string {
	cmd := exec.Command(u.binary, args...)
	cmd.Env, cmd.Dir = u.env, u.home
	out, err := cmd.CombinedOutput()
	u.check(err)
	return string(out)
}

func TestAStopIsFinalAcrossRestartsAndScripts(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Shell("sleep 600"))
	tm := u.start(80, 30)
	u.enter(tm, "/goal ship it")
	tm.Await("running…")
	u.enter(tm, "then deploy")
	tm.Send(ctrl('g'))
	tm.Await("Stopped by the user")
	u.quit(tm)

	printed := u.pipe() + u.pipe("-p", "the time?") + u.pipe()
	if printed != "Done.\n" || len(u.fake.Requests(fakeapi.GoalCheck)) > 0 || !slices.Equal(u.sent(), []string{"/goal ship it", "the time?"}) {
		t.Fatalf("%q were sent, and it printed %q", u.sent(), printed)
	}
	tm = u.start(80, 30)
	tm.Await("1 waiting: «then deploy»")
	u.enter(tm, "go on")
	tm.Await("Goal met.")
	u.awaitSent(tm, "/goal ship it", "the time?", "then deploy", "go on")
}

func TestAGoalThatIsTakenBackIsGone(t *testing.T) {
	u := newUser(t)
	u.script(fakeapi.Shell(waitForGo))
	tm := u.start(80, 30)
	u.enter(tm, "work")
	tm.Await("running…")
	u.enter(tm, "/goal rewrite it all")
	tm.Send(up)
	tm.Await("λ /goal rewrite it all")
	u.write("go", "")
	u.awaitIdle(tm)
	tm.Send(ctrl('c'))
	u.quit(tm)
	if goal := u.pipe("-p", "/goal"); !strings.Contains(goal, "There is no goal") || len(u.fake.Requests(fakeapi.GoalCheck)) > 0 {
		t.Errorf("the goal was checked, or is still there: %q", goal)
	}
}
