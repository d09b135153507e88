package diff_test

import (
	"strings"
	"testing"

	"mugen/internal/ui/screen/diff"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

const sample = `--- a.sql
+++ a.sql
@@ -9,3 +9,3 @@
 select
--- a comment that is too long
+++ x
 from
\ No newline
--- b
+++ b
@@ -1 +1,900 @@
+y
[... 9 characters cut ...]
+z`

func layout(source string, width int) string {
	text := flow.New(source, &diff.Format{Names: diff.NameOnce})
	var out strings.Builder
	for piece := range text.Pieces() {
		for _, row := range text.Rows(piece, flow.Look{Theme: styled.NewTheme(true), Width: width}) {
			out.WriteString(row.String() + "\n")
		}
	}
	return out.String()
}

func TestLayout(t *testing.T) {
	const want = `a.sql
@@ -9,3 +9,3 @@
 9   select
10 - -- a comment that is
     too long
10 + ++ x
11   from
\ No newline
b
@@ -1 +1,900 @@
  1 + y
[... 9 characters cut ...]
+ z
`
	if got := layout(sample, 26); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestCount(t *testing.T) {
	if got, want := diff.Count(sample), (diff.Stat{Files: 2, Added: 3, Removed: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzLayout(f *testing.F) {
	f.Add(sample, uint8(3))
	f.Add("@@ -99999999999 +-1 @@\n\n+\x1b[H", uint8(70))
	f.Fuzz(func(t *testing.T, source string, width uint8) {
		if got := layout(source, int(width)+1); strings.Contains(got, "\x1b") {
			t.Fatalf("%q became %q", source, got)
		}
	})
}
