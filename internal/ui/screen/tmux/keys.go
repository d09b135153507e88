package tmux

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// enableExtendedKeys has tmux tell keys such as Shift-Enter from plain ones.
// tmux asks a terminal for them only as it attaches, so those that are attached
// already are asked here. On detaching, tmux resets a terminal either way.
func enableExtendedKeys() {
	if run("show-options", "-sv", "extended-keys") != "off" {
		return
	}
	run("set-option", "-s", "extended-keys", "on")
	for client := range strings.Lines(run("list-clients", "-F", "#{client_tty} #{client_flags}")) {
		tty, flags, _ := strings.Cut(client, " ")
		if !strings.Contains(flags, "control-mode") && !strings.Contains(flags, "suspended") {
			askForKeys(tty)
		}
	}
}

// askForKeys sends a client's terminal what tmux would have: its capability
// Eneks, which one without extended keys lacks.
func askForKeys(tty string) {
	capabilities := run("show-messages", "-T", "-t", tty)
	found := regexp.MustCompile(`Eneks: \(string\) \\033(\[>4;\dm)`).FindStringSubmatch(capabilities)
	if found == nil {
		return
	}
	terminal, err := os.OpenFile(tty, os.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer terminal.Close()
	_ = terminal.SetWriteDeadline(time.Now().Add(patience))
	_, _ = terminal.WriteString("\x1b" + found[1])
}
