package hub_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/hub"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
)

// wantQuiet checks that neither time nor a restart has the model asked anything.
func (r *rig) wantQuiet() {
	r.Helper()
	count := func() int {
		return len(r.asked(model.Turn)) + len(r.asked(model.Agent)) + len(r.asked(model.GoalCheck))
	}
	before := count()
	pass(24 * time.Hour)
	r.restart()
	pass(24 * time.Hour)
	if status := r.hub.Status(); count() > before || status.Busy() {
		r.Fatalf("%d more requests; the status is %+v", count()-before, status)
	}
}

// lingers is a conversation that takes five seconds to notice its end.
func lingers(t *talk) error {
	<-t.ctx.Done()
	time.Sleep(5 * time.Second)
	return t.ctx.Err()
}

func TestWhatWaitsAtAStopWaitsAcrossRestarts(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		r.start()
		r.send("build it", "then deploy")
		r.do(proto.StopTurn{})
		r.wantQuiet()
		r.send("go on")
		r.wantIn(r.lastAsked(model.Turn), "new message:\n\nthen deploy\n\ngo on")
	})
}

func TestAStopHoldsThroughACrashBeforeItsRunHasEnded(t *testing.T) {
	withRig(t, func(r *rig) {
		r.afterShell = func(string) { time.Sleep(5 * time.Second) }
		r.script(model.Turn, func(t *talk) error {
			t.call("spawn", `{"tasks":["a task"]}`)
			return runs("sleep 600", "")(t)
		})
		r.script(model.Agent, lingers)
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"}, proto.StopAll{})
		r.crash()
		r.start()
		r.wantQuiet()
		r.wantLog("user:", "tool: spawn", "echo:", "tool: shell", "echo: error: interrupted",
			"note: Stopped by the user: mugen's turn", "note: Stopped by the user: ")
	})
}

func TestAReportAfterAStopBringsNeitherWaitingMessagesNorTheGoalAlong(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.call("spawn", `{"tasks":["a task"]}`)
			return runs("sleep 600", "")(t)
		})
		r.script(model.Agent, runs("sleep 60", "Report."))
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"}, proto.StopTurn{})
		pass(time.Hour)
		r.wantLog("user:", "tool: spawn", "echo:", "tool: shell", "echo:", "note: Stopped", "work:", "unii: Done.")
		if request := r.lastAsked(model.Turn); strings.Contains(request, "standing goal") {
			t.Errorf("the model is told to pursue the goal:\n%s", request)
		}
		r.wantQuiet()
	})
}

func TestAReportThatWasUnreadAtAStopStartsNoTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.call("spawn", `{"tasks":["a task"]}`)
			return runs("sleep 600", "")(t)
		})
		r.script(model.Agent, runs("sleep 5", "Report."))
		r.start()
		r.send("go")
		pass(time.Minute)
		r.do(proto.StopTurn{})
		r.wantQuiet()
		r.send("well?")
		r.wantIn(r.lastAsked(model.Turn), "subagent's report", "Report.")
	})
}

func TestAStopBeforeTheSignInCheckHasAnswered(t *testing.T) {
	withRig(t, func(r *rig) {
		r.account = make(chan struct{})
		r.start()
		r.send("wipe it")
		r.do(proto.StopTurn{})
		close(r.account)
		r.wantLog("user: wipe it", "note: Stopped by the user")
		r.wantQuiet()
	})
}

func TestAGoalThatIsTakenBackOrHaltedWhileItWaitsIsNeverInForce(t *testing.T) {
	for _, undo := range []proto.Command{proto.TakeBack{}, proto.Halt{}} {
		withRig(t, func(r *rig) {
			r.script(model.Turn, runs("sleep 60", "Done."))
			r.start()
			r.do(proto.Send{Text: "go"}, proto.SetGoal{Text: "rewrite it all"}, undo)
			pass(time.Hour)
			if goal := r.hub.Status().Goal; goal != "" || len(r.asked(model.GoalCheck)) > 0 || strings.Contains(fmt.Sprint(r.log("")), "rewrite") {
				t.Errorf("after %T the goal is %q", undo, goal)
			}
		})
	}
}

