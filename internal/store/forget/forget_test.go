package forget_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/store/disk"
	"mugen/internal/store/forget"
	"mugen/internal/store/record"
	"mugen/internal/testkit/faultfs"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(err error) { must(0, err) }

func ignore(_, _ int) {}

func run(t testing.TB, dir, secret string, fsys disk.FS) *forget.Plan {
	plan := must(forget.Find(t.Context(), dir, secret, ignore))
	ok(plan.Run(disk.New(fsys, fsys != nil), ignore))
	return plan
}

// messages returns a chat in which x stands in each way that it can.
func messages(x, quoted string) []string {
	return []string{
		"nothing here", "use " + x + " and " + x + ".", `shell {"command":"echo ` + quoted + `"}`,
		strings.Repeat("=", chat.PageChars-3) + x + " goes on",
	}
}

// fill puts a secret everywhere that mugen writes, and returns the dir.
func fill(t testing.TB, secret string) string {
	dir := t.TempDir()
	st := must(store.Open(dir, store.Options{}))
	defer st.Close()
	quoted := must(json.Marshal(secret))
	for _, text := range messages(secret, string(quoted[1:len(quoted)-1])) {
		must(st.Append(chat.Message{Kind: chat.User, Text: text}))
	}
	must(st.Log("BraveOtter").Append(chat.Message{Kind: chat.User, Text: secret}))
	for _, log := range []string{"", "BraveOtter"} {
		must(st.Log(log).AddAside(chat.Aside{Kind: chat.Thought, Text: secret}))
	}
	ok(st.AddNodes(chat.Node{Span: chat.Leaf(1), Text: "user: use " + secret + " and " + secret + "."}))
	ok(st.SaveView(store.View{Goal: "hide " + secret}))
	ok(st.AddHistory(secret))
	ok(st.SaveDraft(secret))
	ok(store.WriteJSON(st, "state.json", map[string][]map[string]string{"waiting": {{"text": secret}}}))
	for _, name := range []string{"output/shell-1.txt", "run/prompt", "draft.new", "rules.md", "search.db", "search.db-wal", "tree.html", "main.index"} {
		ok(disk.New(nil, false).WriteFile(filepath.Join(dir, name), []byte(secret)))
	}
	return dir
}

func read(t testing.TB, dir string) (texts []string) {
	st := must(store.OpenReader(dir, nil))
	defer st.Close()
	for id := 0; id < st.Count(); {
		m := must(st.Message(id))
		texts, id = append(texts, m.Text), m.End()
	}
	if report := must(st.Check(t.Context(), nil)); len(report.Faults)+len(report.Notes) > 0 {
		t.Fatalf("%+v", report)
	}
	return texts
}

func wantNowhere(t testing.TB, dir, text string) {
	t.Helper()
	ok(filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && strings.Contains(string(must(os.ReadFile(path))), text) {
			t.Errorf("%s still has %q", path, text)
		}
		return err
	}))
}

func TestEverySpellingGoes(t *testing.T) {
	for _, secret := range []string{"hunter2", `pa"ss\hunter2<&>`, "пароль/hunter2 😀", "first hunter2\nsecond hunter2"} {
		dir := fill(t, secret)
		plan := run(t, dir, strings.ReplaceAll(secret, "\n", "\r\n")+"\r\n", nil)
		wantNowhere(t, dir, "hunter2")
		if got := read(t, dir); !slices.Equal(got, messages("[redacted]", "[redacted]")) {
			t.Errorf("without %q the chat is %.80q", secret, got)
		}
		if places := fmt.Sprint(plan.Places); !strings.Contains(places, ".jsonl: 4 times, at id 1, 2, 3") {
			t.Errorf("%q was found in %s", secret, places)
		}
	}
}

func TestEachLongLineOfAKeyGoes(t *testing.T) {
	const key = "AAAAB3NzaC1yc2EAAAADAQABAAAB\nZm9yZ2V0IG1lIG5vdCBwbGVhc2U=\n"
	dir := fill(t, "+"+strings.ReplaceAll(key, "\n", "\n+"))
	run(t, dir, key, nil)
	for line := range strings.FieldsSeq(key) {
		wantNowhere(t, dir, line)
	}
}

