package importer_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// forEachHistory runs a test on each history in testdata, with the messages that
// it holds and those of them that the first release left out.
func forEachHistory(t *testing.T, test func(r *rig, name string, all, leftOut []string)) {
	paths, _ := filepath.Glob("testdata/*.json*")
	if len(paths) == 0 {
		t.Fatal("testdata has no histories")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(path, filepath.Ext(path))
		t.Run(filepath.Base(name), func(t *testing.T) {
			r := newRig(t)
			r.options.Paths = []string{path}
			want, err := os.ReadFile(name + ".want")
			r.must(err)
			var all, leftOut []string
			for line := range strings.Lines(string(want)) {
				message := strings.ReplaceAll(strings.TrimSpace(line[1:]), `\n`, "\n")
				if line[0] != '>' {
					all = append(all, message)
				}
				if line[0] == '+' || line[0] == '>' {
					leftOut = append(leftOut, message)
				}
			}
			test(r, name, all, leftOut)
		})
	}
}

func TestHistories(t *testing.T) {
	forEachHistory(t, func(r *rig, _ string, all, _ []string) {
		r.expectSaid(all...)
		r.expectProblems()
		r.expect()
	})
}

func TestImportingAgainAddsOnlyWhatTheFirstReleaseLeftOut(t *testing.T) {
	forEachHistory(t, func(r *rig, name string, _, leftOut []string) {
		log, err := os.ReadFile(name + ".log")
		r.must(err)
		dataDir := r.TempDir()
		r.must(os.Mkdir(filepath.Join(dataDir, "main"), 0o700))
		r.must(os.WriteFile(filepath.Join(dataDir, "main", "2025-04-01.jsonl"), log, 0o600))
		r.open(dataDir)
		r.expectSaid(leftOut...)
		r.expect()
	})
}

func TestFilesThatAreNotUnderstoodAreCountedAndNamed(t *testing.T) {
	r := newRig(t)
	r.write("a-session.jsonl", prompt("u", "", 0, "a"), claude("user", "v", "u", 1, `"message":{"parts":[{"text":"b"}]}`))
	r.write("b-export.json", "["+webChat("c", 5, "c")+`,{"turns":["d"]}]`)
	r.write("c-other-program.jsonl", `{"speaker":"me","said":"hi"}`)
	r.write("d-chats.json", `{"chats":[]}`)
	r.write("e-title-only.jsonl", `{"type":"summary","summary":"A title"}`)
	for i := range 12 {
		r.write(strings.Repeat("p", i+1)+".png", "\x89PNG")
	}
	r.expectSaid("user: a", "user: c")
	r.expectProblems("a-session.jsonl:2: this message is of no known shape", "b-export.json: what is of no known shape", "c-other-program.jsonl: holds no history")
	preview := r.preview.String()
	for _, want := range []string{"14 files not understood", "c-other-program.jsonl", "d-chats.json", "p.png", "and 2 more", "1 conversation with no text"} {
		if !strings.Contains(preview, want) {
			t.Errorf("the preview lacks %q:\n%s", want, preview)
		}
	}
}

// expectSaid is expect without the notes.
func (r *rig) expectSaid(want ...string) {
	r.Helper()
	got := slices.DeleteFunc(r.run(), func(m string) bool { return strings.HasPrefix(m, "note: ") })
	if !slices.Equal(got, want) {
		r.Fatalf("imported\n%q\nwant\n%q\nproblems: %v", got, want, r.preview.Problems)
	}
}
