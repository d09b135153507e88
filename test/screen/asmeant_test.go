package screen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mugen/internal/chat"
)

func TestAChordTakesAWholeCharacter(t *testing.T) {
	u := newUser(t)
	tm := u.start(80, 24)
	typed := ""
	for _, character := range []string{"é", "e\u0301", "無", "👩‍💻", "🇵🇹"} {
		tm.Send(ctrl('x') + character + "a")
		typed += "a"
		tm.Await("λ " + typed)
	}
	tm.Send(enter)
	u.awaitSent(tm, typed)
}

func TestBackspaceInASearchTakesAWholeCharacter(t *testing.T) {
	tm := newUser(t).start(80, 24)
	tm.Send(ctrl('r') + "a👩‍💻\x7fb")
	tm.Await("history: ab")
}

func TestCopiedIsSaidOnlyOfWhatIsKnown(t *testing.T) {
	const keeps, unknown = `cat >"$HOME/clipboard"`, "only if the terminal allows"
	for name, c := range map[string]struct{ program, script, env, want string }{
		"pbcopy":          {"pbcopy", keeps, "", "Copied 2 characters to the clipboard"},
		"wl-copy":         {"wl-copy", keeps, "WAYLAND_DISPLAY=none", "Copied 2 characters to the clipboard"},
		"a failure":       {"pbcopy", "exit 1", "", unknown},
		"pbcopy over ssh": {"pbcopy", keeps, "SSH_CONNECTION=far", unknown},
		"no display":      {"xclip", keeps, "", unknown},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.write(c.program, "#!/bin/sh\n"+c.script)
			u.env = append(u.env, "PATH="+u.home+":"+os.Getenv("PATH"))
			u.env = append(u.env, strings.Fields(c.env)...)
			u.seed(chat.Message{Kind: chat.Reply, Text: "無限"})
			tm := u.start(80, 24)
			u.enter(tm, "/copy")
			tm.Await(c.want)
			awaitClipboard(tm, "無限")
			kept, _ := os.ReadFile(filepath.Join(u.home, "clipboard"))
			if (string(kept) == "無限") != (c.want != unknown) {
				t.Errorf("%s was given %q", c.program, kept)
			}
		})
	}
}

func TestTmuxAsksATerminalThatAttachedEarlierForModifiedKeys(t *testing.T) {
	x := newUser(t).tmux(24, "set-option -as terminal-features ,*:extkeys")
	x.AwaitOutput(0, "\x1b[>4;")
	x.do("detach-client")
	x.Until("tmux to turn them off", func() bool {
		out := x.Output(0)
		return strings.LastIndex(out, "\x1b[>4m") > strings.LastIndex(out, "\x1b[>4;")
	})
}

func TestTmuxPassesOnAPasteFromTheTerminal(t *testing.T) {
	u := newUser(t)
	x := u.tmux(24)
	x.awaitFormat("#{extended-keys} #{window_name}", "on mugen")
	x.Send("one")
	x.Await("λ one")
	x.Paste("\n\ttwo\r\nthree")
	x.Await("three")
	x.Send(enter)
	u.awaitSent(x.Term, "one\n\ttwo\nthree")
}
