package scenario_test

import (
	"path/filepath"
	"testing"

	"mugen/internal/testkit"
	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
)

// The backends take turns at one chat, since it is slow to index.
func TestAFactThatNoSummaryMentionsIsFound(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const fact = "The spare key to the boathouse is under the zinc flowerpot."
	dir := filepath.Join(t.TempDir(), "chat")
	if err := bigchat.WriteHiding(dir, 100_000, fact); err != nil {
		t.Fatal(err)
	}
	inTurn := func(name string, scenario func(*user)) {
		for _, wire := range testkit.Wires {
			t.Run(name+"/"+wire, func(t *testing.T) {
				u := newUser(t, wire)
				u.export("MUGEN_DIR=" + dir)
				scenario(u)
			})
		}
	}

	inTurn("recall", func(u *user) {
		u.wantIn(u.run("", "search", "flowerpot"), "zinc") // which also builds the index
		u.run("", "-p", "ok, go on")
		u.wantNotIn(u.lastRequest(fakeapi.Turn).Opening(), "flowerpot", "<recall>")

		u.run("", "-p", "where is the spare key to the boathouse?")
		u.wantIn(section(u.lastRequest(fakeapi.Turn), "recall"), "0 (1999-01-01)|user: ", fact)
		view, _ := atMark(u.lastRequest(fakeapi.Turn))
		u.wantNotIn(view, "flowerpot")
	})
	inTurn("search", func(u *user) {
		u.api.Script(fakeapi.Turn, call("search", object{"query": "where is the spare key to the boathouse?"}))
		u.run("", "-p", "look it up")
		u.wantIn(u.lastRequest(fakeapi.Turn).News(), fact)
	})
}
