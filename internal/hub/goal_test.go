package hub_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mugen/internal/hub/proto"
	"mugen/internal/model"
)

func TestAGoalGoesOnUntilItIsMet(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.GoalCheck, says("No: the tests still fail."), says("wait: which key?"), says("**Yes.** They pass."))
		r.start()
		r.do(proto.SetGoal{Text: "make the tests pass"})
		r.wantIn(r.lastAsked(model.Turn), "not the user's words:\n\nGoal not met yet: the tests still fail.")
		r.restart()
		r.send("this key")
		r.wantLog("user: /goal make the tests pass", "unii:", "note: Goal not met yet", "unii:",
			"note: The goal waits for the user: which key?", "user: this key", "unii:", "note: Goal met.")
		if goal := r.hub.Status().Goal; goal != "" {
			t.Errorf("the goal is still %q", goal)
		}
	})
}

func TestAGoalPausesWithoutProgress(t *testing.T) {
	for name, c := range map[string]struct {
		verdict    string
		newCalls   int
		wantChecks int
	}{
		"the same call again and again": {"no", 1, 5},
		"new calls for a while":         {"no", 10, 14},
		"new calls that lead nowhere":   {"stuck: it goes in circles", 100, 4},
	} {
		withRig(t, func(r *rig) {
			turns := 0
			r.always(model.Turn, func(t *talk) error {
				turns++
				return runs(fmt.Sprint("try ", min(turns, c.newCalls)), "Working.")(t)
			})
			r.always(model.GoalCheck, says(c.verdict))
			r.start()
			r.do(proto.SetGoal{Text: "the impossible"})
			log := r.log("")
			if n := len(r.asked(model.GoalCheck)); n != c.wantChecks || !strings.HasPrefix(log[len(log)-1].Text, "Goal paused") {
				t.Errorf("%s: %d checks, ending in %q", name, n, log[len(log)-1].Text)
			}
		})
	}
}

func TestAGoalIsNotCheckedWhileAgentsWork(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, spawns(1))
		r.script(model.Agent, runs("sleep 600", "Report."))
		r.script(model.GoalCheck, fails(model.Unavailable, "busy"))
		r.start()
		r.do(proto.SetGoal{Text: "delegate"})
		pass(time.Hour)
		r.do(proto.Halt{})
		r.wantLog("user:", "tool: spawn", "echo:", "unii:", "work:", "unii:", "note: No goal check: busy.", "note: Goal halted by the user.")
	})
}
