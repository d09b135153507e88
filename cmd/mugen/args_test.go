package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// answer returns what a command line prints, and its error after that.
func answer(t *testing.T, line string) string {
	var output strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&output)
	root.SetErr(&output)
	if err := root.ExecuteContext(t.Context()); err != nil {
		output.WriteString("error: " + err.Error())
	}
	return output.String()
}

func TestAMistypedCommandLineSaysWhatToType(t *testing.T) {
	t.Setenv("MUGEN_DIR", filepath.Join(t.TempDir(), "none"))
	for line, want := range map[string]string{
		"fix the bug":   `error: there is no command "fix": see mugen --help, or send a message with mugen -p TEXT`,
		"serach x":      "did you mean search?",
		"-p fix it":     "error: -p takes one message",
		"-p --api":      "error: -p takes one message",
		"--resume":      "--resume: see mugen --help",
		"search --fast": "--fast: see mugen search --help",
		"show":          "error: type mugen show ID[+N] | AGENT",
		"usage today":   "error: type mugen usage",
		"device add":    "error: type mugen device add DESTINATION",
		"device lsit":   "did you mean list?",
		"check":         "There is no chat in ",
	} {
		if got := answer(t, line); !strings.Contains(got, want) {
			t.Errorf("mugen %s: got %q, want %q", line, got, want)
		}
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"MUGEN_DIR": file, "MUGEN_WORK": file, "MUGEN_DEBUG_DIR": file,
		"MUGEN_PICK": "gpt", "MUGEN_JOBS": "0", "MUGEN_WIRE": "plan", "ANTHROPIC_BASE_URL": "localhost:8080",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("MUGEN_DIR", t.TempDir())
			t.Setenv(name, value)
			if got := answer(t, "usage"); !strings.HasPrefix(got, "error: "+name+": ") {
				t.Errorf("got %q", got)
			}
		})
	}
}
