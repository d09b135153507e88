package menu_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mugen/internal/ui/screen/editor"
	"mugen/internal/ui/screen/menu"
	"mugen/internal/ui/screen/styled"
)

func TestPaths(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for _, name := range []string{"notes.txt", "notes.md", ".hidden", "my docs/plan.md"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"read no":        "notes.md|notes.txt",
		"read ":          "my docs/|notes.md|notes.txt|pipe",
		"`.h":            ".hidden",
		"see ~/my":       "~/my docs/",
		"see my docs/pl": "my docs/plan.md",
		dir + "/notes.t": dir + "/notes.txt",
		"pipe/":          "",
		"nothing":        "",
	} {
		var got []string
		if m := menu.Paths(text, dir); m != nil {
			for _, item := range m.Items {
				got = append(got, item.Text)
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q offers %q, want %q", text, got, want)
		}
	}
}

func TestStepsGoRoundAndStayInView(t *testing.T) {
	var e editor.Editor
	e.Type("see n")
	m := menu.New("n", []menu.Item{{Text: "né1", Label: "1"}, {Text: "néé", Label: "2"}, {Text: "néè", Label: "3"}})
	if !m.Extend(&e) || m.Extend(&e) || e.Text() != "see né" {
		t.Fatalf("extended to %q", e.Text())
	}
	m.Step(&e, -1)
	lines := m.Lines(styled.NewTheme(true), 20, 2)
	if e.Text() != "see néè" || strings.TrimSpace(lines[1].String()) != "3" {
		t.Fatalf("%q with %v", e.Text(), lines)
	}
	m.Step(&e, 1)
	if e.Text() != "see né1" {
		t.Errorf("went round to %q", e.Text())
	}
}
