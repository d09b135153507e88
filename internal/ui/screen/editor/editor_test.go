package editor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mugen/internal/ui/keys"
	"mugen/internal/ui/screen/editor"
	"mugen/internal/ui/screen/styled"
)

var theme = styled.NewTheme(false)

// shown returns the editor's rows, with | at the cursor.
func shown(e *editor.Editor, width, height int) string {
	v := e.View(theme, width, height)
	var rows []string
	for _, line := range v.Lines {
		rows = append(rows, line.String())
	}
	row, at := rows[v.Row], 0
	for column := 0; column < v.Column && at < len(row); {
		cluster, cells := styled.Grapheme(row[at:])
		at, column = at+len(cluster), column+cells
	}
	rows[v.Row] = row[:at] + "|" + row[at:]
	return strings.Join(rows, "\n")
}

func TestKeys(t *testing.T) {
	for _, c := range []struct{ text, keys, want string }{
		{"one two", "alt+b", "one |two"},
		{"one two", "ctrl+a alt+f ctrl+f", "one |two"},
		{"a src/main.go", "ctrl+w", "a |"},
		{"a src/main.go", "alt+backspace", "a src/main.|"},
		{"one two three", "ctrl+w ctrl+w ctrl+a ctrl+y", "two three|one "},
		{"one two three", "ctrl+a alt+d alt+d ctrl+e ctrl+y", " threeone two|"},
		{"one\ntwo", "up ctrl+k ctrl+k", "one|"},
		{"one\ntwo", "ctrl+u ctrl+u", "one|"},
		{"one\ntwo", "left ctrl+c ctrl+y", "one\ntwo|"},
		{"one two", "ctrl+w left ctrl+w ctrl+y alt+y", "two| "},
		{"one two", "ctrl+w left ctrl+w ctrl+y alt+y alt+y", "one| "},
		{"one two", "alt+y", "one two|"},
		{"one two", "ctrl+_", "one|"},
		{"one two", "ctrl+a ctrl+k ctrl+_", "|one two"},
		{"a👨‍👩‍👧é🇯🇵", "backspace backspace backspace", "a|"},
		{"無限 x", "ctrl+a right", "無|限 x"},
		{"long line\nab\n無限無限無", "left up up", "long lin|e\nab\n無限無限無"},
		{"a\tb\x1b[31m\a", "", "a   b␛[31m␇|"},
		{"words that wrap at the end of a row", "up", "words that wrap |at \nthe end of a row"},
	} {
		t.Run(c.text+" "+c.keys, func(t *testing.T) {
			var e editor.Editor
			for _, r := range c.text {
				e.Type(string(r))
			}
			e.View(theme, 20, 5)
			for key := range strings.FieldsSeq(c.keys) {
				if key == "up" {
					e.MoveRows(-1)
				}
				e.Do(keys.Lookup(key, false))
			}
			if got := shown(&e, 20, 5); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALongPasteIsOneChipAndStaysWhole(t *testing.T) {
	var e editor.Editor
	e.Type("see ")
	e.Paste(strings.Repeat("\ta \x1b[1m\uFFFD\r\n", 1200))
	want := "see " + strings.Repeat("\ta \x1b[1m\uFFFD\n", 1200)
	if got := shown(&e, 40, 5); got != "see [pasted 1,200 lines]|" || e.Text() != want {
		t.Fatalf("shows %q", got)
	}
	if got := e.Head(6); got != want[:6] {
		t.Errorf("Head = %q", got)
	}
	e.Do(keys.Clear)
	e.Reset()
	e.Do(keys.Yank)
	if e.Text() != want {
		t.Error("the chip did not survive in the kill ring")
	}
	e.Do(keys.Backspace)
	if e.Text() != "see " {
		t.Error("Backspace did not delete the chip whole")
	}
}

func TestTheViewScrollsOnlyToKeepTheCursor(t *testing.T) {
	var e editor.Editor
	e.Set("1\n2\n3\n4\n5")
	for _, want := range []string{"3\n4\n5|", "3\n4|\n5", "3|\n4\n5", "2|\n3\n4"} {
		if got := shown(&e, 20, 3); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		e.MoveRows(-1)
	}
}

func TestRowsOfAVeryLongLineCoverItOnce(t *testing.T) {
	text := strings.Repeat("word 無限 ", 900) + strings.Repeat("é", 4000) + "\n" + strings.Repeat("x", 2100) + "\nend"
	var e editor.Editor
	e.Set(text)
	var rows []string
	for more := true; more; more = e.MoveRows(-1) {
		rows = append(rows, e.View(theme, 50, 1).Lines[0].String())
	}
	slices.Reverse(rows)
	if strings.Join(rows, "") != strings.ReplaceAll(text, "\n", "") {
		t.Error("the rows are not the text")
	}
}

func TestHistory(t *testing.T) {
	h := editor.History{Load: func() []string { return []string{"Build it", "test", "rebuild", "rebuild"} }}
	var e editor.Editor
	e.Type("draft")
	expect := func(want string) {
		t.Helper()
		if e.Text() != want {
			t.Fatalf("got %q, want %q", e.Text(), want)
		}
	}
	h.Step(&e, -1)
	h.Step(&e, -1)
	expect("test")
	h.Step(&e, 1)
	h.Step(&e, 1)
	expect("draft")

	s := h.Search(&e)
	s.Find("bui")
	expect("rebuild")
	s.Older()
	expect("Build it")
	s.Older()
	if !s.Failed {
		t.Error("there is no older match")
	}
	s.Cancel()
	expect("draft")
}

func BenchmarkKey(b *testing.B) {
	for name, unit := range map[string]string{"line": "some words ", "lines": "a short line\n", "wide": "無限"} {
		for _, size := range []int{1 << 10, 1 << 20} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				var e editor.Editor
				e.Set(strings.Repeat(unit, size/len(unit)))
				for b.Loop() {
					e.Type("x")
					e.View(theme, 118, 10)
					e.Do(keys.Backspace)
				}
			})
		}
	}
}
