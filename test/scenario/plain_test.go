package scenario_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

func TestPrintTakesPipedInputAndGivesOnlyTheFinalReply(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Say("Let me see.").Call("shell", `{"command":"true"}`), fakeapi.Say("Looks \x1b[31mfine."))
		o := u.try("-old\n+new\n", "-p", "review this")
		if o.exit != 0 || o.stderr != "" || !regexp.MustCompile(`^Looks [^\x1b\n]*fine\.\n$`).MatchString(o.stdout) {
			u.Errorf("got %#v", o)
		}
		u.wantLog("user: review this\n\n-old\n+new", "unii: Let me see.", "tool: shell", "echo: ", "unii: Looks")
	})
}

func TestAPipeTakesALineOrAFenceAtATime(t *testing.T) {
	onBoth(t, func(u *user) {
		printed := u.run("\uFEFFone\r\n\r\n\"\"\"\r\ntwo\r\n\r\nthree\r\n\"\"\"\r\nno line end")
		if want := "user: one\nunii: Done.\nuser: two\n\nthree\nunii: Done.\nuser: no line end\nunii: Done.\n"; printed != want {
			u.Errorf("it prints %q, want %q", printed, want)
		}
	})
}

func TestLineModeTakesAMessageDuringATurn(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_PLAIN=1", "TERM=xterm-256color")
		u.api.Script(fakeapi.Turn, fakeapi.Shell("echo > ~/began; sleep 3600"), fakeapi.Say("Switched\nto tea."))
		terminal := term.Start(u, u.command(), 120, 40)
		terminal.Await("Type a message", "λ")
		terminal.Send("make coffee\r")
		terminal.Until("the command", func() bool { return len(lines(u.home+"/began")) == 1 })
		terminal.Send("tea instead\r")
		terminal.Await("your message waits")
		terminal.Send("/now\r")
		terminal.Await("unii: Switched\nto tea.\nλ")
		terminal.Send("\x04")
		u.must(terminal.Wait())
		u.wantNotIn(terminal.Output(0), "\x1b")
		u.wantIn(u.lastRequest(fakeapi.Turn).News(), "(cut in ", "tea instead")
		u.wantLog("user: make coffee", "tool: shell", "echo: ", "user: tea instead", "unii: Switched\nto tea.")
	})
}

func TestHelpAndStatusAskNoModel(t *testing.T) {
	onBoth(t, func(u *user) {
		payer := map[string]string{"api": "API", "claude": "Claude plan"}[u.wire]
		u.wantIn(u.run("/help\n/status\n"), "/goal", "/usage", "/quit", payer)
		u.wantIn(u.run("", "--help"), "--api", "--print", "doctor")
		u.wantLog()
		if requests := u.api.Total(fakeapi.Turn).Requests; requests > 0 {
			u.Errorf("there were %d requests", requests)
		}
	})
}

func TestUsageAgreesWithTheServicesBill(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_JOBS=1")
		u.wantIn(u.run("", "usage"), "No calls")
		u.api.Script(fakeapi.Turn, call("spawn", object{"tasks": []string{"help"}}), fakeapi.Say(prose(20_000)))
		u.api.Script(fakeapi.Agent, fakeapi.Shell("true"))
		u.run("/goal write a book\n")

		report := u.run("", "usage")
		if inChat := u.run("/usage\n"); inChat != report {
			u.Errorf("/usage prints\n%s\nand mugen usage\n%s", inChat, report)
		}
		rows := regexp.MustCompile(` +`).ReplaceAllString(report, " ")
		for _, role := range []fakeapi.Kind{fakeapi.Turn, fakeapi.Agent, fakeapi.GoalCheck, fakeapi.Summary} {
			billed := u.api.Total(role)
			u.wantIn(rows, fmt.Sprintf("\n%s %s %d%% %s %.2f", role,
				chat.Tokens(billed.Prompt()), 100*billed.Read/billed.Prompt(), chat.Tokens(billed.Output), billed.Dollars))
		}
		if strings.Contains(report, "the API's equivalent") != (u.wire == "claude") {
			u.Errorf("it is wrong about who pays:\n%s", report)
		}
	})
}
