package styled_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"mugen/internal/ui/screen/styled"
)

var plain styled.Style

func texts(rows []styled.Line) []string {
	var out []string
	for _, row := range rows {
		out = append(out, row.String())
	}
	return out
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  []string
	}{
		{"", 5, []string{""}},
		{"one two three", 7, []string{"one two", "three"}},
		{"one two three", 8, []string{"one two", "three"}},
		{"see https://example.org", 10, []string{"see https:", "//example.", "org"}},
		{"    indented", 8, []string{"    inde", "nted"}},
		{"a 無限の会話", 5, []string{"a 無", "限の", "会話"}},
		{"e\u0301e\u0301👩‍💻x", 3, []string{"e\u0301e\u0301", "👩‍💻x"}},
		{"無a", 1, []string{"…", "a"}},
		{"a\tb\x1b[2J\n", 20, []string{"a   b␛[2J↵"}},
	} {
		if got := texts(styled.Text(c.text, plain).Wrap(c.width)); !slices.Equal(got, c.want) {
			t.Errorf("%q at %d = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestTruncate(t *testing.T) {
	line := styled.Text("ab", plain).Add("無限", plain)
	for width, want := range []string{"", "…", "a…", "ab…", "ab…", "ab無…", "ab無限"} {
		if got := line.Truncate(width).String(); got != want {
			t.Errorf("at %d = %q, want %q", width, got, want)
		}
	}
}

func TestLinesShareNothing(t *testing.T) {
	base := styled.Text("a", plain).Add("b", plain).Add("c", plain)
	one, two := base.Add("1", plain), base.Add("2", plain)
	if one.String() != "abc1" || two.String() != "abc2" {
		t.Errorf("got %q and %q", one, two)
	}
}

func TestDrawKeepsToItsColumns(t *testing.T) {
	theme := styled.NewTheme(false)
	scr := uv.NewScreenBuffer(8, 1)
	styled.Text("########", plain).Draw(scr, 0, 0, 8)
	styled.Text("a", theme.Error).Add("無限", plain).Draw(scr, 1, 0, 4)
	if got := scr.String(); got != "#a無 ###" {
		t.Errorf("drew %q", got)
	}
	if got := scr.CellAt(1, 0).Style; got != theme.Error {
		t.Errorf("style %v, want %v", got, theme.Error)
	}
}

func TestNoColorHasNoColours(t *testing.T) {
	theme := styled.NewTheme(true)
	theme.SetDark(false)
	for field, value := range reflect.ValueOf(*theme).Fields() {
		if !field.IsExported() {
			continue
		}
		if style := value.Interface().(styled.Style); style.Fg != nil || style.Bg != nil {
			t.Errorf("%s has a colour", field.Name)
		}
	}
}

func TestDiffsStayReadableInSixteenColours(t *testing.T) {
	unknown, dark, light := styled.NewTheme(false), styled.NewTheme(false), styled.NewTheme(false)
	dark.SetDark(true)
	light.SetDark(false)
	for _, theme := range []*styled.Theme{unknown, dark, light} {
		for want, style := range map[ansi.BasicColor]styled.Style{ansi.Green: theme.Added, ansi.Red: theme.Removed} {
			fg, bg := ansi.Convert16(style.Fg), ansi.Convert16(style.Bg)
			if bg%8 != want || fg != ansi.Black && fg != ansi.BrightWhite {
				t.Errorf("%v becomes %d on %d", style, fg, bg)
			}
		}
	}
}

func FuzzWrap(f *testing.F) {
	f.Add("one  two three", " 無限 👩‍💻\te\u0301", uint8(5))
	f.Add("\x1b[31m      x", "\u0301\u200b", uint8(0))
	f.Fuzz(func(t *testing.T, a, b string, w uint8) {
		width := int(w) + 1
		line := styled.Text(a, plain).Add(b, plain)
		var joined strings.Builder
		for i, row := range line.Wrap(width) {
			spaces, joins := row.Joins()
			if row.Width() > width || joins != (i > 0) {
				t.Fatalf("row %d is %q: %d wide, joins %v", i, row, row.Width(), joins)
			}
			joined.WriteString(strings.Repeat(" ", spaces) + row.String())
		}
		if got, want := strings.TrimRight(joined.String(), " "), strings.TrimRight(line.String(), " "); width > 3 && got != want {
			t.Fatalf("the rows join to %q, want %q", got, want)
		}
	})
}