func TestOnlyTheSecretChanges(t *testing.T) {
	const log = "\uFEFF" + `{ "i": 0, "size": 13, "kind": "user", "text": "2026-10", "date": "2026-10-21T17:22:03.120Z", "2026-10": [{"x": "a 2026-10"}] }` + "\r\n" +
		`{"kind":"user","text":"\u0041 stays as spelt","i":1,"size":22}` + "\n" + `{"kind":"user","text":"torn 2026-10 `
	want := strings.NewReplacer(`13`, `16`, `"text": "2026-10"`, `"text": "[redacted]"`, `a 2026-10`, `a [redacted]`, `torn 2026-10`, `torn [redacted]`).Replace(log)
	dir := t.TempDir()
	path := filepath.Join(dir, "main/2026-10-21.jsonl")
	ok(disk.New(nil, false).WriteFile(path, []byte(log)))
	run(t, dir, "2026-10", nil)
	if got := string(must(os.ReadFile(path))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOpenReaderSeesTheChange(t *testing.T) {
	dir := fill(t, "hunter2")
	st := must(store.OpenReader(dir, nil))
	defer st.Close()
	must(st.Message(1))
	run(t, dir, "hunter2", nil)
	ok(st.Refresh())
	if text := must(st.Message(1)).Text; strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}

func TestUnfitSecretsAreRefused(t *testing.T) {
	for _, secret := range []string{"", " the \n", "redacted", "\xffhunter2", strings.Repeat("x", forget.MaxBytes+1)} {
		if _, err := forget.Find(t.Context(), t.TempDir(), secret, ignore); err == nil {
			t.Errorf("%.20q was taken", secret)
		}
	}
}

func TestCrashBeforeEveryOperation(t *testing.T) {
	dir := fill(t, "hunter2")
	before, after := read(t, dir), messages("[redacted]", "[redacted]")
	fsys, points := must(faultfs.New(dir)), 0
	fsys.Before(func(op faultfs.Op) error {
		points++
		for _, crash := range faultfs.Crashes {
			wreck := t.TempDir()
			ok(fsys.Wreck(wreck, crash))
			if got := read(t, wreck); !slices.Equal(got, before) && !slices.Equal(got, after) {
				t.Fatalf("%s before %v: the chat is %.80q", crash, op, got)
			}
			run(t, wreck, "hunter2", nil)
			wantNowhere(t, wreck, "hunter2")
			ok(os.RemoveAll(wreck))
		}
		return nil
	})
	run(t, dir, "hunter2", fsys)
	wreck := t.TempDir()
	ok(fsys.Wreck(wreck, faultfs.Dropped))
	wantNowhere(t, wreck, "hunter2")
	t.Log(points, "points")
}

func TestPipedDataStaysMarkedOff(t *testing.T) {
	const secret = "first hunter2\nsecond hunter2"
	for _, filler := range []string{"", strings.Repeat("a line\n", 5000)} {
		dir := t.TempDir()
		st := must(store.Open(dir, store.Options{}))
		written := filler + "try " + secret + "\n"
		must(st.Append(chat.Message{Kind: chat.User, Text: written + "data\n" + secret, Piped: strings.Count(written, "\n") + 1}))
		ok(st.Close())
		run(t, dir, secret, nil)
		st = must(store.OpenReader(dir, nil))
		if _, piped := must(st.Message(0)).Split(); piped != "data\n[redacted]" {
			t.Errorf("the piped data is %.80q", piped)
		}
		ok(st.Close())
	}
}

func TestChecksumsStayAsRightOrWrongAsTheyWere(t *testing.T) {
	dir := fill(t, "hunter2")
	path := must(filepath.Glob(filepath.Join(dir, "main/*")))[0]
	ok(os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), "echo ", "ECHO ", 1)), 0o600))
	run(t, dir, "hunter2", nil)
	st := must(store.OpenReader(dir, nil))
	defer st.Close()
	lines, checked := 0, 0
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		lines++
		if record.Verify([]byte(strings.TrimSpace(line))) == record.Intact {
			checked++
		}
	}
	if faults := must(st.Check(t.Context(), nil)).Faults; checked != lines-1 || len(faults) != 1 || !strings.Contains(faults[0], "message 2 ") {
		t.Errorf("%d of %d lines are intact, with the faults %q", checked, lines, faults)
	}
}

func TestAFolderThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	dir := t.TempDir()
	ok(os.Symlink("main", filepath.Join(dir, "main")))
	if _, err := forget.Find(t.Context(), dir, "hunter2", ignore); err == nil {
		t.Error("the secret was said to be nowhere")
	}
}

func TestTheStateKeepsItsMeaning(t *testing.T) {
	const state = `{"dir":"/home/report/.mugen","sources":{"4":"report"},"paused":[4],"stopped":["reporter"],` +
		`"waiting":[{"text":%q,"piped":%d,"goal":%q,"paused":true}]}` + "\n"
	for secret, want := range map[string]string{
		"report":         fmt.Sprintf(state, "my [redacted]\nis due\ndata", 3, "the [redacted]"),
		"report\nis due": fmt.Sprintf(state, "my [redacted]\ndata", 2, "the report"),
	} {
		path := filepath.Join(t.TempDir(), "state.json")
		ok(os.WriteFile(path, fmt.Appendf(nil, state, "my report\nis due\ndata", 3, "the report"), 0o600))
		run(t, filepath.Dir(path), secret, nil)
		if got := string(must(os.ReadFile(path))); got != want {
			t.Errorf("without %q the state is\n%swant\n%s", secret, got, want)
		}
	}
}
