package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mugen/internal/prompt/rules"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRulesAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"clean":            "é\nb\n",
		"no final newline": "é\nb",
		"CRLF":             "é\r\nb\r\n",
		"BOM":              "\uFEFFé\nb\n",
		"lone CR":          "é\rb",
		"UTF-16LE":         "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE":         "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		path := write(t, filepath.Join(t.TempDir(), "my [notes]", "-rules 無限 *.MD"), content)
		if err := rules.Add(path, "be\nbrief"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got, err := rules.Read(path); got != "é\nb\n- be brief" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRulesThatCannotBeUsedNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"caf\xe9 only":             "not UTF-8",
		"a\x00b\x00":               "not UTF-8",
		strings.Repeat("x", 1<<20): "over 256 KB",
	} {
		_, err := rules.Read(write(t, filepath.Join(t.TempDir(), "rules.md"), content))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAddKeepsALink(t *testing.T) {
	dir := t.TempDir()
	target, link := write(t, filepath.Join(dir, "dotfiles/rules.md"), "a\n"), filepath.Join(dir, "rules.md")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := rules.Add(link, "b"); err != nil {
		t.Fatal(err)
	}
	if got, _ := rules.Read(target); got != "a\n- b" {
		t.Errorf("the link's target has %q", got)
	}
}

func TestProjectInstructionsStopAtTheRepository(t *testing.T) {
	top := t.TempDir()
	write(t, filepath.Join(top, "CLAUDE.md"), "outside")
	write(t, filepath.Join(top, "repo/.git"), "")
	want := []string{write(t, filepath.Join(top, "repo/AGENTS.md"), ""), write(t, filepath.Join(top, "repo/sub/Claude.md"), "")}
	if got := rules.OfProject(filepath.Join(top, "repo/sub")); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
