package scenario_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

func TestATurnOf250CallsKeepsTheViewCached(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_SYNC=0", "MUGEN_JOBS=2")
		// Each is short enough to be its own line, and together they outweigh wantCached's slack.
		u.run(strings.Repeat(chat.Flatten(prose(450))+"\n", 4))
		for range 25 {
			var calls fakeapi.Reply
			for range 10 {
				calls = calls.Call("date", `{"id":0}`)
			}
			u.api.Script(fakeapi.Turn, calls)
		}
		u.run("look 250 times\nand now?\n")

		requests := u.api.Requests(fakeapi.Turn)
		long, next := requests[4], requests[len(requests)-1]
		u.wantCached(long, next)
		if view, _ := atMark(next); strings.Count(view, "|tool: date") != 250 {
			u.Errorf("the view lacks some of the calls:\n%s", chat.Clip(view, 2000))
		}
	})
}

func TestTurnsGoOnWhileTheSummariserIsDown(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_JOBS=1")
		u.api.Always(fakeapi.Summary, fakeapi.Busy(time.Millisecond))
		var asks strings.Builder
		var facts []string
		for i := range 4 {
			facts = append(facts, fmt.Sprintf("Locker %d is free.", i))
			fmt.Fprintln(&asks, facts[i], chat.Flatten(prose(1000)))
		}
		printed := u.try(asks.String() + "so?\n")
		u.wantIn(printed.stderr, "summaries are delayed")
		if replies := len(u.logged(chat.Reply)); replies != 5 || printed.exit != 0 {
			u.Fatalf("%d replies to 5 messages, and exit %d", replies, printed.exit)
		}
		u.wantIn(u.lastRequest(fakeapi.Turn).Opening(), facts...)

		u.api.Always(fakeapi.Summary, fakeapi.Say("about a locker"))
		u.run("")
		u.run("and now?\n")
		view, _ := atMark(u.lastRequest(fakeapi.Turn))
		u.wantIn(view, "0+1|user: about a locker\n", "6+1|user: about a locker\n")
		u.wantNotIn(view, "Overloaded")
	})
}

func TestRulesAreReadForEachTurn(t *testing.T) {
	onBoth(t, func(u *user) {
		mugen := u.start()
		system := func(message string) string {
			mugen.ask(message)
			return u.lastRequest(fakeapi.Turn).System
		}
		u.write(u.path("rules.md"), "Answer in French.\n")
		u.wantIn(system("one"), "Answer in French.")

		u.write(u.path("rules.md"), "\uFEFFAnswer in Dutch.\r\nBe brief.\r\n")
		second := system("two")
		u.wantIn(second, "\nAnswer in Dutch.\nBe brief.")
		u.wantNotIn(second, "French", "\uFEFF", "\r")

		mugen.send("/remember Use tabs.")
		u.wantIn(system("three"), "Be brief.", "Use tabs.")
		mugen.finish(0)
	})
}

func TestAProjectsInstructionsAreNamedAfterTheMark(t *testing.T) {
	onBoth(t, func(u *user) {
		u.run(strings.Repeat(chat.Flatten(prose(450))+"\n", 3))
		for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
			earlier, project := u.lastRequest(fakeapi.Turn), u.TempDir()
			u.write(filepath.Join(project, name), "Indent with ferrets.\n")
			u.write(filepath.Join(project, ".git/HEAD"), "ref: refs/heads/main\n")
			u.dir = filepath.Join(project, "src")
			u.write(filepath.Join(u.dir, "main.c"), "")
			u.run("build it\n")

			request := u.lastRequest(fakeapi.Turn)
			_, after := atMark(request)
			u.wantIn(after, filepath.Join(project, name))
			u.wantNotIn(request.Body, "ferrets")
			u.wantCached(earlier, request)
		}
	})
}
