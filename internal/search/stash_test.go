package search_test

import (
	"os"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/search"
	"mugen/internal/store"
)

func TestNoIndexIsMadeInThePlaceOfAChatThatIsAway(t *testing.T) {
	dir := t.TempDir()
	st, err := store.Open(dir, store.Options{})
	must(t, err)
	defer st.Close()
	_, err = st.Append(chat.Message{Kind: chat.User, Text: "hello"})
	must(t, err)
	index := search.New(st, nil)
	defer index.Close()
	must(t, os.RemoveAll(dir))
	must(t, os.Mkdir(dir, 0o700))

	err = index.CatchUp(t.Context(), nil)
	if made, _ := os.ReadDir(dir); err == nil || len(made) > 0 {
		t.Errorf("%v was made, with the error %v", made, err)
	}
}
