package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/markdown"
	"mugen/internal/ui/screen/styled"
)

var theme = styled.NewTheme(false)

func rowsOf(text *flow.Text, look flow.Look) []styled.Line {
	var rows []styled.Line
	for i := range text.Pieces() {
		rows = append(rows, text.Rows(i, look)...)
	}
	return rows
}

func layout(source string, width int) []styled.Line {
	return rowsOf(flow.New(source, markdown.Format()), flow.Look{Theme: theme, Width: width})
}

func join(rows []styled.Line) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(row.String(), " "))
	}
	return strings.Join(lines, "\n")
}

var samples = []struct{ name, source, want string }{
	{"marks", "## Title\n\n\n*a* **b** ***c*** ~~d~~ `e*f` \\*g &amp; _h_", "Title\n\na b c d e*f *g &amp; h"},
	{"emphasis over lines", "**one\ntwo**", "one\ntwo"},
	{"what only looks like marks", "__init__.py 2*3*4\n~5 to 9~ snake_case_name\n#1 is\n>= 3", "__init__.py 2*3*4\n~5 to 9~ snake_case_name\n#1 is\n>= 3"},
	{"links", "[a](u \"t\") <http://b.c>\n[u](u) ![p](q)", "a (u t) http://b.c\nu image: p (q)"},
	{"definitions", "[a][1]\n\n[1]: http://b.c", "[a][1]\n\n[1]: http://b.c"},
	{"HTML", "<div>\nVec<T> <!-- x -->\n</div>", "<div>\nVec<T> <!-- x -->\n</div>"},
	{"lists", "7. one two three four five six\n   - in\n9) [x] z", "7. one two three four five\n   six\n   ◦ in\n9) [x] z"},
	{"tasks", "- [ ] a\n- [x] b\n- ", "☐ a\n☑ b\n•"},
	{"quotes", "> a\n>\n> - b\n> > c", "▎ a\n▎\n▎ • b\n▎ ▎ c"},
	{"rule", "a\n\n* * *", "a\n\n" + strings.Repeat("─", 26)},
	{"code", "````md\n```\n\t*a*\n````\nb", "╭─ md\n│ ```\n│     *a*\n╰─\nb"},
	{"code in an item", "1. a\n   ```\n   \t- b\n   ```\n   c", "1. a\n   ╭─\n   │     - b\n   ╰─\n   c"},
	{"code in a quote", "> ~~~\n> a\nb", "▎ ╭─\n▎ │ a\nb"},
	{"indented code", "a\n\n    *b* - c\n    - d", "a\n\n    *b* - c\n    - d"},
	{"CRLF", "```\r\na\r\n```\r\n- b\r\n", "╭─\n│ a\n╰─\n• b"},
	{"loose diff", "```diff\n--- a\n+++ b\n-x\n+y\nz\n```", "╭─ diff\n│ --- a\n│ +++ b\n│ - x\n│ + y\n│ z\n╰─"},
	{"table", "t\n| a | bb |\n|:-:|--:|\n| `x|y` | 1 | extra |", "t\n a  │ bb │\n────┼────┼──────\nx|y │  1 │ extra"},
	{"wrapped table", "a|b\n-|-\nx|one two three four five six", "a │ b\n──┼───────────────────────\nx │ one two three four\n  │ five six"},
	{"table with breaks", "a|b\n-|-\n`<br>`|x<br>y<BR/> <br />z\n1|2", "a    │ b\n─────┼──\n<br> │ x\n     │ y\n     │ z\n─────┼──\n1    │ 2"},
	{"narrow table", "a|b|c\n-|-|-\nlong enough|to not fit|in a row", "a: long enough\nb: to not fit\nc: in a row"},
}

func TestSamples(t *testing.T) {
	for _, s := range samples {
		if got := join(layout(s.source, 26)); got != s.want {
			t.Errorf("%s:\n%s\nwant:\n%s", s.name, got, s.want)
		}
	}
}

