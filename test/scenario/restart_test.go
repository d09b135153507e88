package scenario_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

// endless notes in ~/runs that it has begun, and ignores a polite request to end.
const endless = `trap '' TERM HUP; echo ran >> ~/runs; sleep 3600`

func TestAllWorkCarriesOnAfterKill9(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_JOBS=1")
		runs := filepath.Join(u.home, "runs")
		u.api.Script(fakeapi.Turn, call("spawn", object{"tasks": []string{"one", "two", "three"}}), fakeapi.Shell(endless))
		u.api.Script(fakeapi.Agent, slices.Repeat([]fakeapi.Reply{fakeapi.Shell(endless)}, 3)...)
		mugen := u.start()
		mugen.send("/goal build everything")
		mugen.until("four commands", func() bool { return len(lines(runs)) == 4 })

		family, killed := mugen.descendants(), time.Now()
		mugen.kill()
		u.awaitGone(family...)
		u.Logf("%d processes were gone %v after kill -9", len(family), time.Since(killed).Round(time.Millisecond))

		// Claude Code may get one more request out as it is ended.
		turns, agents := len(u.api.Requests(fakeapi.Turn)), len(u.api.Requests(fakeapi.Agent))
		u.wantIn(u.run(""), "note: mugen restarted, cutting mugen's turn, ", "note: Goal met.")
		if reports, ran := len(u.logged(chat.Work)), len(lines(runs)); reports != 3 || ran != 4 {
			u.Errorf("%d reports, and %d runs of the commands; want 3 and 4", reports, ran)
		}
		resumed := slices.Concat(u.api.Requests(fakeapi.Turn)[turns:turns+1], u.api.Requests(fakeapi.Agent)[agents:])
		for _, r := range resumed {
			u.wantIn(r.Opening(), "was not run again", "mugen restarted")
		}
		u.wantIn(section(resumed[0], "task"), "/goal build everything")
	})
}

func TestAnErrandLeavesCutWorkForTheNextStart(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Shell(endless), fakeapi.Say("Noon."), fakeapi.Say("Built."))
		mugen := u.start()
		mugen.send("build it")
		mugen.until("the command", func() bool { return len(lines(filepath.Join(u.home, "runs"))) == 1 })
		family := mugen.descendants()
		u.must(mugen.cmd.Process.Signal(syscall.SIGTERM))
		mugen.finish(1)
		u.awaitGone(family...)

		if printed := u.run("", "-p", "what time is it?"); printed != "Noon.\n" {
			u.Errorf("-p prints %q", printed)
		}
		u.run("")
		u.wantLog("user: build it", "tool: shell", "echo: error: interrupted: mugen quit",
			"user: what time is it?", "unii: Noon.", "note: mugen restarted", "unii: Built.")
		u.wantIn(section(u.lastRequest(fakeapi.Turn), "task"), "build it")
	})
}

func TestAVeryLongTurnGoesOnFromAFreshView(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_JOBS=2", "MUGEN_SYNC=0")
		task := "Read all the logs, " + strings.Repeat("and skip none of them, ", 40) + "then say Finished."
		u.write(u.path("work/main/big.log"), prose(28_000))
		// The model reads on until it finds itself in a fresh view.
		u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
			if section(r, "task") != "" || r.Step() > 20 {
				return fakeapi.Say("Finished.")
			}
			var reads fakeapi.Reply
			for range 4 {
				reads = reads.Call("read", `{"path":"big.log"}`)
			}
			return reads
		})
		u.wantIn(u.run(task+"\n"), "note: This turn grew very long", "unii: Finished.")

		requests := u.api.Requests(fakeapi.Turn)
		longest, fresh := requests[len(requests)-2].Input.Prompt(), requests[len(requests)-1]
		if longest < 200_000 || fresh.Input.Prompt() > 50_000 {
			u.Errorf("it goes from %d tokens to %d", longest, fresh.Input.Prompt())
		}
		u.wantIn(section(fresh, "task"), task)
	})
}
