package importer_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"mugen/internal/chat"
	"mugen/internal/history/importer"
)

func TestConversationsComeOldestFirstWithTheirDates(t *testing.T) {
	r := newRig(t)
	r.write("a.json", "["+webChat("late", 30, "c")+","+webChat("early", 0, "a", "b")+"]")
	r.write("b.jsonl", prompt("u", "", 10, "between"))
	r.expect(`note: Claude chat "early"`, "user: a", "unii: b", kiln, "user: between", `note: Claude chat "late"`, "user: c")
	for i, minute := range []int{0, 0, 1, 10, 10, 30, 30} {
		if m := r.logged[i]; !m.Date.Equal(at(minute)) || !m.Imported {
			t.Errorf("message %d is %+v, want it imported and dated %v", i, m, at(minute))
		}
	}
}

func TestSpellingsOfADate(t *testing.T) {
	for _, date := range []string{`"2025-03-01 09:00:00Z"`, `"2025-03-01T10:00:00.000+0100"`, `"2025-03-01T09:00:00"`, `"1740819600"`, "1740819600000", "1e30"} {
		r := newRig(t)
		path := r.write("s.jsonl", strings.Replace(prompt("u", "", 0, "a"), quoted(iso(0)), date, 1))
		r.must(os.Chtimes(path, at(5), at(5)))
		r.run()
		want := at(0)
		if date == "1e30" {
			want = at(5)
			r.expectProblems("s.jsonl:1: this conversation has no date")
		}
		if got := r.logged[1].Date; !got.Equal(want) {
			t.Errorf("%s was read as %v", date, got)
		}
	}
}

func TestOnlyWhatIsNewComesInAgain(t *testing.T) {
	long := strings.Repeat("many pages\n", 9000) + "end"
	r := newRig(t)
	r.write("c.json", webChat("c", 0, "yes", long))
	r.run()

	// The log alone remembers.
	r.must(r.st.Close())
	bare := t.TempDir()
	r.must(os.CopyFS(filepath.Join(bare, "main"), os.DirFS(filepath.Join(r.st.Dir(), "main"))))
	r.open(bare)
	r.expect()

	r.write("c.json", webChat("c", 0, "", long, "yes"))
	r.expect(`note: Claude chat "c"`, "user: yes")
}

func TestWhatUniiChatImportedIsKnownByItsNote(t *testing.T) {
	r, dataDir := newRig(t), t.TempDir()
	r.must(os.Mkdir(filepath.Join(dataDir, "main"), 0o700))
	r.must(os.WriteFile(filepath.Join(dataDir, "main", "2025-04-01.jsonl"), []byte(
		`{"kind":"note","text":"Claude chat \"c\", from 2025-03-01 04:00 (imported)","date":"2025-03-01T09:00:00.000Z","more":true,"imported":true,"i":0,"size":55}
{"kind":"user","text":"a","date":"2025-03-01T09:00:00.000Z","more":true,"imported":true,"i":1,"size":7}
{"kind":"unii","text":"b","date":"2025-03-01T09:01:00.000Z","more":true,"imported":true,"i":2,"size":5}
{"kind":"note","text":"Claude chat \"d\", from 2025-03-01 04:20 (imported)","date":"2025-03-01T09:20:00.000Z","more":true,"imported":true,"i":3,"size":55}
{"kind":"user","text":"x","date":"2025-03-01T09:20:00.000Z","imported":true,"i":4,"size":7}
`), 0o600))
	r.open(dataDir)
	r.write("c.json", webChat("c", 0, "a", "b", "new"), webChat("d", 20, "x"), webChat("d", 5, "the same title"))
	r.expect(`note: Claude chat "c"`, "user: new", `note: Claude chat "d"`, "user: the same title")
	r.expect()
}

