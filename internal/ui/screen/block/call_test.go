package block_test

import (
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/block"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// words returns what an open block shows, with single spaces.
func words(b *block.Block) string {
	look := flow.Look{Width: 100, Theme: new(styled.Theme)}
	var all []string
	for piece := range b.Pieces(false) {
		for _, row := range b.Rows(piece, look, false) {
			all = append(all, strings.Fields(row.String())...)
		}
	}
	return strings.Join(all, " ")
}

func TestAResultsWordsDoNotDecideItsOutcome(t *testing.T) {
	const shell, read, edit = `shell {"command":"x"}`, `read {"path":"f"}`, `edit {"edits":{"path":"f"}}`
	for _, c := range []struct {
		call, result string
		outcome      chat.Outcome
		want         string
	}{
		{shell, "error: none\n(no output)\n(exit 0 in 0.1 s)", chat.Outcome{Verdict: chat.Succeeded, Footer: true},
			"▸ shell x ✓ 2.0 s │ error: none │ (no output)"},
		{shell, "error: (exit 0 in 0.1 s)\n(exit 3 in 1.9 s)", chat.Outcome{Verdict: chat.Failed, Exit: 3, Footer: true},
			"▸ shell x ✗ exit 3 · 2.0 s │ (exit 0 in 0.1 s)"},
		{shell, "error: (timed out in 1.9 s)", chat.Outcome{Verdict: chat.TimedOut, Footer: true}, "▸ shell x ✗ timed out · 2.0 s"},
		{shell, "error: interrupted: mugen quit\n(exit 1 in 0.1 s)", chat.Outcome{Verdict: chat.Stopped},
			"▸ shell x ■ stopped · 2.0 s │ interrupted: mugen quit │ (exit 1 in 0.1 s)"},
		{shell, "error: interrupted system call\nLost the link", chat.Outcome{Verdict: chat.Failed},
			"▸ shell x ✗ 2.0 s │ interrupted system call │ Lost the link"},
		{read, "error: a\rb\n[lines 1-1 of 1]", chat.Outcome{Verdict: chat.Succeeded, Lines: chat.Lines{First: 1, Last: 1, Total: 1}, Footer: true},
			"▸ read f [lines 1-1 of 1] │ error: a␍b"},
		{edit, "--- f\n+++ f\n@@ -1,1 +1,1 @@\n-a\n[... 9 characters cut ...]",
			chat.Outcome{Verdict: chat.Succeeded, Changes: chat.Changes{Files: 1, Added: 70, Removed: 80}}, "▸ edit f +70 −80 │"},
		{read, "a\n[lines 7-7 of a 100 MB file]", chat.Outcome{}, "▸ read f [lines 7-7] │ a"},
		{shell, "error: (killed in 0.0 s)", chat.Outcome{}, "▸ shell x ✗ killed · 0.0 s"},
	} {
		got := words(block.Call{
			Call:   chat.Message{Kind: chat.Tool, Text: c.call},
			Result: &chat.Message{Kind: chat.Echo, Text: c.result},
			Took:   2 * time.Second, Outcome: c.outcome,
		}.Block())
		if got != c.want && (c.call != edit || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%q shows as\n%s, want\n%s", c.result, got, c.want)
		}
	}
}
