package main

import (
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
)

func TestSearchAndShowReadAChatThatIsOpen(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("MUGEN_DIR", dir)
	holder, err := store.Open(dir, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	date := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	long := strings.Repeat("a long line\n", 9000) + "end"
	for _, m := range []chat.Message{{Kind: chat.User, Text: "staging is on <8443>"}, {Kind: chat.Reply, Text: "staging, noted"}, {Kind: chat.Echo, Text: long}} {
		m.Date = date
		if _, err := holder.Append(m); err != nil {
			t.Fatal(err)
		}
	}
	when := date.Local().Format("2006-01-02 15:04")
	for _, c := range []struct{ line, output, failure string }{
		{line: "search staging --kind user --json", output: `{"id":0,"kind":"user","date":"2026-03-04T05:06:07.000Z","text":"staging is on <8443>"}` + "\n"},
		{line: "search was staging noted --limit 1 --after 2026-03", output: "1 (" + when + ")|unii: staging, noted\n"},
		{line: "search staging --before 2026", output: "No hits.\n"},
		{line: "search", failure: "say what to look for"},
		{line: "search x --limit 0", failure: "--limit"},
		{line: "search x --kind robot", failure: "user, unii"},
		{line: "search x --after lunch", failure: "--after"},
		{line: "show 0 --count 2", output: "0+0|user: staging is on <8443>\n\n1+0|unii: staging, noted\n"},
		{line: "show 3", output: "2+0|echo: " + long + "\n"},
		{line: "show 1+2", failure: "roots: 0+4, 4+2"},
		{line: "show BraveOtter", failure: "No agent BraveOtter"},
	} {
		var output strings.Builder
		root := rootCommand()
		root.SetArgs(strings.Fields(c.line))
		root.SetOut(&output)
		root.SetErr(&output)
		err := root.ExecuteContext(t.Context())
		if output.String() != c.output || (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: got %.200q and %v", c.line, output.String(), err)
		}
	}
}