func TestAnInterruptedImportLeavesNothing(t *testing.T) {
	r := newRig(t)
	r.write("c.json", webChat("c", 0, "a", "b"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan, err := importer.Scan(ctx, r.st, r.options)
	r.must(err)
	defer plan.Close()
	_, err = plan.Run(ctx, func(done, _ int) {
		if done == 2 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || r.st.Count() != 0 {
		t.Fatalf("got %v and %d messages", err, r.st.Count())
	}
	r.expect(`note: Claude chat "c"`, "user: a", "unii: b")
}

func TestADamagedLineIsNamedAndTheRestComesIn(t *testing.T) {
	r := newRig(t)
	r.write("s.jsonl", "\x00\x00", prompt("u", "", 0, "a"), "", `{"type":"user","mess`, strings.Repeat("[", 1<<20), reply("a", "lost", 1, "b"))
	r.expect(kiln, "user: a", "unii: b")
	r.expectProblems("s.jsonl:1: ", "s.jsonl:4: ", "s.jsonl:5: ")
}

func TestADamagedConversationIsNamedAndTheRestComeIn(t *testing.T) {
	whole := webChat("bad", 5, "{x}")
	for name, c := range map[string]struct{ damaged, line string }{
		"a lost quote":   {strings.Replace(whole, `"sender"`, `"sender`, 1), "3"},
		"a lost brace":   {strings.TrimSuffix(whole, "}"), "4"},
		"a lost bracket": {strings.TrimSuffix(whole, "]}"), "5"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write("x.json", "[", webChat("a", 0, "a")+",", c.damaged+",", webChat("b", 9, "b"), "]")
			r.expect(`note: Claude chat "a"`, "user: a", `note: Claude chat "b"`, "user: b")
			r.expectProblems("x.json:" + c.line + ": ")
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return text
		}
	}
	for name, save := range map[string]func(string) string{
		"BOM":         func(text string) string { return "\ufeff" + text },
		"CRLF":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"blank lines": func(text string) string { return "\n \n" + strings.ReplaceAll(text, "\n", "\n\n") },
		"UTF-16LE":    utf16(unicode.LittleEndian),
		"UTF-16BE":    utf16(unicode.BigEndian),
		"zstd":        func(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) },
		"zip": func(text string) string {
			var b strings.Builder
			archive := zip.NewWriter(&b)
			for name, content := range map[string]string{"export/history": text, "users.json": `[{"name":"x"}]`, "a.png": "\x89PNG"} {
				w, _ := archive.Create(name)
				fmt.Fprint(w, content)
			}
			archive.Close()
			return b.String()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write("a [copy] 無限.TXT", save(prompt("u", "", 0, "olá 無限")+"\n"+reply("a", "u", 1, "b")))
			r.write("-", save("[\n"+webChat("c", 5, "🙂")+"\n]"))
			r.expect(kiln, "user: olá 無限", "unii: b", `note: Claude chat "c"`, "user: 🙂")
			r.expectProblems()
		})
	}
}

func TestAFileThatIsNotUTF8IsNamedOnce(t *testing.T) {
	r, latin := newRig(t), strings.NewReplacer("á", "\xe1").Replace
	r.write("a.jsonl", prompt("u", "", 0, "hi"), latin(reply("a", "u", 1, "olá")), latin(prompt("v", "a", 2, "já")))
	r.write("b.json", latin("["+webChat("c", 5, "está")+"]"))
	r.expect(kiln, "user: hi", "unii: ol\uFFFD", "user: j\uFFFD", `note: Claude chat "c"`, "user: est\uFFFD")
	r.expectProblems("a.jsonl:2: this text is not UTF-8", "b.json:1: this text is not UTF-8")
}

func TestWhatIsNoHistory(t *testing.T) {
	r := newRig(t)
	notes := r.write("notes.txt", "{ not JSON")
	r.write("cut.zip", "PK\x03\x04")
	r.expect()
	r.expectProblems("cut.zip: the archive is damaged")

	r.options.Paths = []string{r.write("settings.json", `{"theme":"dark"}`)}
	r.expect()
	r.expectProblems("settings.json: holds no history")

	_, err := importer.Scan(t.Context(), r.st, importer.Options{Paths: []string{notes + ".gone"}})
	if !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "notes.txt.gone") {
		t.Errorf("a missing path gave %v", err)
	}
}

func TestAnOverlongMessageIsClipped(t *testing.T) {
	r := newRig(t)
	r.write("s.jsonl", prompt("u", "", 0, "head"+strings.Repeat("x", chat.MaxMessageBytes)+"tail"), reply("a", "u", 1, "b"))
	got := r.run()
	if len(got) != 3 || len(got[1]) > chat.MaxMessageBytes || !strings.HasPrefix(got[1], "user: head") || !strings.HasSuffix(got[1], "tail") {
		t.Errorf("imported %.40q", got)
	}
	r.expectProblems("s.jsonl:1: a message of over 16 MB")
}

func TestTheEstimateCountsLeavesMergesAndContext(t *testing.T) {
	r := newRig(t)
	r.write("c.json", webChat("c", 0, slices.Repeat([]string{strings.Repeat("x", 2000)}, 7)...))
	r.run()
	// Seven leaves and six merges: the note and the first summary fit in one line.
	context, _ := r.options.Compactor.Dollars(chat.Usage{CacheRead: 13 * 24_000 / 4}, 24_000/4)
	if e := r.preview.Estimate; e.Calls != 13 || math.Abs(e.Dollars/context-4.5) > 1.5 {
		t.Errorf("estimated %+v, of which the context is about $%f", e, context)
	}
}

func TestOwnHistories(t *testing.T) {
	r := newRig(t)
	t.Setenv("HOME", r.dir)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", filepath.Join(r.dir, "elsewhere"))
	if _, err := importer.OwnHistories(); err == nil || !strings.Contains(err.Error(), "elsewhere/sessions") {
		t.Errorf("with no history: %v", err)
	}
	r.write(".claude/projects/-src-kiln/s.jsonl", prompt("u", "", 0, "a"))
	r.write(".codex/sessions/unused.jsonl", rollout...)
	r.write("elsewhere/archived_sessions/r.jsonl", rollout[0], codexSays("user", 5, "b"))
	var err error
	r.options.Paths, err = importer.OwnHistories()
	r.must(err)
	r.expect(kiln, "user: a", loom, "user: b")
}
