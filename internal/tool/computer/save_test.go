package computer

import (
	"os"
	"path/filepath"
	"testing"
)

// No call can be held between its load and its save, so this goes inside.
func TestAFileThatChangesDuringACallIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	put := func(content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	put("milk\n")
	d, err := load(location{path, "f"})
	if err != nil {
		t.Fatal(err)
	}
	d.text = "bread\n"
	put("milk\neggs\n")
	err = save([]*document{d})
	if got, _ := os.ReadFile(path); err == nil || string(got) != "milk\neggs\n" {
		t.Errorf("the file has %q, and the error is %v", got, err)
	}
}
