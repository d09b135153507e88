package scenario_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

func TestAnswerSentAsThinkingIsRemembered(t *testing.T) {
	const question, answer = "which port does it use?", "It uses 8080. That is set in app.toml. I will go on with the build."
	onBoth(t, func(u *user) {
		u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
			switch {
			case strings.Contains(r.News(), question):
				return fakeapi.Think(answer).Call("shell", `{"command":"true"}`)
			case strings.Contains(r.Body, answer):
				return fakeapi.Think("All is built.").Say("Built.")
			}
			return fakeapi.Think("Not built yet.").Call("shell", `{"command":"true"}`)
		})
		u.export("MUGEN_PLAIN=1", "TERM=xterm-256color")
		terminal := term.Start(u, u.command(), 120, 40)
		terminal.Await("λ")
		terminal.Send("build it\r")
		terminal.Await("tool: shell")
		terminal.Send(question + "\r")
		terminal.Await("unii: Built.")
		terminal.Send("\x04")
		u.must(terminal.Wait())
		if got := u.logged(chat.Reply); !slices.Equal(got, []string{answer, "Built."}) {
			u.Errorf("the log has the replies %q", got)
		}
	})
}

func TestOlderModelsAnswer(t *testing.T) {
	onBoth(t, func(u *user) {
		u.export("MUGEN_COMPACTOR=claude-haiku-4-5")
		u.api.Always(fakeapi.Turn, fakeapi.Say("Here."))
		u.run("/model claude-sonnet-4-5\n" + strings.Repeat("A long message. ", 100) + "\n/model claude-opus-4-6:xhigh\nand you?\n")
		if got := u.logged(chat.Reply); !slices.Equal(got, []string{"Here.", "Here."}) || len(u.api.Requests(fakeapi.Summary)) == 0 {
			u.Errorf("the replies are %q, with %d summaries", got, len(u.api.Requests(fakeapi.Summary)))
		}
	})
}

func TestSearchThatIsSwitchedOffIsSaidOnce(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
			if slices.Contains(r.Tools, "web_search") {
				return fakeapi.Status(http.StatusBadRequest, "Web search is not enabled for this organization.")
			}
			return fakeapi.Say("Done.")
		})
		got := u.try("one\ntwo\n")
		if len(u.logged(chat.Reply)) != 2 || strings.Count(got.stderr, "without web search") != 1 {
			u.Errorf("mugen gave %+v", got)
		}
	})
}

func TestSearchThatIsBilledManyTimesOverIsNoLongTurn(t *testing.T) {
	onOne(t, "api", func(u *user) {
		search := fakeapi.Reply{}.Search("go", "Go", "https://go.example").InnerInput(330_000)
		u.api.Script(fakeapi.Turn, fakeapi.Shell("true"), search.Call("shell", `{"command":"true"}`))
		u.run("any news?\n")
		u.wantIn(u.lastRequest(fakeapi.Turn).Body, "encrypted_content")
	})
}
