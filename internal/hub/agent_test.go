package hub_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
)

func spawns(n int) func(*talk) error {
	return func(t *talk) error {
		t.call("spawn", `{"effort":"low","tasks":[`+strings.Repeat(`"a task",`, n-1)+`"a task"]}`)
		return t.answer("Spawned.")
	}
}

func (r *rig) reports() int {
	return len(slices.DeleteFunc(r.log(""), func(m chat.Message) bool { return m.Kind != chat.Work }))
}

func TestSixteenAgentsWorkAtOnceAndTheRestWait(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, spawns(20))
		r.always(model.Agent, runs("sleep 60", "Report."))
		r.start()
		r.send("go")
		if n := len(r.asked(model.Agent)); n != 16 {
			t.Fatalf("%d agents began", n)
		}
		pass(time.Hour)
		if n := r.reports(); n != 20 || r.hub.Status().Busy() {
			t.Errorf("%d reports; status %+v", n, r.hub.Status())
		}
		marked := func(req model.Request) string {
			return req.System + textOf(req.Blocks[:1+slices.IndexFunc(req.Blocks, func(b model.Block) bool { return b.Mark })])
		}
		for _, req := range r.asked(model.Agent) {
			spawns := slices.ContainsFunc(req.Tools, func(t model.ToolSpec) bool { return t.Name == "spawn" })
			if marked(req) != marked(r.asked(model.Agent)[0]) || req.Pick.Effort != "low" || spawns {
				t.Fatalf("an agent has another prefix or effort, or can spawn: %+v", req)
			}
		}
		r.wantIn(r.lastAsked(model.Turn), "Turn: a subagent's report, not the user's words:", "]\nReport.\n\nFull chat: zoom(\"")
	})
}

func TestTellReachesAnAgentAtWorkAndRestartsAnIdleOne(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, spawns(1))
		r.script(model.Agent, func(t *talk) error {
			t.shell("sleep 60")
			return t.answer(t.heard[1])
		})
		r.start()
		r.send("go")
		name := r.hub.Status().Agents[0].Agent
		tell := func(message string) {
			r.script(model.Turn, func(t *talk) error {
				return t.answer(t.call("tell", fmt.Sprintf(`{"name":%q,"message":%q}`, name, message)))
			})
			r.send("tell it")
			pass(time.Hour)
		}
		tell("hurry")
		r.wantIn(r.lastAsked(model.Turn), "a new message from mugen:\n\nhurry")
		tell("once more")
		r.wantIn(r.lastAsked(model.Agent), "1|task: a task", "task: hurry", "task: once more")
		if n := r.reports(); n != 2 {
			t.Errorf("%d reports", n)
		}
	})
}

func TestAStoppedAgentStartsNoTurnAndAFailedOneDoes(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, spawns(1), spawns(1))
		r.script(model.Agent, runs("sleep 600", ""), func(t *talk) error {
			_ = sleep(t.ctx, 1)
			return &model.Failure{Reason: "busy"}
		})
		r.start()
		r.send("go")
		name := r.hub.Status().Agents[0].Agent
		r.do(proto.StopAgent{Name: strings.ToLower(name)})
		r.send("again")
		pass(time.Hour)
		r.wantLog("user:", "tool: spawn", "echo: Started "+name+".", "unii:", "note: Stopped by the user: "+name+".",
			"user:", "tool: spawn", "echo: Started", "unii:", "work: [", "unii: Done.")
		r.wantIn(r.lastAsked(model.Turn), "]\nfailed: busy")
	})
}

func TestPlanModeBindsAgentsAtWork(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, spawns(1))
		r.script(model.Agent, func(t *talk) error {
			_ = sleep(t.ctx, 5)
			return t.answer(t.shell("rm it"))
		})
		r.start()
		r.send("go")
		r.do(proto.SetPlan{On: true})
		pass(time.Hour)
		r.wantIn(r.lastAsked(model.Turn), "shell is refused")
		if len(r.ran) > 0 {
			t.Errorf("ran %q", r.ran)
		}
	})
}
