package device_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binary is a freshly built mugen, for the far end.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "mugen-device")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "mugen")
	if out, err := exec.Command("go", "build", "-o", binary, "mugen/cmd/mugen").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("cannot build mugen: %v\n%s", err, out))
	}
	m.Run()
}
