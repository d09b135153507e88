package search_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/store/layout"
)

func indexPath(dir string) string { return filepath.Join(dir, "search.db") }

func openReader(t testing.TB, dir string) fixture {
	t.Helper()
	st, err := store.OpenReader(dir, nil)
	must(t, err)
	return with(t, st)
}

// indexed returns the closed index of a chat.
func indexed(t *testing.T, dir string, fill func(fixture)) []byte {
	t.Helper()
	f := open(t, dir)
	fill(f)
	must(t, f.index.CatchUp(t.Context(), nil))
	f.close()
	data, err := os.ReadFile(indexPath(dir))
	must(t, err)
	return data
}

func execute(t *testing.T, path, statement string) {
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	must(t, err)
}

func TestAUselessIndexIsRebuilt(t *testing.T) {
	write := func(path string, data []byte) { must(t, os.WriteFile(path, data, 0o600)) }
	other := func(n int) []byte { return indexed(t, t.TempDir(), func(f fixture) { f.pad(n) }) }
	for name, spoil := range map[string]func(path string, data []byte){
		"deleted":          func(path string, _ []byte) { must(t, os.Remove(path)) },
		"junk":             func(path string, _ []byte) { write(path, bytes.Repeat([]byte("junk"), 5000)) },
		"cut short":        func(path string, data []byte) { write(path, data[:len(data)/2]) },
		"another version":  func(path string, _ []byte) { execute(t, path, "DELETE FROM words_data; PRAGMA user_version = 99") },
		"damaged postings": func(path string, _ []byte) { execute(t, path, "DELETE FROM words_data WHERE id > 10") },
		"a longer chat's":  func(path string, _ []byte) { write(path, other(50)) },
		"a shorter chat's": func(path string, _ []byte) { write(path, other(5)) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			spoil(indexPath(dir), indexed(t, dir, func(f fixture) { f.say("axolotl"); f.pad(20) }))
			open(t, dir).finds("axolotl", 0)
		})
	}
}

func TestTheIndexMayBeDeletedWhileInUse(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	f := open(t, dir)
	f.finds("axolotl", f.say("axolotl"))
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(dir), "*", "search.db*"))
	for _, path := range files {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		must(t, os.Remove(path))
	}
	f.finds("gecko", f.say("gecko"))
	f.finds("axolotl", 0)
	if _, err := os.Stat(indexPath(dir)); err != nil || len(files) == 0 {
		t.Errorf("had %v, and now: %v", files, err)
	}
}

func TestSeveralIndexesAdvanceOneFile(t *testing.T) {
	dir := t.TempDir()
	writer := open(t, dir)
	var group sync.WaitGroup
	for range 3 {
		reader := openReader(t, dir)
		group.Go(func() {
			for range 20 {
				if _, err := reader.index.Search(t.Context(), search.Query{Text: "tests"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	lagging := openReader(t, dir)
	for range 20 {
		writer.pad(10)
		must(t, writer.index.CatchUp(t.Context(), nil))
	}
	group.Wait()
	if hits := lagging.search(search.Query{Text: "tests", Limit: 500}); len(hits) != 200 {
		t.Errorf("%d hits, want each of 200 messages once", len(hits))
	}
}

func TestAnUnwritableIndexIsAClearError(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	must(t, os.Mkdir(indexPath(dir), 0o700))
	f.say("axolotl")
	if _, err := f.index.Search(t.Context(), search.Query{Text: "axolotl"}); err == nil || !strings.Contains(err.Error(), indexPath(dir)) {
		t.Errorf("got %v, want an error that names the file", err)
	}
	if hits := f.recall("axolotl"); hits != nil {
		t.Errorf("recalled %v", hits)
	}
	must(t, os.Remove(indexPath(dir)))
	f.finds("axolotl", 0)
}

func TestSearchingNoChatCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "none")
	openReader(t, dir).finds("axolotl")
	if _, err := os.Stat(dir); err == nil {
		t.Error("the directory was created")
	}
}

func TestASearchThatCannotCatchUpSaysSo(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	f.finds("axolotl", f.say("axolotl"))
	f.pad(3)
	other, err := sql.Open("sqlite", indexPath(dir)+"?_txlock=immediate")
	must(t, err)
	defer other.Close()
	busy, err := other.Begin()
	must(t, err)

	hits, err := f.index.Search(t.Context(), search.Query{Text: "axolotl"})
	incomplete, ok := errors.AsType[*search.IncompleteError](err)
	if len(hits) != 1 || !ok || *incomplete != (search.IncompleteError{Done: 1, Total: 4}) {
		t.Errorf("got %v, %v", hits, err)
	}
	must(t, busy.Rollback())
	f.finds("axolotl", 0)
}

func TestCatchUpKeepsWhatItDidBeforeAStop(t *testing.T) {
	f := open(t, t.TempDir())
	f.pad(1000)
	ctx, stop := context.WithCancel(t.Context())
	var reports [][2]int
	report := func(done, total int) { reports = append(reports, [2]int{done, total}); stop() }
	if err := f.index.CatchUp(ctx, report); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	must(t, f.index.CatchUp(t.Context(), report))
	if len(reports) < 2 || reports[1][0] <= reports[0][0] || reports[len(reports)-1] != [2]int{1000, 1000} {
		t.Errorf("progress %v", reports)
	}
}

func TestFollowIndexesAfterAPoke(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		go f.index.Follow(t.Context())
		synctest.Wait()
		f.say("the axolotl is called Wendell")
		f.pad(50)
		time.Sleep(time.Hour)
		if hits := f.index.Recall(t.Context(), "axolotl", nil); hits != nil {
			t.Errorf("indexed without a poke: %v", hits)
		}
		f.index.Poke()
		synctest.Wait()
		if hits := f.index.Recall(t.Context(), "axolotl", nil); len(hits) != 1 {
			t.Errorf("got %v after a poke", hits)
		}
	})
}

func TestAnIndexOfAnEarlierGenerationLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	indexed(t, dir, func(f fixture) { f.say("hunter2 is it"); f.pad(3) })
	reader := openReader(t, dir)
	reader.finds("hunter2", 0)

	days, err := filepath.Glob(filepath.Join(dir, layout.Log, "*"))
	must(t, err)
	log, err := os.ReadFile(days[0])
	must(t, err)
	must(t, os.WriteFile(days[0], bytes.ReplaceAll(log, []byte("hunter2"), []byte("nothing")), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, layout.Generation), []byte("next"), 0o600))

	reader.finds("hunter2")
	reader.finds("nothing", 0)
	files, _ := filepath.Glob(indexPath(dir) + "*")
	for _, path := range files {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("hunter2")) {
			t.Errorf("%s still holds the word", path)
		}
	}
}
