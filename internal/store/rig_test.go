package store_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
)

const (
	today    = "2026-10-21.jsonl"
	mainFile = "main/" + today
	treeFile = "tree/" + today
)

// A rig is a data dir with a clock that the test sets.
type rig struct {
	*testing.T
	dir string
	now time.Time
	*store.Store
}

func newRig(t *testing.T) *rig {
	return &rig{T: t, dir: t.TempDir(), now: time.Date(2026, 10, 21, 17, 22, 3, 120e6, time.UTC)}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// open opens the store, or closes it and opens it again.
func (r *rig) open() *rig {
	r.Helper()
	r.close()
	st, err := store.Open(r.dir, store.Options{Now: func() time.Time { return r.now }})
	r.must(err)
	r.Store = st
	r.Cleanup(func() { _ = st.Close() })
	return r
}

func (r *rig) close() {
	if r.Store != nil {
		r.must(r.Close())
		r.Store = nil
	}
}

func (r *rig) reader() *store.Store {
	r.Helper()
	st, err := store.OpenReader(r.dir, nil)
	r.must(err)
	r.Cleanup(func() { _ = st.Close() })
	return st
}

func (r *rig) say(texts ...string) {
	r.Helper()
	for _, text := range texts {
		_, err := r.Append(chat.Message{Kind: chat.User, Text: text})
		r.must(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) read(name string) string {
	r.Helper()
	data, err := os.ReadFile(r.path(name))
	r.must(err)
	return string(data)
}

func (r *rig) write(name string, text ...string) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	r.must(os.WriteFile(r.path(name), []byte(strings.Join(text, "")), 0o600))
}

func (r *rig) edit(name, old, replacement string) {
	r.Helper()
	r.wantIn(r.read(name), old)
	r.write(name, strings.Replace(r.read(name), old, replacement, 1))
}

var ourKeys = regexp.MustCompile(`(,"upto":-?\d+)?,"crc":"[0-9a-f]{8}"`)

// dropChecksums makes the closed chat one that another program wrote.
func (r *rig) dropChecksums() {
	for _, pattern := range []string{"main/*", "tree/*", "docs/agent/*"} {
		names, _ := fs.Glob(os.DirFS(r.dir), pattern)
		for _, name := range names {
			r.write(name, ourKeys.ReplaceAllString(r.read(name), ""))
		}
	}
	r.dropDerived()
}

// dropDerived leaves only what a backup is sure to have.
func (r *rig) dropDerived() {
	for _, name := range []string{"main.idx", "main.progress", "tree.idx", "tree.progress", "counts.json"} {
		r.must(os.RemoveAll(r.path(name)))
	}
}

// texts returns the whole messages of a log.
func texts(t *testing.T, log store.Log) (texts []string) {
	t.Helper()
	for id := 0; id < log.Count(); {
		m, err := log.Message(id)
		if err != nil {
			t.Fatal(err)
		}
		texts, id = append(texts, m.Text), m.End()
	}
	return texts
}

func (r *rig) wantTexts(st *store.Store, want ...string) {
	r.Helper()
	if got := texts(r.T, st.Log("")); !slices.Equal(got, want) {
		r.Fatalf("the log has %.200q, want %.200q", got, want)
	}
}

func (r *rig) wantIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Fatalf("no %q in:\n%.2000s", part, text)
		}
	}
}

func (r *rig) check(st *store.Store) *store.Report {
	r.Helper()
	report, err := st.Check(r.Context(), nil)
	r.must(err)
	return report
}

func (r *rig) wantWhole() *store.Report {
	r.Helper()
	report := r.check(r.reader())
	if len(report.Faults) > 0 {
		r.Fatalf("faults: %q", report.Faults)
	}
	return report
}

func imported(texts ...string) func(func(chat.Message, error) bool) {
	return func(yield func(chat.Message, error) bool) {
		for _, text := range texts {
			if !yield(chat.Message{Kind: chat.Reply, Text: text, Date: time.Date(2023, 1, 2, 3, 4, 5, 0, time.UTC)}, nil) {
				return
			}
		}
	}
}
