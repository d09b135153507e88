package journal_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/hub/journal"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
)

func TestWhatHappensDuringAFaultIsLoggedInOrderBeforeAnythingNew(t *testing.T) {
	st, err := store.Open(t.TempDir(), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	var told []string
	j := journal.New(st, func(e proto.Event) { told = append(told, e.(proto.Logged).Message.Text) })

	full := errors.New("full")
	_ = j.Write(func() error { return full })
	id := -1
	j.Notef("", "one")
	j.Record("", chat.Message{Kind: chat.Reply, Text: "two"}, func(m chat.Message) { id = m.ID })
	if err := j.Write(func() error { panic("written during a fault") }); !errors.Is(err, full) || st.Count() > 0 {
		t.Errorf("a write gives %v, and %d messages are logged", err, st.Count())
	}
	if loss := fmt.Sprint(j.Loss()); !strings.Contains(loss, "full\nnot logged: note: one\nnot logged: unii: two") {
		t.Errorf("the loss is %q", loss)
	}

	_, err = j.Append("", chat.Message{Kind: chat.User, Text: "three"})
	if err != nil || j.Loss() != nil || id != 1 || !slices.Equal(told, []string{"one", "two", "three"}) {
		t.Errorf("it told of %q, with the id %d and %v", told, id, err)
	}
}
