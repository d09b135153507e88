package scenario_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

// wantProblem checks that mugen has printed a message that the manual's page of
// problems explains, in the same words.
func (u *user) wantProblem(printed, message string) {
	u.Helper()
	u.wantIn(printed, message)
	u.wantIn(u.read(filepath.Join(testkit.Root(), "docs/problems.md")), message)
}

func TestAChatIsOpenInOnePlace(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.export("TMUX_PANE=%3")
		first := u.start()
		first.ask("hello")
		for _, args := range [][]string{{}, {"-p", "hello"}, {"import", u.home}} {
			printed := u.fail("hello\n", args...)
			u.wantProblem(printed, "~/.mugen is open already, by mugen ")
			u.wantIn(printed, fmt.Sprintf("by mugen %d in tmux pane %%3", first.cmd.Process.Pid))
		}
		u.wantIn(u.run("", "search", "hello"), "user: hello")
		u.wantIn(u.run("", "usage"), "1 call")

		first.kill()
		u.run("hello again\n")
		u.wantLog("user: hello", "unii: Done.", "user: hello again", "unii: Done.")
	})
}

func TestWithoutClaudeCode(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.export("MUGEN_CLAUDE=" + filepath.Join(u.home, "claude"))
		for _, args := range [][]string{{}, {"-p", "hello"}, {"login"}, {"doctor"}} {
			u.wantProblem(u.fail("hello\n", args...), "cannot run claude (MUGEN_CLAUDE)")
		}
		u.wantLog()
	})
}

func TestWithoutAPlanAKeyIsOnlyUsedOnRequest(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.export("CLAUDE_CODE_OAUTH_TOKEN=")
		printed := u.fail("hello\n")
		u.wantProblem(printed, "Claude Code is not signed in")
		u.wantIn(printed, "mugen login")
		u.wantNotIn(printed, "--api")
		u.wantIn(u.fail("hello\n", "--api"), "ANTHROPIC_API_KEY is not set")

		u.export("ANTHROPIC_API_KEY=" + fakeapi.Key)
		u.wantIn(u.fail("hello\n"), "Claude Code is not signed in", "mugen --api")
		u.wantLog()
		u.start("--api").ask("hello")
		if requests := u.api.Requests(fakeapi.Turn); len(requests) != 1 || fakeapi.Credential(requests[0].Header) != fakeapi.Key {
			u.Errorf("there were %d requests, want one that the key pays for", len(requests))
		}
	})
}

func TestASignInThatEndsDuringAChat(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		mugen := u.start()
		mugen.ask("one")
		u.api.Always(fakeapi.Turn, fakeapi.Status(http.StatusUnauthorized, "the token has expired"))
		mugen.send("two")
		mugen.await("No reply: Claude Code is not signed in. Run mugen login in another window")
		u.api.Always(fakeapi.Turn, fakeapi.Say("Done."))
		mugen.ask("three")
		mugen.finish(1)
	})
}

func TestWithAPlanAKeyIsNeverBilled(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.export("ANTHROPIC_API_KEY="+fakeapi.Key, "ANTHROPIC_AUTH_TOKEN="+fakeapi.Key, "MUGEN_JOBS=1")
		u.write(filepath.Join(u.home, ".claude/settings.json"),
			fmt.Sprintf(`{"apiKeyHelper": "echo %s", "env": {"ANTHROPIC_API_KEY": %[1]q}}`, fakeapi.Key))
		u.api.Script(fakeapi.Turn, call("spawn", object{"tasks": []string{"help"}}))
		u.run("/goal " + chat.Flatten(prose(600)) + "\n")
		for _, kind := range []fakeapi.Kind{fakeapi.Turn, fakeapi.Agent, fakeapi.GoalCheck, fakeapi.Summary} {
			u.lastRequest(kind)
			for _, r := range u.api.Requests(kind) {
				u.wantNotIn(fmt.Sprint(r.Header), fakeapi.Key)
			}
		}
	})
}

func TestABusyServiceIsAskedAgain(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Shell("echo ran >> ~/runs"), fakeapi.Busy(time.Second))
		o := u.try("run it\n")
		u.wantProblem(o.stderr, "The AI service is busy: asking again in ")
		u.wantLog("user: run it", "tool: shell", "echo: ", "unii: Done.")
		if runs := len(lines(filepath.Join(u.home, "runs"))); runs != 1 || o.exit != 0 {
			u.Errorf("the command ran %d times, and mugen exits %d", runs, o.exit)
		}
	})
}

func TestARefusalEndsOnlyItsTurn(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Reply{}.Stop("refusal"))
		u.wantProblem(u.fail("one\ntwo\n"), "No reply: stopped: refusal.")
		u.wantLog("user: one", "note: No reply", "user: two", "unii: Done.")
	})
}

func TestAHalfWrittenCallIsNotRun(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Always(fakeapi.Turn, fakeapi.Call("shell", `{"command":"echo ran >> ~/runs; echo and`).Stop("max_tokens"))
		u.wantProblem(u.fail("", "-p", "run it"), "No reply: stopped: max_tokens.")
		if runs := len(lines(filepath.Join(u.home, "runs"))); runs > 0 {
			u.Errorf("it ran %d times", runs)
		}
	})
}

func TestAPlansLimitEndsAScript(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		resets := time.Now().Add(3 * time.Hour).UTC()
		limit, again := fakeapi.LimitReached(resets), "Try again on "+resets.Add(time.Minute).Format("Monday at 15:04")
		u.api.Script(fakeapi.Turn, limit, limit)
		printed := u.fail("build it\nthen ship it\n")
		u.wantProblem(printed, "Usage limit: ")
		u.wantIn(printed, again)
		u.wantLog("user: build it", "note: No reply")
		printed = u.fail("", "-p", "build it")
		u.wantIn(printed, again)
		u.wantNotIn(printed, "No reply")
		u.wantIn(u.run("/status\n"), "5-hour 100%")

		u.api.Script(fakeapi.GoalCheck, limit)
		mugen := u.start()
		mugen.send("/goal ship it")
		<-mugen.exited // with its input still open
		u.wantIn(mugen.finish(1), again, "The goal stays")
	})
}

func TestAPersonIsToldWhenTheLimitResets(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.export("MUGEN_PLAIN=1")
		resets := time.Now().Add(3 * time.Hour).UTC()
		u.api.Script(fakeapi.Turn, fakeapi.LimitReached(resets))
		terminal := term.Start(u, u.command(), 160, 40)
		terminal.Send("build it\r")
		terminal.Await("Usage limit: ", "goes on by itself on "+resets.Add(time.Minute).Format("Monday at 15:04"))
		terminal.Send("try now\r")
		terminal.Await("unii: Done.")
		u.wantIn(section(u.lastRequest(fakeapi.Turn), "task"), "build it")
	})
}

func TestAMessageThatLooksLikeACommand(t *testing.T) {
	onBoth(t, func(u *user) {
		u.wantIn(u.fail("/tmp is full\n /tmp is full\n"), "there is no command /tmp", "put a space in front")
		u.wantIn(u.lastRequest(fakeapi.Turn).LastText(), "/tmp is full")
		if sent := u.logged(chat.User); len(sent) != 1 {
			u.Errorf("the log has %q", sent)
		}
	})
}