func TestAWaitingGoalSurvivesARestartAndReplacesTheOldOnDelivery(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		r.script(model.GoalCheck, says("yes"))
		r.start()
		r.do(proto.SetGoal{Text: "old"}, proto.SetGoal{Text: "new"})
		if goal := r.hub.Status().Goal; goal != "old" {
			t.Errorf("the goal is %q while the new one waits", goal)
		}
		r.restart()
		r.wantIn(r.lastAsked(model.Turn), "standing goal: new")
	})
}

func TestTakingBackTheMessageThatEndedAPauseRestoresIt(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, lingers)
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"}, proto.StopTurn{})
		r.do(proto.Send{Text: "oops"}, proto.TakeBack{})
		r.wantQuiet()
	})
}

func TestAOneOffResumesNothingThatWasStopped(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"}, proto.StopTurn{})
		r.attendance = hub.OneOff
		r.restart()
		r.send("what time is it?")
		r.attendance = hub.Person
		r.wantQuiet()
		r.wantLog("user: /goal", "tool:", "echo:", "note: Stopped", "user: what time", "unii: Done.")
	})
}

func TestAOneOffPursuesTheGoalThatItSets(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.GoalCheck, says("no"), says("yes"))
		r.attendance = hub.OneOff
		r.start()
		r.do(proto.SetGoal{Text: "ship"})
		r.wantLog("user: /goal", "unii:", "note: Goal not met", "unii:", "note: Goal met.")
	})
}

func TestAStopCatchesASpawnOrATellInFlight(t *testing.T) {
	for _, name := range slices.Repeat([]string{"spawn", "tell"}, 10) { // either may reach the loop first
		withRig(t, func(r *rig) {
			r.script(model.Turn, spawns(1))
			r.script(model.Agent, runs("sleep 5", "Report."))
			r.start()
			r.send("go")
			input := map[string]string{
				"spawn": `{"tasks":["a task"]}`,
				"tell":  fmt.Sprintf(`{"name":%q,"message":"more"}`, r.hub.Status().Agents[0].Agent),
			}[name]
			pass(time.Minute)

			// The stop comes as the call is logged, from a backend that is slow to pass it on.
			r.script(model.Turn, func(t *talk) error {
				stop := func() {
					go func() { _, _ = r.hub.Do(proto.StopAll{}) }()
					time.Sleep(time.Millisecond)
				}
				r.onPoke.Store(&stop)
				t.ctx = context.WithoutCancel(t.ctx)
				t.call(name, input)
				return errors.New("ended")
			})
			r.send("again")
			pass(time.Minute)
			if log := r.log(""); !strings.HasPrefix(log[len(log)-1].Text, "Stopped by the user") || r.reports() != 1 {
				t.Errorf("%s: the agents made %d reports, and the log ends in %q", name, r.reports(), log[len(log)-1].Text)
			}
		})
	}
}

func TestAStopWhileALongTurnRollsOver(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.host.Observe(model.Used{Size: 10_000})
			t.host.Observe(model.Used{Size: 250_000})
			t.shell("ls")
			return lingers(t)
		})
		r.start()
		r.send("go")
		r.do(proto.StopTurn{})
		r.wantQuiet()
		r.wantLog("user: go", "tool:", "echo:", "note: Stopped by the user")
	})
}

func TestAStopOutweighsHoweverTheRunEnds(t *testing.T) {
	for _, err := range []error{nil, &model.Failure{Cause: model.UsageLimit}, &model.Failure{Cause: model.ContextFull}} {
		withRig(t, func(r *rig) {
			r.script(model.Turn, spawns(1))
			r.script(model.Agent, func(t *talk) error {
				t.shell("sleep 600")
				t.host.Observe(model.Said{Text: "Almost."})
				return err
			})
			r.start()
			r.send("go")
			r.do(proto.StopAll{})
			if turns := len(r.asked(model.Turn)); turns != 1 {
				t.Errorf("after %v there were %d turns", err, turns)
			}
			r.wantQuiet()
		})
	}
}

