package scenario_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit"
	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
)

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc and Linux's memory limits")
	}
}

// TestSoak compares one process after a fifth of its turns and at their end.
func TestSoak(t *testing.T) {
	needLinux(t)
	turns := 300
	if testkit.Long() {
		turns = 50_000
	}
	onOne(t, "api", func(u *user) {
		u.export("MUGEN_SYNC=0", "MUGEN_JOBS=4")
		u.api.ForgetRequests()
		u.api.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
			if r.Step() == 0 && strings.HasSuffix(r.LastText(), "0") {
				return fakeapi.Shell("seq 300")
			}
			return fakeapi.Say("Over.")
		})
		var dump transcript
		cmd := exec.CommandContext(u.Context(), testkit.Release(u)) // with no deadline
		cmd.Env, cmd.Dir, cmd.Stderr = u.env, u.home, &dump
		stdin, err := cmd.StdinPipe()
		u.must(err)
		stdout, err := cmd.StdoutPipe()
		u.must(err)
		u.must(cmd.Start())
		printed, words := bufio.NewScanner(stdout), bigchat.NewWriter(4)
		var earlyMB, earlyFiles int
		for turn := range turns {
			fmt.Fprintln(stdin, chat.Flatten(words.Prose(100)), turn)
			for answered := false; !answered && printed.Scan(); {
				answered = printed.Text() == "unii: Over."
			}
			if turn == turns/5 {
				earlyMB, earlyFiles = u.resources(cmd.Process.Pid)
			}
		}
		mb, files := u.resources(cmd.Process.Pid)
		u.must(cmd.Process.Signal(syscall.SIGQUIT)) // at which Go lists its goroutines
		_ = cmd.Wait()
		goroutines := strings.Count(dump.String(), "\ngoroutine ")
		u.Logf("from turn %d to %d: %d to %d MB, %d to %d descriptors; %d goroutines at the end", turns/5, turns, earlyMB, mb, earlyFiles, files, goroutines)
		if mb > earlyMB+24 || files > earlyFiles+16 || goroutines == 0 || goroutines > 60 {
			u.Error("something leaks")
		}
	})
}

// resources returns a process's own memory and how many files it has open.
func (u *user) resources(pid int) (mb, files int) {
	kb, err := strconv.Atoi(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindStringSubmatch(u.read(fmt.Sprintf("/proc/%d/status", pid)))[1])
	u.must(err)
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	u.must(err)
	return kb >> 10, len(open)
}

func TestLimitsHoldUnderAMemoryCap(t *testing.T) {
	testkit.Slow(t)
	needLinux(t)
	onOne(t, "api", func(u *user) {
		// capped runs a script in which "$0" is mugen, with 300 MB of data at most.
		capped := func(script string) string {
			out, _ := u.program("sh", "-c", "ulimit -d 300000; "+script, testkit.Release(u)).CombinedOutput()
			return string(out)
		}
		huge := u.path("work/main/huge.png")
		u.write(huge, prose(100_000))
		u.must(os.Truncate(huge, 10<<30))

		u.wantIn(capped(`yes | tr -d '\n' | "$0"`), "limit of 16 MB")
		u.wantIn(capped(`yes | "$0" -p look`), "limit of 16 MB")
		u.wantIn(capped(`yes | "$0" forget`), "over 64 KB")
		u.wantIn(capped(`echo /image `+huge+` | "$0"`), "20 MB")
		u.wantLog()

		u.api.Script(fakeapi.Turn,
			call("edit", object{"edits": []object{{"path": huge, "old": "fox", "new": "cat"}}}),
			call("read", object{"path": huge}),
			call("shell", object{"command": "yes | head -c 400000000"}))
		u.wantIn(capped(`echo go | "$0"`), "64 MB", "the quick brown fox", "characters cut", "unii: Done.")

		u.wantIn(capped(`yes 'a line of a long message' | head -c 16000000 | "$0" -p look`), "Done.")
		u.wantIn(capped(`"$0" -p 'and now?'`), "Done.")
	})
}