func TestStyles(t *testing.T) {
	for _, c := range []struct {
		source string
		x, y   int
		want   styled.Style
	}{
		{"a **b**", 2, 0, theme.Bold},
		{"*`b`*", 0, 0, styled.Over(theme.Italic, theme.Code)},
		{"~~b~~", 0, 0, theme.Strike},
		{"## b", 0, 0, theme.Heading},
		{"```Go\nfunc f()", 2, 1, theme.Keyword},
		{"```diff\n+b", 19, 1, theme.Added},
	} {
		scr := uv.NewScreenBuffer(20, 1)
		layout(c.source, 20)[c.y].Draw(scr, 0, 0, 20)
		if got := scr.CellAt(c.x, 0).Style; got != c.want {
			t.Errorf("%q has style %v at %d,%d, want %v", c.source, got, c.x, c.y, c.want)
		}
	}
}

func TestWithoutColourCodeKeepsItsBackticks(t *testing.T) {
	rows := rowsOf(flow.New("run `ls`", markdown.Format()), flow.Look{Theme: styled.NewTheme(true), Width: 20})
	if got := join(rows); got != "run `ls`" {
		t.Errorf("got %q", got)
	}
}

// TestLongBlocks has each kind of block run over many pieces.
func TestLongBlocks(t *testing.T) {
	for _, c := range []struct{ start, line, want string }{
		{"- a\n  ```\n", "  *x%04d*\n", "  │ *x%04d*"},
		{"", "   - **x%04d**\n", "   ◦ x%04d"},
		{"", "> *x%04d*\n", "▎ x%04d"},
		{"a|b\n-|-\n", "x%04d|*y*\n", "x%04d │ y"},
		{"```diff\n@@ -0,0 +1000,1200 @@\n", "+x%04d\n", "│ %04[1]d + x%04[1]d"},
	} {
		source := c.start
		for i := 1000; i < 2200; i++ {
			source += fmt.Sprintf(c.line, i)
		}
		if flow.New(source, markdown.Format()).Pieces() < 2 {
			t.Errorf("%q is one piece", c.line)
		}
		got := "\n" + join(layout(source, 40)) + "\n"
		for i := 1000; i < 2200; i++ {
			if want := fmt.Sprintf(c.want, i); !strings.Contains(got, "\n"+want+"\n") {
				t.Fatalf("no row %q", want)
			}
		}
	}
}

func TestACommentIsNotCutInTwo(t *testing.T) {
	comment := "/*\n" + strings.Repeat("for ever\n", 100) + "*/\n"
	for _, row := range layout("```c\n"+strings.Repeat(comment, 3), 20)[1:] {
		scr := uv.NewScreenBuffer(20, 1)
		row.Draw(scr, 0, 0, 20)
		if scr.CellAt(2, 0).Style != theme.Comment {
			t.Fatalf("%q is not shown as a comment", row)
		}
	}
}

// FuzzLayout repeats a text until it takes several pieces.
func FuzzLayout(f *testing.F) {
	for i, s := range samples {
		f.Add(s.source+"\n", uint8(i*i), uint8(i))
	}
	f.Add("無限 👩‍💻\x1b[2J\x80", uint8(0), uint8(200))
	f.Fuzz(func(t *testing.T, text string, width, step uint8) {
		source := strings.Repeat(text, 1+5000/(len(text)+1))
		look := flow.Look{Theme: theme, Width: int(width) + 1}
		rows := layout(source, look.Width)
		for _, row := range rows {
			if row.Width() > look.Width || strings.ContainsAny(row.String(), "\x1b\n\r\t") {
				t.Fatalf("row %q at width %d", row, look.Width)
			}
		}
		streamed := flow.New("", markdown.Format())
		for rest := source; rest != ""; {
			n := min(int(step)+1, len(rest))
			streamed.Append(rest[:n])
			rest = rest[n:]
		}
		if got := rowsOf(streamed, look); join(got) != join(rows) {
			t.Fatalf("streamed:\n%s\nwhole:\n%s", join(got), join(rows))
		}
	})
}

// FuzzNothingIsLost looks for every letter of the source that markup has no use for.
func FuzzNothingIsLost(f *testing.F) {
	for _, s := range samples {
		f.Add(strings.ReplaceAll(s.source, "b", "ж"))
	}
	f.Fuzz(func(t *testing.T, source string) {
		got := join(layout(source, 60))
		if want := strings.Count(source, "ж"); strings.Count(got, "ж") < want && !strings.Contains(source, "](") {
			t.Fatalf("%q became %q", source, got)
		}
	})
}
