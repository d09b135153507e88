package scenario_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

const password = "correct-horse-battery"

// grep returns the files of the data dir that hold a text.
func (u *user) grep(text string) string {
	out, _ := exec.Command("grep", "-rlF", text, u.path("")).Output() // it exits 1 if there are none
	return string(out)
}

func TestAfterForgetTheSecretIsNowhere(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn,
			fakeapi.Think("It is "+password).Call("shell", `{"command":"yes `+password+` | head -c 100000"}`),
			call("spawn", object{"tasks": []string{"use " + password}}))
		u.api.Always(fakeapi.Summary, fakeapi.Say("the password "+password+" was printed"))
		u.run("/remember the password is " + password + "\nlog in with " + password + "\n/tree\n")
		u.wantIn(u.run("", "search", "horse"), password)
		u.wantIn(u.grep(password), "/main/", "/tree/", "/docs/agent/", "/display/", "/output/", "rules.md")
		messages := len(u.log())

		u.wantIn(u.fail(password+"\n", "forget"), "main/", "nothing was changed: add --yes")
		u.wantIn(u.run(password+"\n", "forget", "--yes"), "Claude Code's transcripts")
		if left := u.grep("horse"); left != "" || len(u.log()) != messages {
			u.Errorf("%d messages of %d are left, and the secret is in\n%s", len(u.log()), messages, left)
		}
		u.wantIn(u.run("", "search", "log in"), "log in with [redacted]")
		u.run("and now?\n")
		u.wantNotIn(u.lastRequest(fakeapi.Turn).Body, "horse")
	})
}

func TestForgetAsksWithoutShowingTheSecret(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.run("it is " + password + "\n")
		for _, answer := range []string{"n", "y"} {
			tm := term.Start(u, u.command("forget"), 80, 24)
			tm.Await("The secret")
			tm.Paste(password + "\r")
			tm.Send("\r")
			tm.Await("at id 0", "[y/N]")
			tm.Send(answer + "\r")
			u.must(tm.Wait())
			if left := u.grep(password) != ""; left != (answer == "n") || strings.Contains(tm.Output(0), password) || !tm.Cooked() {
				u.Errorf("after %q:\n%s", answer, tm.Text())
			}
		}
	})
}

func TestForgetAsksOnTheTerminalAboutAPipedSecret(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.run("it is " + password + "\n")
		tm := term.Start(u, u.program("sh", "-c", "echo "+password+` | "$0" forget`, testkit.Binary(u)), 80, 24)
		tm.Await("[y/N]")
		tm.Send("y\r")
		u.must(tm.Wait())
		u.wantLog("user: it is [redacted]", "unii: Done.")
	})
}

func TestForgetAndRepairNeedTheChatClosed(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.start().ask("hello")
		u.wantIn(u.fail(password, "forget", "--yes"), "is open already")
		u.wantIn(u.fail("", "check", "--repair"), "is open already")
		u.wantIn(u.run("", "check"), "is whole: 2 messages")
	})
}

func TestRepairHasStandInsAndLostLinesWrittenAgain(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.api.Always(fakeapi.Summary, fakeapi.Say("No.").Stop("refusal"))
		u.run(strings.Repeat("long ", 200) + "\nshort\n")
		days, _ := filepath.Glob(u.path("tree/*"))
		u.write(days[0], strings.Replace(u.read(days[0]), `"user: short"`, `"user: sh`, 1))
		u.wantIn(u.fail("", "check"), "1 line missing under 2+2", "stand-in excerpt", "mugen check --repair")

		u.api.Always(fakeapi.Summary, fakeapi.Say("a true summary"))
		u.wantIn(u.run("", "check", "--repair"), "Repaired 1 fault.")
		u.run("")
		u.wantIn(u.run("", "show", "0+4", "--depth", "2"), "0+1|user: a true summary", "2+1|user: short")
		u.wantNotIn(u.run("", "check"), "stand-in")
	})
}
