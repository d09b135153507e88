package scenario_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

const claudeSession = `{"type":"user","uuid":"a","sessionId":"s","cwd":"/src/shop","timestamp":"2025-03-04T10:00:00Z","message":{"role":"user","content":"the ledger server is called quokka-7"}}
{"type":"assistant","uuid":"b","parentUuid":"a","sessionId":"s","timestamp":"2025-03-04T10:00:05Z","message":{"id":"m","role":"assistant","content":[{"type":"text","text":"Noted."}]}}
`

func TestImportingTwiceAddsASessionOnce(t *testing.T) {
	onBoth(t, func(u *user) {
		u.run("hello\n") // on Claude Code, this leaves a transcript that must stay out
		u.write(filepath.Join(u.home, ".claude/projects/-src-shop/s.jsonl"), claudeSession)
		u.wantIn(u.fail("", "import"), "--yes")
		u.wantIn(u.run("", "import", "--yes"), "Imported ")
		u.wantIn(u.run("", "import", "--yes"), "Nothing new to import.")
		u.wantLog("user: hello", "unii: Done.", "note: Claude session in /src/shop", "user: the ledger server is called quokka-7", "ai: Noted.")
		u.wantIn(u.run("", "search", "ledger"), "2025-03-04", "quokka-7")

		u.api.Script(fakeapi.Turn, call("zoom", object{"id": 3}))
		u.run("what did I say back then?\n")
		request := u.lastRequest(fakeapi.Turn)
		u.wantIn(section(request, "chat"), "imported", "2025-03-04")
		u.wantIn(request.News(), "2025-03-04", "the ledger server is called quokka-7")
	})
}

func TestShowAndExportWorkBesideAnOpenChat(t *testing.T) {
	onOne(t, "api", func(u *user) {
		long := chat.Flatten(prose(chat.PageChars)) + " and so it ends"
		mugen := u.start()
		mugen.ask("short")
		mugen.ask(long)
		u.wantIn(u.run("", "show", "2"), long)
		u.wantIn(u.run("", "show", "0", "--count", "2"), "user: short", "unii: Done.")
		u.wantIn(u.fail("", "show", "99"), "99")

		type page struct {
			ID   int
			Kind chat.Kind
			Text string
			More bool
		}
		var exported struct{ Messages, Summaries []page }
		u.must(json.Unmarshal([]byte(u.run("", "export", "-")), &exported))
		if m := exported.Messages; len(m) != 5 || m[0] != (page{0, chat.User, "short", false}) || !m[2].More || m[2].Text+m[3].Text != long {
			u.Errorf("the export has %.100v", m)
		}
		if !slices.Contains(exported.Summaries, page{Text: "user: short"}) {
			u.Errorf("its summaries are %.100v", exported.Summaries)
		}
		mugen.finish(0)

		u.wantIn(u.run("", "export"), "Wrote mugen-memory.json")
		if u.read(filepath.Join(u.home, "mugen-memory.json")) != u.run("", "export", "-") {
			u.Error("the file differs from what is printed")
		}
	})
}
