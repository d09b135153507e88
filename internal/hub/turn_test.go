package hub_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
)

func sleep(ctx context.Context, seconds int) error {
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestBadCallsGetAResultAndTheTurnGoesOn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.call("fly", `{ "to": "moon" }`)
			t.call("shell", `"not an object"`)
			t.call("shell", `{"command":7}`)
			t.call("buggy", `{}`)
			t.shell("")
			return t.answer(" Done.\n")
		})
		r.start()
		r.send("go")
		r.wantLog("user: go", `tool: fly {"to":"moon"}`, "echo: error: No tool fly.",
			`tool: shell "not an object"`, "echo: error: The input is not a JSON object.",
			"tool: shell", "echo: error: Not run: command must be a string",
			"tool: buggy {}", "echo: error: buggy failed through a bug in mugen: oops",
			"tool: shell", "echo: (no output)", "unii: Done.")
		if echo := r.log("")[2]; echo.Of != 1 {
			t.Errorf("the first echo is of %d", echo.Of)
		}
	})
}

func TestAWaitingMessageGoesWithTheNextResultUnlessTakenBack(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.shell("sleep 5")
			return t.answer(t.heard[1])
		})
		r.start()
		r.send("go", "and this", "no, not this")
		r.do(proto.TakeBack{})
		if waiting := r.hub.Status().Waiting; !slices.Equal(waiting, []string{"and this"}) {
			t.Errorf("waiting: %q", waiting)
		}
		pass(time.Minute)
		r.wantLog("user: go", "tool:", "echo: sleep 5", "user: and this", "unii: Turn: the user's new message:\n\nand this")
	})
}

func TestAMessageDuringTheAnswerStaysInTheSameConversation(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			_ = sleep(t.ctx, 5)
			return t.answer("Yes.")
		})
		r.start()
		r.send("one", "two")
		pass(time.Minute)
		r.wantLog("user: one", "unii: Yes.", "user: two", "unii: Yes.")
		if n := len(r.asked(model.Turn)); n != 1 {
			t.Errorf("%d conversations", n)
		}
	})
}

func TestSendNowCutsACommandOrElseStopsTheTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.shell("sleep 600")
			t.host.Observe(model.Delta{Text: "Half a sen"})
			return sleep(t.ctx, 600)
		})
		r.start()
		r.send("go", "first")
		r.do(proto.SendNow{}, proto.SendNow{}) // the second finds nothing waiting
		r.send("second")
		r.do(proto.SendNow{})
		r.wantLog("user: go", "tool:", "echo: error: (cut)", "user: first", "unii: Half a sen",
			"note: Stopped by the user: mugen's turn.", "user: second", "unii: Done.")
	})
}

func TestAfterAStopOrARefusalMessagesWaitForTheNextTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""), func(t *talk) error {
			_ = sleep(t.ctx, 5)
			return &model.Failure{Cause: model.Stopped, Reason: "stopped: refusal"}
		})
		r.start()
		r.send("one", "two")
		r.do(proto.StopTurn{})
		log := []string{"user: one", "tool:", "echo: error: (stopped)", "note: Stopped by the user"}
		r.wantLog(log...)
		r.send("three", "four")
		pass(time.Minute)
		log = append(log, "user: two", "user: three", "note: No reply: stopped: refusal. Send a message to try again.")
		r.wantLog(log...)
		r.send("five")
		r.wantLog(append(log, "user: four", "user: five", "unii: Done.")...)
		r.wantIn(r.lastAsked(model.Turn), "Turn: the user's new message:\n\nfour\n\nfive")
	})
}

func TestPlanModeRefusesWhatChangesThingsAndKeepsTheCache(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start()
		r.send("hello")
		r.do(proto.SetPlan{On: true})
		r.restart()
		r.script(model.Turn, func(t *talk) error {
			t.shell("rm it")
			t.call("spawn", `{"tasks":["rm it"]}`)
			t.call("read", `{}`)
			return t.answer("A plan.")
		})
		r.send("go")
		r.wantLog("user:", "unii:", "user: go", "tool: shell", "echo: error: Plan mode is on",
			"tool: spawn", "echo: error: Plan mode is on", "tool: read", "echo: contents", "unii: A plan.")
		auto, plan := r.asked(model.Turn)[0], r.asked(model.Turn)[1]
		if len(r.ran) > 0 || auto.System != plan.System || len(auto.Tools) != len(plan.Tools) {
			t.Errorf("ran %q, or the prefix changed", r.ran)
		}
		r.wantIn(textOf(plan.Blocks), "Plan mode is on")
	})
}

func TestAPlansLimitIsWaitedOutUnlessStopped(t *testing.T) {
	withRig(t, func(r *rig) {
		limited := func(*talk) error {
			return &model.Failure{Cause: model.UsageLimit, Reason: "the limit is reached", Until: time.Now().Add(3 * time.Hour)}
		}
		r.script(model.Turn, limited, says("Back."), limited)
		r.start()
		r.send("go")
		pass(3 * time.Hour)
		r.wantLog("user: go", "note: Usage limit: the limit is reached. mugen goes on by itself on")
		pass(2 * time.Minute)
		r.wantIn(r.lastAsked(model.Turn), "<task>\n0|user: go\n", "Turn: a note from the mugen program")
		r.send("again")
		r.do(proto.StopTurn{})
		pass(24 * time.Hour)
		r.wantLog("user: go", "note: Usage limit", "note: The usage limit should have reset", "unii: Back.",
			"user: again", "note: Usage limit", "note: Stopped by the user")
	})
}

