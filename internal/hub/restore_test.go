package hub_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/store"
)

func TestWorkCarriesOnAfterACrashAndNoCommandRunsAgain(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.call("spawn", `{"tasks":["a task"]}`)
			return runs("sleep 600", "")(t)
		})
		r.script(model.Agent, runs("sleep 601", ""), runs("sleep 5", "Report."))
		r.script(model.GoalCheck, says("yes"))
		r.start()
		r.do(proto.SetGoal{Text: "finish"}, proto.Send{Text: "and this"})
		name := r.hub.Status().Agents[0].Agent
		r.crash()
		r.start()
		r.wantIn(r.lastAsked(model.Turn), "interrupted: mugen stopped while call 3 ran", "<task>\n0|user: /goal finish")
		r.wantIn(r.lastAsked(model.Agent), "interrupted: mugen stopped while call 2 ran", "mugen restarted")
		pass(time.Hour)
		r.wantLog("user: /goal", "tool: spawn", "echo:", "tool: shell", "echo: error: interrupted",
			"note: mugen restarted, cutting mugen's turn, "+name+"; nothing was lost: go on.",
			"user: and this", "unii:", "work:", "unii:", "note: Goal met.")
		if len(r.ran) != 3 {
			t.Errorf("ran %q", r.ran)
		}
	})
}

func TestTheResultOfAChatsFirstCommandIsNotTakenForAnothers(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 100", "Slept."))
		r.start()
		r.do(proto.RunShell{Command: "sleep 1"})
		r.send("go")
		pass(2 * time.Second)
		r.crash()
		r.start()
		r.wantLog("note: The chat begins.", "user: !sleep 1", "user: go", "tool: shell", "echo: sleep 1",
			"echo: error: interrupted", "note: mugen restarted", "unii: Done.")
	})
}

func TestACrashBetweenLoggingAndSavingDeliversNothingTwice(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, func(t *talk) error {
			t.call("spawn", `{"tasks":["a task"]}`)
			t.shell("sleep 10")
			return sleep(t.ctx, 600)
		})
		r.script(model.Agent, runs("sleep 5", "Report."))
		r.start()
		r.send("go", "once")
		earlier := t.TempDir()
		r.must(os.CopyFS(earlier, os.DirFS(r.dir)))
		pass(time.Minute)
		r.crash()
		for _, name := range []string{"state.json", "view.json"} {
			r.must(os.Rename(filepath.Join(earlier, name), filepath.Join(r.dir, name)))
		}
		r.start()
		r.wantLog("user: go", "tool: spawn", "echo:", "tool: shell", "work:", "echo:", "user: once",
			"note: mugen restarted, cutting mugen's turn; nothing", "unii: Done.")
		r.wantIn(r.lastAsked(model.Turn), "Turn: a subagent's report", "Turn: the user's new message:\n\nonce")
	})
}

func TestAOneOffLeavesOlderWorkForTheNextStart(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		r.start()
		r.send("long job", "and this")
		r.attendance = hub.OneOff
		r.restart()
		r.send("quick question")
		log := []string{"user: long job", "tool:", "echo: error: interrupted: mugen quit", "user: quick question", "unii:"}
		r.wantLog(log...)
		r.attendance = hub.Person
		r.restart()
		r.wantLog(append(log, "note: mugen restarted", "user: and this", "unii:")...)
		r.wantIn(r.lastAsked(model.Turn), "<task>\n0|user: long job")
	})
}

func TestATurnThatAPeerLeftIsResumed(t *testing.T) {
	withRig(t, func(r *rig) {
		st, err := store.Open(r.dir, store.Options{})
		r.must(err)
		for _, kind := range []chat.Kind{chat.User, chat.Tool, chat.Echo} {
			_, err := st.Append(chat.Message{Kind: kind, Text: "theirs"})
			r.must(err)
		}
		r.must(st.Close())
		view := `{"parts":[],"pick":{"vendor":"other","model":"gpt-9","effort":"low","speed":"slow"},"work":["Unii's turn"]}`
		r.must(os.WriteFile(filepath.Join(r.dir, "view.json"), []byte(view), 0o600))
		r.start()
		r.wantLog("user:", "tool:", "echo:", "note: mugen restarted", "unii: Done.")
		if pick := r.asked(model.Turn)[0].Pick; pick.Model != "opus-5.5" {
			t.Errorf("asked %v", pick)
		}
	})
}

func TestAPickSurvivesARestartAndADamagedStateIsSafe(t *testing.T) {
	withRig(t, func(r *rig) {
		pick := chat.Pick{Model: "sonnet-5.5", Effort: "max"}
		r.start()
		r.do(proto.SetPick{Pick: pick})
		r.leave(`{"plan":tr`)
		r.start()
		noticed := len(eventsOf[proto.Notice](r)) > 0
		if s := r.hub.Status(); s.Pick != pick || !s.Plan || !noticed {
			t.Errorf("status %+v; noticed %v", s, noticed)
		}
	})
}

// leave stops the hub, and gives it this state.json for its next start.
func (r *rig) leave(state string) {
	r.stop()
	r.must(os.WriteFile(filepath.Join(r.dir, "state.json"), []byte(state), 0o600))
}

func TestAnInvalidMessageIsRefusedOrMendedAndBlocksNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 5", "Done."))
		r.start()
		r.send("go")
		err := r.try(proto.Send{Text: "look", Images: []string{"../lock"}})
		if !errors.Is(err, &proto.Error{Code: proto.Invalid}) {
			t.Errorf("a bad image gives %v", err)
		}
		pass(time.Minute)
		r.leave(`{"waiting":[{"act":"a","text":"look","images":["../lock"]},{"act":"b"},null]}`)
		r.start()
		r.send("next")
		r.wantLog("user: go", "tool:", "echo:", "unii:", "user: look", "user: next", "unii: Done.")
		r.wantIn(fmt.Sprint(eventsOf[proto.Notice](r)), "without one of its images")
	})
}

func TestWhatFormat1LeftStoppedStaysStopped(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.GoalCheck, says("wait"), says("yes"))
		r.start()
		r.do(proto.SetGoal{Text: "ship"})
		r.leave(`{"count":3,"waiting":[{"act":"a","text":"then deploy"}],"goal_paused":true}`)
		r.start()
		r.wantQuiet()
		r.send("go on")
		r.wantLog("user: /goal", "unii:", "note: The goal waits", "user: then deploy", "user: go on", "unii:", "note: Goal met.")
	})
}

func TestAChatMovedBehindALinkCarriesOn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.script(model.Turn, runs("sleep 600", ""))
		r.start()
		r.send("go")
		r.stop()
		r.must(os.Rename(r.dir, r.dir+"-moved"))
		r.must(os.Symlink(r.dir+"-moved", r.dir))
		r.start()
		r.wantLog("user: go", "tool:", "echo:", "note: mugen restarted", "unii: Done.")
	})
}
