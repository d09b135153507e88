// Package clipboard puts text on the clipboard of the desktop that mugen runs on.
package clipboard

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"mugen/internal/sys/secret"
)

// patience is how long one program may take.
const patience = 2 * time.Second

// Write reports whether a program has taken the text.
func Write(text string) bool {
	for _, command := range programs() {
		if run(command, text) == nil {
			return true
		}
	}
	return false
}

// programs returns those that would reach the clipboard in front of the user.
func programs() [][]string {
	var commands [][]string
	if os.Getenv("SSH_CONNECTION") == "" {
		commands = append(commands, []string{"pbcopy"})
	}
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		commands = append(commands, []string{"wl-copy"})
	}
	if os.Getenv("DISPLAY") != "" {
		commands = append(commands, []string{"xclip", "-selection", "clipboard"}, []string{"xsel", "--clipboard", "--input"})
	}
	return commands
}

func run(command []string, text string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(secret.Environ(), "LC_ALL=en_US.UTF-8") // pbcopy decodes by the locale
	cmd.Stdin = strings.NewReader(text)
	cmd.WaitDelay = patience
	// On Linux a daemon stays behind to hold the text, and must outlive the terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}