func TestAVeryLongTurnGoesOnFromAFreshViewWithItsInstructions(t *testing.T) {
	task, aside := "Do this: "+strings.Repeat("exactly ", 200), "And that: "+strings.Repeat("precisely ", 200)
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			for tokens := 30_000; t.ctx.Err() == nil; tokens += 90_000 {
				t.host.Observe(model.Used{Size: tokens})
				t.shell("sleep 1")
			}
			return t.ctx.Err()
		})
		r.start()
		r.send(task, aside)
		pass(time.Minute)
		r.wantLog("user: Do", "tool:", "echo:", "user: And", "tool:", "echo:", "tool:", "echo: sleep 1",
			"note: This turn grew very long", "unii: Done.")
		r.wantIn(r.lastAsked(model.Turn), task, aside)
	})
}

func TestRulesAreReadForEachTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start()
		r.send("one")
		r.must(os.WriteFile(filepath.Join(r.dir, "rules.md"), []byte("Speak like a pirate."), 0o600))
		r.send(strings.Repeat("two ", 200))
		r.wantIn(r.asked(model.Turn)[1].System, "Speak like a pirate.")
		if summary := r.asked(model.Summary)[0]; strings.Contains(summary.System, "pirate") || len(summary.Tools) > 0 {
			t.Error("the summariser got the rules, or tools")
		}
	})
}

func TestTheUsersCommandStartsNoTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start()
		r.do(proto.RunShell{Command: "ls"}, proto.RunShell{Command: "sleep 600"}, proto.StopTurn{})
		r.wantLog("note: The chat begins.", "user: !ls", "echo: ls", "user: !sleep 600", "echo: error: (stopped)")
	})
}

func TestTextPastTheLimitsIsRefused(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start()
		for _, text := range []string{" \n", strings.Repeat("x", chat.MaxMessageBytes+1)} {
			if r.try(proto.Send{Text: text}) == nil {
				t.Errorf("%d bytes were taken", len(text))
			}
		}
		r.wantLog()
	})
}

func TestAFullContextIsTriedAgainOnlyAFewTimesUnlessTheRunHadGrown(t *testing.T) {
	for growth, want := range map[int]int{0: 4, 100_000: 10} {
		withRig(t, func(r *rig) {
			runs := 0
			r.always(model.Turn, func(t *talk) error {
				runs++
				if runs == 10 {
					return t.answer("Done.")
				}
				t.host.Observe(model.Used{Size: 10_000})
				t.shell("cat it")
				t.host.Observe(model.Used{Size: 10_000 + growth})
				return model.Outgrown()
			})
			r.start()
			r.send("go")
			if runs != want || r.hub.Status().Busy() {
				t.Errorf("with a growth of %d tokens it ran %d times, want %d", growth, runs, want)
			}
		})
	}
}

func TestAnotherModelEndsTheWaitForALimit(t *testing.T) {
	limited := fails(model.UsageLimit, "Opus's limit is reached")
	for _, role := range []model.Role{model.Turn, model.Agent, model.GoalCheck} {
		withRig(t, func(r *rig) {
			r.script(model.Turn, spawns(1))
			r.always(model.Agent, says("Report."))
			r.always(model.GoalCheck, says("yes"))
			r.script(role, limited, says("yes"))
			r.start()
			r.do(proto.SetGoal{Text: "go"}, proto.SetPick{Pick: chat.Pick{Model: "opus-5.5", Effort: "low"}})
			if n := len(r.asked(role)); n != 1 {
				t.Errorf("%s: another effort made %d requests", role, n)
			}
			r.do(proto.SetPick{Pick: chat.Pick{Model: "sonnet-5.5", Effort: "low"}})
			if asked := r.asked(role); len(asked) != 2 || asked[1].Pick.Model != "sonnet-5.5" || r.hub.Status().Goal != "" {
				t.Errorf("%s: %d requests; the status is %+v", role, len(asked), r.hub.Status())
			}
		})
	}
}

func TestAProjectsInstructionsAreLookedForAtEachTurn(t *testing.T) {
	project := t.TempDir()
	withRig(t, func(r *rig) {
		r.project = project
		r.start()
		r.send("one")
		r.must(os.WriteFile(filepath.Join(project, "AGENTS.md"), nil, 0o600))
		r.send("two")
		r.wantIn(r.lastAsked(model.Turn), "AGENTS.md")
	})
}

func TestANoticeIsGivenOnceWhicheverRequestBringsIt(t *testing.T) {
	for _, role := range []model.Role{model.Turn, model.Summary} {
		withRig(t, func(r *rig) {
			r.always(role, func(t *talk) error {
				t.host.Observe(model.Notice{Text: "This is billed."})
				t.host.Observe(model.Limited{Limits: model.Limits{Weekly: model.Window{Used: 1}}})
				return t.answer("Done.")
			})
			r.start()
			r.send(long("one", 900), long("two", 900))
			if notices := eventsOf[proto.Notice](r); len(notices) != 1 || r.hub.Status().Account.Limits.Weekly.Used != 1 {
				t.Errorf("%s: the notices are %q, and the account %+v", role, notices, r.hub.Status().Account)
			}
		})
	}
}
