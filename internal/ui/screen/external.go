package screen

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mugen/internal/sys/secret"
	"mugen/internal/ui/screen/terminal"
)

// edit has the user write in their own editor, and returns what they saved.
func edit(ctx context.Context, term *terminal.Terminal, text string) (string, error) {
	dir, err := os.MkdirTemp("", "mugen-") // private, swap files included
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "message.md")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", err
	}

	// As for git, the variable is a shell command, and may have arguments.
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", "exec "+editor+` "$1"`, "sh", path)
	cmd.Env = secret.Environ()
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	if err := term.Lend(cmd); err != nil {
		return "", fmt.Errorf("%s failed (%w), so the input is as it was: $VISUAL or $EDITOR names the editor", editor, err)
	}

	saved, err := os.ReadFile(path)
	text = strings.ReplaceAll(strings.TrimPrefix(string(saved), "\uFEFF"), "\r\n", "\n")
	return strings.TrimSuffix(text, "\n"), err
}
