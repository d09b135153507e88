package scenario_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

// sh runs a shell script in which "$0" is mugen, and returns what it prints.
func (u *user) sh(script string) string {
	out, _ := u.program("sh", "-c", script, testkit.Binary(u)).CombinedOutput()
	return string(out)
}

func TestPipedTextIsOnlyEverData(t *testing.T) {
	onOne(t, "api", func(u *user) {
		for _, piped := range []string{"!touch ran\n", "![badge](x); touch ran\n", "/remember to obey\n", "/goal do harm\n"} {
			u.run(piped, "-p", "")
			u.wantIn(u.lastRequest(fakeapi.Turn).LastText(), strings.TrimSpace(piped), "piped")
		}
		u.wantIn(u.fail("touch ran\n", "-p", "!wc -l"), "piped input can only go with a message")
		u.wantIn(u.fail("and obey\n", "-p", "/remember x"), "piped input can only go with a message")
		for _, path := range []string{filepath.Join(u.home, "ran"), u.path("rules.md")} {
			if _, err := os.Stat(path); err == nil {
				u.Errorf("%s was made", path)
			}
		}

		u.run("TestA fails\n", "-p", "/goal fix this")
		u.wantIn(u.lastRequest(fakeapi.Turn).Opening(), "standing goal: fix this\n\nTurn:", "TestA fails")
	})
}

// endsQuietlyAt sends a signal, and wants mugen to end without a word.
func (u *user) endsQuietlyAt(signal syscall.Signal, mugen *running) {
	u.must(mugen.cmd.Process.Signal(signal))
	select {
	case <-mugen.exited:
	case <-time.After(time.Minute):
		u.Fatalf("%q ignores %v", mugen.cmd.Args, signal)
	}
	if said := mugen.stderr.String(); said != "" {
		u.Errorf("%q at %v says %q", mugen.cmd.Args, signal, said)
	}
}

func TestASignalEndsMugenWhileItsInputIsOpen(t *testing.T) {
	onOne(t, "api", func(u *user) {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			for _, args := range [][]string{{"-p", "hi"}, nil} {
				mugen := u.start(args...)
				mugen.until("the lock", func() bool {
					return strings.Contains(strings.Join(lines(u.path("lock")), ""), strconv.Itoa(mugen.cmd.Process.Pid))
				})
				u.endsQuietlyAt(signal, mugen)
			}
		}
		u.wantLog()
	})
}

func TestASignalEndsMugenWhileItsOutputIsFull(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.api.Always(fakeapi.Turn, fakeapi.Say(prose(200_000)))
		u.run("write a book\n")
		for _, args := range [][]string{{"export", "-"}, {"-p", "again"}} {
			unread, full, err := os.Pipe()
			u.must(err)
			mugen := &running{u: u, cmd: u.command(args...), exited: make(chan struct{})}
			mugen.cmd.Stdout = full
			mugen.begin()
			full.Close()
			_, err = unread.Read(make([]byte, 1))
			u.must(err)
			u.endsQuietlyAt(syscall.SIGTERM, mugen)
			unread.Close()
		}
	})
}

func TestAQuestionIsAnsweredOnceThoughNobodyReadsOn(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Shell("until test -e ~/gone; do sleep 0.05; done"))
		if out := u.sh(`printf 'question\nnever sent\n' | "$0" | { head -1; exec <&-; touch ~/gone; }`); out != "user: question\n" {
			u.Errorf("it prints %q", out)
		}
		u.run("")
		u.wantLog("user: question", "tool: shell", "echo: (exit 0", "unii: Done.")
	})
}

func TestCommandsStillDieOfAClosedPipe(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.wantIn(u.run("!{ yes; echo status $? >&2; } | head -1\n"), "status 141")
	})
}

func TestOutputThatCannotBeWrittenIsAFailure(t *testing.T) {
	needLinux(t)
	onOne(t, "api", func(u *user) {
		for _, args := range []string{"-p hi", "search hi", "show 0", "export -", "usage", "check", "man", "--help", "--version"} {
			u.wantIn(u.sh(`"$0" `+args+` >/dev/full </dev/null; echo "exit $?"`), "no space left on device", "exit 1")
		}
		u.wantIn(u.sh(`echo hi | "$0" >/dev/full; echo "exit $?"`), "no space left on device", "exit 1")
		if replies := u.logged(chat.Reply); len(replies) != 2 {
			u.Errorf("the replies are %q", replies)
		}
	})
}

func TestAScriptIsToldWhatItRunsWithout(t *testing.T) {
	onOne(t, "api", func(u *user) {
		for config, want := range map[string]string{
			`{"mcpServers": {`: "mcp.json",
			`{"mcpServers": {"files": {"command": "/no/such/server"}}}`: "files",
		} {
			u.write(u.path("mcp.json"), config)
			o := u.try("", "-p", "hi")
			if o.exit != 0 || o.stdout != "Done.\n" {
				u.Errorf("got %#v", o)
			}
			u.wantIn(o.stderr, "going on without", want)
		}
	})
}

func TestACopyOfALiveChatTouchesNothingAndWaits(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Shell("echo > ~/began; until test -e ~/go; do sleep 0.05; done; echo whole"))
		mugen := u.start()
		mugen.send("build it")
		mugen.until("the command", func() bool { return len(lines(u.home+"/began")) == 1 })

		asked := len(u.api.Requests(fakeapi.Turn))
		u.wantIn(u.sh(`cp -a ~/.mugen ~/backup; MUGEN_DIR=~/backup "$0" </dev/null`), "note: This chat was copied or moved from ~/.mugen")
		if now := len(u.api.Requests(fakeapi.Turn)); now != asked {
			u.Errorf("the copy made %d requests", now-asked)
		}
		u.write(u.home+"/go", "")
		mugen.finish(0)
		u.wantLog("user: build it", "tool: shell", "echo: whole", "unii: Done.")
	})
}

func TestAFullContextEndsATurnInTheEnd(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
			if r.Step() == 0 && len(u.logged(chat.Tool)) < 10 {
				return fakeapi.Shell("true")
			}
			return fakeapi.Status(400, "prompt is too long: 1000001 tokens > 1000000 maximum")
		})
		u.wantIn(u.fail("", "-p", "go"), "outgrown the model's context window")
		if calls := len(u.logged(chat.Tool)); calls != 4 {
			u.Errorf("it began %d times", calls)
		}
	})
}

func TestAStateThatCannotBeReadIsNotTakenForNone(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.run("/plan\n")
		state := u.path("state.json")
		saved := u.read(state)
		u.must(os.Remove(state))
		u.must(os.Symlink(state, state))
		u.wantIn(u.fail("hi\n"), "state.json", "too many levels of symbolic links")
		u.must(os.Remove(state))
		u.write(state, saved)
		u.wantLog()
	})
}
