package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/term"
)

// dayFile returns the path of the chat's first day.
func (u *user) dayFile() string {
	u.Helper()
	days, _ := filepath.Glob(u.path("main/*"))
	if len(days) == 0 {
		u.Fatal("there is no log")
	}
	return days[0]
}

func TestATurnWaitsWhileItsLogIsAwayAndGoesOnWhenItIsBack(t *testing.T) {
	for name, c := range map[string]struct {
		path      func(*user) string
		complaint string
	}{
		"today's log":  {(*user).dayFile, ".jsonl is missing"},
		"the data dir": {func(u *user) string { return u.path("") }, "~/.mugen is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(u *user) {
				u.export("TERM=dumb")
				u.run("first\n")
				path, away := c.path(u), filepath.Join(u.home, "away")
				u.api.Script(fakeapi.Turn, call("shell", object{"command": fmt.Sprintf("mv %q %q", path, away)}), fakeapi.Say("All tidy."))
				terminal := term.Start(u, u.command(), 400, 40)
				terminal.Await("λ")
				terminal.Send("tidy up\r")
				terminal.Until("a complaint", func() bool {
					return strings.Contains(terminal.Text(), "put it back") || strings.Contains(terminal.Text(), "All tidy.")
				})
				u.wantIn(terminal.Text(), c.complaint)
				if _, err := os.Stat(path); err == nil {
					u.Fatalf("%s was made again", path)
				}

				u.must(os.Rename(away, path))
				terminal.Await("All tidy.\nλ")
				terminal.Send("\x04")
				u.must(terminal.Wait())
				u.wantLog("user: first", "unii: Done.", "user: tidy up", "tool: shell", "echo: ", "unii: All tidy.")
			})
		})
	}
}

func TestAMessageIsRefusedWhileTheLogIsCut(t *testing.T) {
	onOne(t, "api", func(u *user) {
		mugen := u.start()
		mugen.ask("first")
		whole := u.read(u.dayFile())
		u.write(u.dayFile(), lines(u.dayFile())[0])
		mugen.send("second")
		u.wantIn(mugen.finish(1), "was cut", "put it back")
		u.wantIn(u.fail("", "check"), "1 message missing")
		u.write(u.dayFile(), whole)
	})
}

func TestASecondMugenIsRefusedWithoutTheLockFile(t *testing.T) {
	onOne(t, "api", func(u *user) {
		mugen := u.start()
		mugen.ask("first")
		u.must(os.Remove(u.path("lock")))
		u.wantIn(u.fail("", "-p", "me too"), "is open already")
		mugen.ask("second")
		u.wantLog("user: first", "unii: Done.", "user: second", "unii: Done.")
	})
}

func TestAfterAnOlderLogIsPutBackNoLineStandsForAnotherMessage(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.api.Always(fakeapi.Summary, fakeapi.Say("about walruses"))
		u.run("first\n")
		older := u.read(u.dayFile())
		u.run(strings.Repeat("walrus ", 200) + "\n")
		u.write(u.dayFile(), older)
		u.wantIn(u.run("", "check", "--repair"), "2 messages missing")

		u.write(filepath.Join(u.home, ".claude/projects/-src-shop/s.jsonl"), claudeSession)
		u.run("", "import", "--yes")
		for _, index := range []string{"main.idx", "tree.idx", "counts.json"} {
			u.must(os.RemoveAll(u.path(index)))
		}
		u.wantIn(u.run("", "show", "2+2"), "about walruses")
		u.wantIn(u.run("", "show", "2"), "was lost", "about walruses")
	})
}

func TestNothingIsPaidToSummarizeWhatIsLost(t *testing.T) {
	onOne(t, "api", func(u *user) {
		const record = `{"kind":"user","text":"hi","i":%d,"size":8,"date":"2026-10-20T01:02:03.000Z"}` + "\n"
		u.write(u.path("main/2026-10-20.jsonl"), fmt.Sprintf(record+record, 0, 127))
		u.run("")
		if paid := len(u.api.Requests(fakeapi.Summary)); paid > 2 {
			u.Errorf("%d summaries were paid for", paid)
		}
		u.run("", "check", "--repair")
	})
}

func TestOneFlippedDigitIsOneDamagedRecord(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.run("first\nsecond\n")
		u.write(u.dayFile(), strings.Replace(u.read(u.dayFile()), `"i":2`, `"i":9`, 1))
		u.wantIn(u.fail("", "check"), "message 2 is damaged: its id reads 9", "found 1 fault")
		u.run("third\n")
		u.wantLog("user: first", "unii: Done.", "user: second", "unii: Done.", "user: third", "unii: Done.")
		u.wantIn(u.run("", "check", "--repair"), "Repaired 1 fault.")
	})
}

func TestExportLeavesOtherFilesAlone(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.run("first\n/export\n/export\n")
		for _, name := range []string{"notes.md", "mugen-memory.json"} {
			u.write(filepath.Join(u.home, name), "my notes")
			u.wantIn(u.fail("", "export", name), name, "not an export")
		}
		o := u.try("/export\n")
		u.wantIn(o.stdout+o.stderr, "not an export")
		u.wantNotIn(o.stdout+o.stderr, "Wrote")
		u.wantIn(u.read(filepath.Join(u.home, "mugen-memory.json")), "my notes")
	})
}
