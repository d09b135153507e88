package highlight_test

import (
	"archive/zip"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/ui/screen/highlight"
	"mugen/internal/ui/screen/styled"
)

var theme = styled.NewTheme(false)

func stylesOf(line styled.Line) []styled.Style {
	scr := uv.NewScreenBuffer(line.Width(), 1)
	line.Draw(scr, 0, 0, line.Width())
	styles := make([]styled.Style, line.Width())
	for x := range styles {
		styles[x] = scr.CellAt(x, 0).Style
	}
	return styles
}

func TestColours(t *testing.T) {
	for _, c := range []struct {
		language, code string
		want           styled.Style // of the last character
	}{
		{"go", "/* a\nb */", theme.Comment},
		{"golang", "x := `a\nb`", theme.String},
		{"PY", "x = 12", theme.Number},
		{"sh", "ls # all", theme.Comment},
		{"json", `1}, "b": "c"`, theme.String},
		{"ts", "return", theme.Keyword},
		{"html", "<script>let x = 1 </script><b", theme.Function},
		{"nothing-known", "return", theme.Plain},
		{"go", strings.Repeat("x", 600) + " // too long", theme.Plain},
	} {
		lines := highlight.Lines(c.language, strings.Split(c.code, "\n"), theme)
		styles := stylesOf(lines[len(lines)-1])
		if got := styles[len(styles)-1]; got != c.want {
			t.Errorf("%s: %q ends in %v, want %v", c.language, c.code, got, c.want)
		}
	}
}

func TestEveryLanguageLoadsAndKeepsTheCode(t *testing.T) {
	archive, err := zip.OpenReader("lexers.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	code := []string{`$ if (x) { return "無限" + 1 } // c`, "", `[a]`, `<a b="c">`, `key = "v"`, `{"k": 1}`}
	for _, file := range archive.File {
		language, ok := strings.CutSuffix(file.Name, ".xml")
		if !ok {
			continue
		}
		coloured := false
		for i, line := range highlight.Lines(language, code, theme) {
			if line.String() != code[i] {
				t.Errorf("%s made %q of %q", language, line, code[i])
			}
			for _, style := range stylesOf(line) {
				coloured = coloured || style != theme.Plain
			}
		}
		if !coloured {
			t.Errorf("%s colours nothing", language)
		}
	}
}