func TestACopysUnfinishedWorkWaitsForTheUser(t *testing.T) {
	for _, first := range []hub.Attendance{hub.Person, hub.OneOff} {
		withRig(t, func(r *rig) {
			r.script(model.Turn, func(t *talk) error {
				t.call("spawn", `{"tasks":["a task"]}`)
				return runs("sleep 600", "")(t)
			})
			r.script(model.Agent, runs("sleep 600", ""))
			r.start()
			r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"})
			backup := r.dir + "-backup"
			r.must(os.CopyFS(backup, os.DirFS(r.dir)))
			r.stop()

			r.dir, r.attendance = backup, first
			r.start()
			r.attendance = hub.Person
			r.wantQuiet()
			r.wantLog("user:", "tool: spawn", "echo:", "tool: shell", "echo: error: interrupted", "note: This chat was copied or moved")
			r.script(model.GoalCheck, says("yes"))
			r.send("go on")
			r.wantIn(r.lastAsked(model.Turn), "standing goal: ship", "then deploy\n\ngo on")
		})
	}
}

// stopWithAReportUnread stops a turn whose first agent has reported, and whose
// second, if it has one, reports ten minutes later.
func (r *rig) stopWithAReportUnread(tasks string) {
	r.script(model.Turn, func(t *talk) error {
		t.call("spawn", `{"tasks":`+tasks+`}`)
		return runs("sleep 6000", "")(t)
	})
	r.always(model.Agent, func(t *talk) error {
		if strings.Contains(t.heard[0], "task: late") {
			return runs("sleep 600", "Late report.")(t)
		}
		return runs("sleep 5", "Early report.")(t)
	})
	r.start()
	r.send("go")
	pass(time.Minute)
	r.do(proto.StopTurn{})
}

func TestALaterReportDoesNotBringAPausedOneAlong(t *testing.T) {
	withRig(t, func(r *rig) {
		r.stopWithAReportUnread(`["early","late"]`)
		pass(time.Hour)
		if _, news, _ := strings.Cut(r.lastAsked(model.Turn), "Turn: "); !strings.Contains(news, "Late") || strings.Contains(news, "Early") {
			t.Errorf("the turn is asked %q", news)
		}
		r.wantQuiet()
	})
}

func TestAOneOffsAgentDoesNotUnpauseAnOlderReport(t *testing.T) {
	withRig(t, func(r *rig) {
		r.stopWithAReportUnread(`["early"]`)
		r.attendance = hub.OneOff
		r.restart()
		r.script(model.Turn, spawns(1))
		r.send("ask an agent")
		pass(time.Hour)
		r.attendance = hub.Person
		r.wantQuiet()
	})
}

func TestAOneOffCanStopWhatWasLeftRunning(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"})
		r.attendance = hub.OneOff
		r.restart()
		r.do(proto.StopAll{})
		r.attendance = hub.Person
		r.wantQuiet()
	})
}

func TestAGoalDoesNotGoOnPastAMessageThatAFailureLeftWaiting(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			_ = sleep(t.ctx, 5)
			return &model.Failure{Reason: "busy"}
		})
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "but not to prod"})
		r.wantQuiet()
	})
}

func TestAStopHoldsThroughACrashBetweenTheTwoFiles(t *testing.T) {
	withRig(t, func(r *rig) {
		r.afterShell = func(string) { time.Sleep(5 * time.Second) }
		r.script(model.Turn, runs("sleep 600", ""))
		r.start()
		r.do(proto.SetGoal{Text: "ship"}, proto.Send{Text: "then deploy"})
		before, err := os.ReadFile(filepath.Join(r.dir, "state.json"))
		r.must(err)
		r.do(proto.StopTurn{})
		r.crash()
		r.leave(string(before))
		r.start()
		r.wantLog("user: /goal", "tool:", "echo: error: interrupted")
		r.wantQuiet()
	})
}

func TestAMessageSentAfterAStopIsAnsweredThoughMugenQuitsAtOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, lingers)
		r.start()
		r.do(proto.Send{Text: "go"}, proto.StopTurn{}, proto.Send{Text: "this instead"})
		r.restart()
		r.wantLog("user: go", "note: Stopped by the user", "user: this instead", "unii: Done.")
	})
}

func TestOnAFullDiskATakeBackIsRefusedAndAStopSaysThatItIsNotSaved(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		room := r.startOnSmallDisk(true)
		r.send("build it", "then deploy")
		room.Store(0)
		if err := r.try(proto.TakeBack{}); err == nil || len(r.hub.Status().Waiting) != 1 {
			t.Errorf("taking back gives %v", err)
		}
		r.do(proto.StopTurn{})
		r.wantIn(fmt.Sprint(eventsOf[proto.Notice](r)), "is not saved")
		room.Store(1 << 30)
		r.wantQuiet()
	})
}
