package export_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/history/export"
	"mugen/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) *store.Store {
	noon := time.Date(2026, 5, 4, 12, 0, 0, 0, time.UTC)
	st := must(store.Open(t.TempDir(), store.Options{Now: func() time.Time { return noon }}))
	t.Cleanup(func() { st.Close() })
	return st
}

func TestJSONBesideARunningChat(t *testing.T) {
	st, page := newStore(t), strings.Repeat("x", chat.PageChars)
	must(st.Append(chat.Message{Kind: chat.User, Text: "fix <a>\n"}))
	must(st.Append(chat.Message{Kind: chat.Reply, Text: page + "y"}))
	check(t, st.AddNodes(chat.Node{Span: chat.Span{N: 2}, Text: "both"}, chat.Node{Span: chat.Leaf(0), Text: "first"}))
	must(st.Log("BraveOtter").Append(chat.Message{Kind: chat.Note, Text: "subagent"}))
	reader := must(store.OpenReader(st.Dir(), nil))
	defer reader.Close()

	var b strings.Builder
	check(t, export.JSON(&b, reader, nil))
	want := `{"messages":[
{"id":0,"kind":"user","text":"fix <a>\n","date":"2026-05-04T12:00:00.000Z"},
{"id":1,"kind":"unii","text":"PAGE","date":"2026-05-04T12:00:00.000Z","more":true},
{"id":2,"kind":"unii","text":"y","date":"2026-05-04T12:00:00.000Z"}
],"summaries":[
{"id":0,"n":1,"text":"first"},
{"id":0,"n":2,"text":"both"}
],"agents":{"BraveOtter":[
{"id":0,"kind":"note","text":"subagent","date":"2026-05-04T12:00:00.000Z"}
]}}
`
	if got := strings.Replace(b.String(), page, "PAGE", 1); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// A peer may have logged the key, or mugen before the key was its own.
func TestAKeyInTheLogIsNotExported(t *testing.T) {
	const key = "dummy-key-for-tests"
	st := newStore(t)
	for range 2 {
		must(st.Append(chat.Message{Kind: chat.User, Text: "use " + key}))
	}
	check(t, st.AddNodes(chat.Node{Span: chat.Span{N: 2}, Text: "uses " + key}))
	must(st.Log("BraveOtter").Append(chat.Message{Kind: chat.Note, Text: key}))
	t.Setenv("ANTHROPIC_API_KEY", key)

	var b strings.Builder
	check(t, export.JSON(&b, st, nil))
	page := string(must(os.ReadFile(must(export.Tree(st, []chat.Span{{N: 2}})))))
	for name, text := range map[string]string{"JSON": b.String(), "page": page} {
		if strings.Contains(text, key) || !strings.Contains(text, "uses [redacted]") {
			t.Errorf("the %s has the key, or lacks the line", name)
		}
	}
}

func TestFileIsPrivateEvenIfTheOldOneWasNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), export.DefaultFile)
	check(t, os.WriteFile(path, nil, 0o644))
	check(t, export.File(newStore(t), path, nil))
	if text, mode := must(os.ReadFile(path)), must(os.Stat(path)).Mode(); !json.Valid(text) || mode != 0o600 {
		t.Errorf("wrote %q with mode %v", text, mode)
	}
}

func TestFileNamesThePathItCannotWrite(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "out.json")} {
		if err := export.File(newStore(t), path, nil); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyAnExportIsReplaced(t *testing.T) {
	const first = `{"id":0,"kind":"user","text":"hi","date":"2026-05-04T12:00:00.000Z"}`
	st := newStore(t)
	must(st.Append(chat.Message{Kind: chat.User, Text: "new"}))
	for old, replaced := range map[string]bool{
		`{"messages":[` + first + `],"summaries":[],"agents":{}}`: true,
		`{"messages":[` + "\n" + `],"summaries":[],"agents":{}}`:  true,
		`{"account":{"id":"a"},"messages":[` + first + `]}`:       true,
		"\uFEFF{\r\n  \"messages\": [\r\n" + first + "]}":         true,
		"# My notes\n": false,
		`{"messages":[{"role":"user","content":"a request that I have saved"}]}`: false,
		`{"messages":[]}`: false,
		first:             false,
	} {
		path := filepath.Join(t.TempDir(), "notes")
		check(t, os.WriteFile(path, []byte(old), 0o600))
		err := export.File(st, path, nil)
		if kept := string(must(os.ReadFile(path))) == old; kept == replaced || (err == nil) != replaced {
			t.Errorf("%q: kept is %v, and the error %v", old, kept, err)
		}
	}
}

func TestAnEmptyChatDoesNotReplaceAnExport(t *testing.T) {
	st, path := newStore(t), filepath.Join(t.TempDir(), export.DefaultFile)
	must(st.Append(chat.Message{Kind: chat.User, Text: "years of work"}))
	check(t, export.File(st, path, nil))
	if err := export.File(newStore(t), path, nil); err == nil || !strings.Contains(string(must(os.ReadFile(path))), "years of work") {
		t.Errorf("the export is gone, and the error is %v", err)
	}
}

func TestThePageReplacesOnlyAPage(t *testing.T) {
	st := newStore(t)
	must(export.Tree(st, nil))
	path := must(export.Tree(st, nil))
	check(t, os.WriteFile(path, []byte("<title>my family</title>"), 0o600))
	if _, err := export.Tree(st, nil); err == nil {
		t.Error("the user's page was replaced")
	}
}

func TestOnlyTheUsersWordsAreExportedAsTheirs(t *testing.T) {
	st := newStore(t)
	must(st.Append(chat.Message{Kind: chat.User, Text: "sum up\nthe data", Piped: 2}))
	must(st.Append(chat.Message{Kind: chat.User, Text: "only data", Piped: 1}))
	must(st.Log("BraveOtter").Append(chat.Message{Kind: chat.User, Text: "dig"}))
	var out strings.Builder
	check(t, export.JSON(&out, st, nil))
	out.Write(must(os.ReadFile(must(export.Tree(st, nil)))))
	for _, want := range []string{
		`"kind":"user","text":"sum up\n","piped":"the data"`, `"kind":"user","text":"","piped":"only data"`, `"kind":"task","text":"dig"`,
		`"label":"user","text":"sum up\npiped: the data"`, `"label":"piped","text":"only data"`,
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("neither the JSON nor the page has %s", want)
		}
	}
}
