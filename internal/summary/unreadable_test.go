package summary_test

import (
	"errors"
	"slices"
	"syscall"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/store"
	"mugen/internal/summary"
	"mugen/internal/testkit/bigchat"
)

func TestATreeThatCannotBeReadIsNotTakenForUnbuilt(t *testing.T) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	must(bigchat.Write(dir, 64))
	st, err := store.Open(dir, store.Options{})
	must(err)
	defer st.Close()
	for _, err := range st.Log("").All() { // the log's files stay open, and can be read
		must(err)
	}
	saved := summary.Views{Chat: memory.Saved{Parts: []chat.Span{{N: 32}, {ID: 32, N: 32}}}}

	var limit syscall.Rlimit
	must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	keeper, queue := summary.NewKeeper(st, saved, 64), summary.NewQueue(st, 64)
	keeperErr := keeper.Survey()
	short, queueErr := queue.Survey()
	must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	if !errors.Is(keeperErr, syscall.EMFILE) || !errors.Is(queueErr, syscall.EMFILE) || len(short) > 0 {
		t.Errorf("the errors are %v and %v, with %d lines to store", keeperErr, queueErr, len(short))
	}

	must(keeper.Survey())
	if jobs, parts := keeper.Start(noon), keeper.Views().Chat.Parts; len(jobs) > 0 || !slices.Equal(parts, saved.Chat.Parts) {
		t.Errorf("%d jobs start, and the view is %v", len(jobs), parts)
	}
}
