package store_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// line spells a user's message as a peer would. extra comes after its text.
func line(id int, text, extra string) string {
	return fmt.Sprintf(`{"kind":"user","text":"%s"%s,"i":%d,"size":%d,"date":"2026-10-20T01:02:03.000Z"}`+"\n", text, extra, id, 6+len(text))
}

func TestFilesAreSpeltAsJavaScriptWould(t *testing.T) {
	r := newRig(t).open()
	r.say("é\t<&>\u2028\x1b\"")
	_, err := r.Import("ChatGPT", imported("old", "older"))
	r.must(err)
	r.must(r.AddNodes(chat.Node{Span: chat.Span{N: 2}, Text: "ü\n"}))
	r.must(r.SaveView(store.View{Parts: []chat.Span{{N: 2}, {ID: 2, N: 1}}, Turn: true}))
	for name, want := range map[string]string{
		mainFile: `{"kind":"user","text":"é\t<&>` + "\u2028" + `\u001b\"","i":0,"size":17,"date":"2026-10-21T17:22:03.120Z","crc":"7e0d7d32"}
{"kind":"unii","text":"old","date":"2023-01-02T03:04:05.000Z","more":true,"imported":true,"i":1,"size":7,"source":"ChatGPT","crc":"d04e366f"}
{"kind":"unii","text":"older","date":"2023-01-02T03:04:05.000Z","imported":true,"i":2,"size":9,"crc":"17604b75"}
`,
		treeFile: `{"l":1,"i":0,"text":"ü\n","size":3,"upto":1672628645000,"crc":"312a5603"}` + "\n",
		"view.json": `{"parts":[[1,0],[0,2]],"batch":false,"seen":{"parts":[],"batch":false},"pick":null,"goal":null,` +
			`"work":["mugen's turn"],"main":[0,0],"tree":[0,0]}`,
		"import.json": `{"a":1,"b":3,"said":2,"spent":0,"why":null}` + "\n",
	} {
		if got := r.read(name); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestEverythingIsPrivate(t *testing.T) {
	r := newRig(t)
	r.dir = r.path("new/chat")
	work(r.open().Store, new(promises), &r.now)
	r.close()
	r.must(filepath.WalkDir(r.dir, func(path string, e fs.DirEntry, _ error) error {
		info, err := e.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestLongTextIsPagedAndRejoined(t *testing.T) {
	r := newRig(t).open()
	long := strings.Repeat("a line\n", 5000) + strings.Repeat("😀", 20_000)
	r.say("before", long, "after")
	r.open().wantTexts(r.Store, "before", long, "after")
	middle, err := r.Message(2)
	r.must(err)
	head, err := r.Head(3)
	r.must(err)
	if r.Count() != 6 || middle.Text != long || head.ID != 1 || head.Pages != 4 || !head.More {
		t.Errorf("%d ids; the head is %d+%d", r.Count(), head.ID, head.Pages)
	}
}

func TestWhatPeersWriteIsRead(t *testing.T) {
	const more = `,"more":true`
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"lines without an id":     {map[string]string{mainFile: line(0, "a", "") + `{"act":"x"}` + "\n" + line(1, "b", "")}, []string{"a", "b"}},
		"unknown keys":            {map[string]string{mainFile: line(0, "a", `,"of":"x","page":[1],"act":7`)}, []string{"a"}},
		"pages":                   {map[string]string{mainFile: line(0, "a", more) + line(1, "b", "")}, []string{"ab"}},
		"pages never committed":   {map[string]string{mainFile: line(0, "a", "") + line(1, "b", more)}, []string{"a"}},
		"ids used again":          {map[string]string{"main/2026-10-20.jsonl": line(0, "x", more) + line(1, "y", more), mainFile: line(0, "a", "")}, []string{"a"}},
		"an import is not joined": {map[string]string{mainFile: line(0, "a", more+`,"imported":true`) + line(1, "b", `,"imported":true`)}, []string{"a", "b"}},
		"junk in the middle":      {map[string]string{mainFile: line(0, "a", "") + `{"kind":"us` + "\n" + line(1, "b", "")}, []string{"a", "b"}},
		"their indexes":           {map[string]string{mainFile: line(0, "a", ""), "main.idx": strings.Repeat("\x07", 64), "idx.json": `{"v":1,"main":[20747,9999]}`}, []string{"a"}},
		"a BOM, CRLF, blanks":     {map[string]string{mainFile: "\uFEFF" + strings.ReplaceAll(line(0, "a", "")+"\n"+line(1, "b", ""), "\n", "\r\n")}, []string{"a", "b"}},
		"no final newline":        {map[string]string{mainFile: strings.TrimSpace(line(0, "a", ""))}, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for name, text := range c.files {
				r.write(name, text)
			}
			r.wantTexts(r.reader(), c.want...)
			r.open().say("ours")
			r.open().wantTexts(r.Store, append(c.want, "ours")...)
			r.wantWhole()
			if !strings.HasPrefix(r.read(mainFile), c.files[mainFile]) {
				t.Error("the log was rewritten")
			}
		})
	}
}

func TestPeerMayAppendToAnOlderDay(t *testing.T) {
	r := newRig(t).open()
	r.say("a")
	r.now = r.now.AddDate(0, 0, 1)
	r.say("b")
	r.close()
	r.write(mainFile, r.read(mainFile), line(2, "c", ""))
	r.open().wantTexts(r.Store, "a", "b", "c")
}

func TestTornTailIsReportedAndLeavesValidUTF8(t *testing.T) {
	r := newRig(t)
	r.write(mainFile, line(0, "a", ""), `{"kind":"user","text":"`+"😀"[:2])
	r.open().say("b")
	r.wantIn(strings.Join(r.Warnings(), "\n"), mainFile, "byte 76")
	r.open().wantTexts(r.Store, "a", "b")
	if !utf8.ValidString(r.read(mainFile)) {
		t.Error("half a character is left")
	}
}

func TestLogSavedAsUTF16IsNamed(t *testing.T) {
	r := newRig(t)
	r.write(mainFile, utf16(line(0, "a", "")))
	_, err := store.Open(r.dir, store.Options{})
	r.wantIn(fmt.Sprint(err), today, "UTF-16")
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestViewAsPeersAndEditorsSaveIt(t *testing.T) {
	const file = `{
  "parts": [[1,0],[0,2]], "timers": [ 1 ], "goal": "ship",
  "pick": {"vendor": "claude-api", "model": "sonnet-5.5", "effort": "low", "speed": "slow"},
  "work": ["Unii's turn", "BraveOtter"], "main": [20747, 99]
}`
	parts := []chat.Span{{N: 2}, {ID: 2, N: 1}}
	want := store.View{Parts: parts, Seen: parts, Goal: "ship", Pick: chat.Pick{Model: "sonnet-5.5", Effort: "low"}, Turn: true, Agents: []string{"BraveOtter"}}
	for _, saved := range []string{file, "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n") + "\r\n\r\n", utf16(file)} {
		r := newRig(t)
		r.write("view.json", saved)
		got, _ := r.open().LoadView()
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v from %q", got, saved)
		}
		r.must(r.SaveView(got))
		r.wantIn(r.read("view.json"), `"timers":[1]`, `"main":[0,0]`)
	}
}

func TestDamagedViewIsKeptAside(t *testing.T) {
	r := newRig(t)
	r.write("view.json", `{"goal":"ship",`)
	r.wantIn(strings.Join(r.open().Warnings(), ""), "view.json.bad")
	r.wantIn(r.read("view.json.bad"), "ship")
}

func TestClockChangesNothing(t *testing.T) {
	r := newRig(t).open()
	start := r.now
	var want []string
	for _, now := range []time.Time{
		start, start.AddDate(0, 0, -3), start.In(time.FixedZone("east", 14*3600)), start.In(time.FixedZone("west", -12*3600)),
		start.AddDate(0, 0, 2), time.Unix(0, 0), {}, start,
	} {
		r.now, want = now, append(want, now.String())
		r.say(now.String())
	}
	r.close()
	r.must(os.Remove(r.path("main.idx")))
	r.open().wantTexts(r.Store, want...)
	days, _ := fs.Glob(os.DirFS(r.path("main")), "*")
	if !slices.Equal(days, []string{today, "2026-10-22.jsonl", "2026-10-23.jsonl"}) {
		t.Errorf("the files are %q", days)
	}
}

func TestOneWriterAndAnyReaders(t *testing.T) {
	t.Setenv("TMUX_PANE", "%3")
	r := newRig(t).open()
	r.say("a")
	_, err := store.Open(r.dir, store.Options{})
	if _, locked := errors.AsType[*store.LockedError](err); !locked {
		t.Fatal(err)
	}
	r.wantIn(err.Error(), fmt.Sprintf("is open already, by mugen %d in tmux pane %%3", os.Getpid()))

	reader := r.reader()
	r.say("b")
	r.wantTexts(reader, "a")
	r.must(reader.Refresh())
	r.wantTexts(reader, "a", "b")
	if _, err := reader.Append(chat.Message{Kind: chat.User}); err == nil {
		t.Error("a reader wrote")
	}
}

func TestFailedImportLeavesNothing(t *testing.T) {
	r := newRig(t).open()
	r.say("a")
	before := r.read(mainFile)
	_, err := r.Import("Codex", func(yield func(chat.Message, error) bool) {
		imported(strings.Repeat("x", 3<<20))(yield)
		yield(chat.Message{}, os.ErrInvalid)
	})
	if !errors.Is(err, os.ErrInvalid) || r.read(mainFile) != before || len(r.Imports()) > 0 {
		t.Errorf("error %v, imports %v", err, r.Imports())
	}
}

func TestCredentialsAndBadBytesAreNotStored(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "sk-ant-dummy-0123456789")
	r := newRig(t).open()
	r.say("key sk-ant-dummy-0123456789 \xff")
	r.open().wantTexts(r.Store, "key [redacted] \uFFFD")
}

func TestHistoryKeepsAnyEntry(t *testing.T) {
	r := newRig(t).open()
	want := []string{"plain", "two\nlines", `"quoted"`, strings.Repeat("long ", 30_000), "\uFEFFmarked"}
	for _, entry := range slices.Concat([]string{"oldest"}, want) {
		r.must(r.AddHistory(entry))
	}
	if got, err := r.History(len(want)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.40q, %v", got, err)
	}
}

func TestAsidesAreFoundByPlace(t *testing.T) {
	r := newRig(t).open()
	for id := range 300 {
		_, err := r.Log("").AddAside(chat.Aside{Kind: chat.Thought, Text: strings.Repeat("hm ", id)})
		r.must(err)
		r.say("a")
	}
	for _, from := range []int{0, 1, 150, 298} {
		got, err := r.Log("").Asides(from, from+2)
		if err != nil || len(got) != 2 || got[0].At != from || len(got[1].Text) != 3*(from+1) {
			t.Errorf("from %d: %d asides, %v", from, len(got), err)
		}
	}
}

func TestNamesCannotLeaveTheirFolder(t *testing.T) {
	r := newRig(t).open()
	if _, err := r.Log("../main").Append(chat.Message{Kind: chat.Note}); err == nil {
		t.Error("an agent's name was a path")
	}
	if _, err := r.Append(chat.Message{Kind: chat.User, Images: []string{"../../lock"}}); err == nil {
		t.Error("an image's name was a path")
	}
}

func TestPipedDataKeepsItsPlaceAcrossPages(t *testing.T) {
	lines, oneLine := strings.Repeat("a line\n", 10_000), strings.Repeat("x", chat.PageChars+9)+"\n"
	fullPage := strings.Repeat("x", chat.PageChars-1) + "\n"
	for _, written := range []string{"", "count these\n", lines, oneLine, fullPage} {
		r := newRig(t).open()
		sent := chat.Message{Kind: chat.User, Text: written + strings.ToUpper(oneLine+lines), Piped: strings.Count(written, "\n") + 1}
		logged, err := r.Append(sent)
		r.must(err)
		read, err := r.open().Message(r.Count() - 1)
		r.must(err)
		var fromPages string
		for page, err := range r.Log("").All() {
			r.must(err)
			own, _ := page.Split()
			fromPages += own
		}
		if logged.Piped != sent.Piped || read.Piped != sent.Piped || fromPages != written {
			t.Errorf("line %d was logged as %d and read as %d; the pages have %d bytes of %d as the user's",
				sent.Piped, logged.Piped, read.Piped, len(fromPages), len(written))
		}
	}
}

// testdata/first-release was written by mugen before records had checksums.
func TestAChatOfTheFirstReleaseOpensWhole(t *testing.T) {
	r := newRig(t)
	r.must(os.CopyFS(r.dir, os.DirFS("testdata/first-release")))
	before := r.wantWhole()
	if before.Messages != 13 || before.Summaries != 23 || before.AgentLogs != 1 || len(before.Notes) > 0 {
		t.Errorf("%+v", before)
	}
	r.open().say("and now")
	r.wantIn(strings.Join(texts(t, r.open().Log("")), "\n"), "olá <&>", "have the sheep counted", "and now")
	if after := r.wantWhole(); after.Messages != before.Messages+1 || len(after.Notes)+len(r.Warnings()) > 0 {
		t.Errorf("%+v, with the warnings %q", after, r.Warnings())
	}
}
