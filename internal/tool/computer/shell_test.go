package computer_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/tool"
)

func timeless(text string) string {
	return regexp.MustCompile(`in \d+\.\d s`).ReplaceAllString(text, "in T s")
}

func shell(command string) args { return args{"command": command} }

// saved returns the content of the file that a result names.
func (r rig) saved(result string) string {
	r.Helper()
	path := regexp.MustCompile(`output (?:is|are) in (.*)\]\n`).FindStringSubmatch(result)
	if path == nil {
		r.Fatalf("no file is named in %q", chat.Clip(result, 400))
	}
	data, err := os.ReadFile(path[1])
	r.must(err)
	return string(data)
}

func TestShellResults(t *testing.T) {
	r := newRig(t)
	r.equal(timeless(r.ok("shell", shell("echo out; echo err >&2"))), "out\nerr\n(exit 0 in T s)")
	r.equal(timeless(r.ok("shell", shell(`printf 'a\377b'`))), "a\uFFFDb\n(exit 0 in T s)")
	r.equal(timeless(r.fails("shell", shell("exit 3"), "")), "(exit 3 in T s)")
	r.equal(timeless(r.fails("shell", shell("kill -9 $$"), "")), "(killed in T s)")
	r.equal(timeless(r.fails("shell", args{"command": "sleep 600", "timeout": 0.05}, "")), "(timed out in T s)")
	r.contains(r.ok("shell", args{"command": "pwd", "timeout": 1e30}), r.work+"\n")
	r.contains(r.run(t.Context(), "shell", shell("pwd"), tool.Call{Workspace: "BraveOtter"}).Text, "/BraveOtter\n")
	r.contains(r.run(t.Context(), "shell", shell("pwd"), tool.Call{Workspace: "../up"}).Text, "not the name of a work dir")
	r.contains(r.Shell(t.Context(), "/", "pwd", nil).Text, "/\n(exit 0")
	r.contains(r.Shell(t.Context(), "/no/such/dir", "pwd", nil).Text, "/no/such/dir")
	r.fails("shell", args{}, "command is missing")
	r.fails("shell", shell(": "+strings.Repeat("x", 4<<20)), "too long")
	t.Setenv("SHELL", "/usr/bin/fish")
	r.contains(r.ok("shell", shell(`x=1; echo "$((x+1))"`)), "2\n")
}

func TestNothingWaitsForAPerson(t *testing.T) {
	r := newRig(t)
	t.Setenv("PAGER", "less")
	r.contains(r.ok("shell", shell("cat; echo paged | $PAGER")), "paged")
	r.fails("shell", shell("read password </dev/tty"), "(exit ")
	r.fails("shell", shell("$EDITOR notes"), "(exit 1")
}

func TestABackgroundChildLivesOn(t *testing.T) {
	r := newRig(t)
	r.contains(r.ok("shell", shell("(until [ -e go ]; do sleep 0.02; done; seq 100000 && touch wrote; sleep 600) & echo started")), "started\n(exit 0")
	r.ok("shell", args{"command": "touch go; until [ -e wrote ]; do sleep 0.02; done", "timeout": 120})
}

func TestCutAndStopGiveTheOutputSoFar(t *testing.T) {
	r := newRig(t)
	for cause, want := range map[error]string{tool.ErrCut: "(cut in T s by the user)", context.Canceled: "(stopped in T s)"} {
		ctx, cancel := context.WithCancelCause(t.Context())
		result := r.run(ctx, "shell", shell("sh -c 'echo $$ >pid; echo so far; exec sleep 600' & wait"), tool.Call{Output: func(tail string) {
			r.equal(tail, "so far\n")
			cancel(cause)
		}})
		r.equal(fmt.Sprint(timeless(result.Text), result.Failed), "so far\n"+want+"true")
		r.fails("shell", shell("ps -o stat= -p $(cat pid) | grep -v Z"), "(exit 1")
	}
}

func TestLongOutputIsClippedAndSaved(t *testing.T) {
	r := newRig(t)
	for _, repeats := range []int{8000, 200_000} { // within what is kept in memory, and beyond
		whole := "start" + strings.Repeat("é😀界", repeats) + "end"
		r.put("f", whole)
		result := r.ok("shell", shell("cat f"))
		head, rest, _ := strings.Cut(result, "\n")
		tail := strings.Split(rest, "\n")[1]
		if !strings.HasPrefix(whole, head) || !strings.HasSuffix(whole, tail) || len(head) < 10_000 || len(tail) < 10_000 {
			t.Errorf("kept %d and %d bytes, or the wrong ones", len(head), len(tail))
		}
		r.contains(result, chat.CutNotice(chat.Chars(whole)-chat.Chars(head+tail)))
		r.equal(r.saved(result), whole)
	}
}

func TestEndlessOutputIsBounded(t *testing.T) {
	r := newRig(t)
	var result string
	r.allocatesUnder(32, func() { result = r.fails("shell", shell("yes"), "over 1 GB") })
	r.contains(timeless(result), "y\ny\n", "the first 32 MB", "\n(killed in T s)")
	if size := len(r.saved(result)); size != 32<<20 {
		t.Errorf("saved %d bytes", size)
	}
}

func TestOldOutputIsPruned(t *testing.T) {
	r := newRig(t)
	r.must(os.Mkdir(r.output, 0o700))
	for i := range 30 {
		path := filepath.Join(r.output, fmt.Sprintf("shell-2020%04d.txt", i))
		r.must(os.WriteFile(path, nil, 0o600))
		r.must(os.Truncate(path, 32<<20))
	}
	r.saved(r.ok("shell", shell("seq 100000")))
	if left, _ := os.ReadDir(r.output); len(left) != 8 || left[0].Name() != "shell-20200023.txt" {
		t.Errorf("left: %v", left)
	}
}

func TestCredentialsStayOut(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("ANTHROPIC_API_KEY", key)
	r := newRig(t)
	r.contains(r.ok("shell", shell(`echo "[$ANTHROPIC_API_KEY]"; printf sk-`)), "[]\nsk-\n")

	// The key's second half is printed only once the first has been read.
	command := fmt.Sprintf("seq 50000; printf 'key %s'; until [ -e seen ]; do sleep 0.02; done; echo %s; sleep 0.2", key[:15], key[15:])
	var shown strings.Builder
	result := r.run(t.Context(), "shell", shell(command), tool.Call{Output: func(tail string) {
		shown.WriteString(tail)
		if strings.Contains(tail, "key ") {
			r.put("seen", "")
		}
	}})
	r.contains(result.Text, "key [redacted]\n")
	if strings.Contains(shown.String()+result.Text+r.saved(result.Text), key[:10]) {
		t.Error("part of the key got out")
	}
}

func TestAColourCodeDoesNotHideACredential(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "sk-test-0123456789abcdef")
	r := newRig(t)
	r.contains(r.ok("shell", shell(`printf '\033[31msk-test\033[m-0123456789abcdef\n'`)), "[redacted]\n")
}

func TestEndlessProgressIsBounded(t *testing.T) {
	r := newRig(t)
	var result string
	r.allocatesUnder(32, func() {
		result = r.ok("shell", shell(`yes 'frame of a progress bar' | head -n 2000000 | tr '\n' '\r'`))
	})
	r.equal(timeless(result), "frame of a progress bar\n(exit 0 in T s)")
}

func TestOutcomes(t *testing.T) {
	r := newRig(t)
	r.put("f", "a\nb\n[lines 1-9 of 9]\n")
	r.put("g", "c\n")
	for _, c := range []struct {
		tool  string
		input args
		want  chat.Outcome
	}{
		{"shell", shell("true"), chat.Outcome{Verdict: chat.Succeeded, Footer: true}},
		{"shell", shell("echo '(exit 0 in 0.1 s)'; exit 3"), chat.Outcome{Verdict: chat.Failed, Exit: 3, Footer: true}},
		{"shell", shell("kill -9 $$"), chat.Outcome{Verdict: chat.Killed, Footer: true}},
		{"shell", args{"command": "sleep 600", "timeout": 0.01}, chat.Outcome{Verdict: chat.TimedOut, Footer: true}},
		{"read", args{"path": "f", "offset": 2}, chat.Outcome{Verdict: chat.Succeeded, Lines: chat.Lines{First: 2, Last: 3, Total: 3}, Footer: true}},
		{"edit", edits("f", "a\n", "1\n2\n", "g", "c\n", ""), chat.Outcome{Verdict: chat.Succeeded, Changes: chat.Changes{Files: 2, Added: 2, Removed: 2}}},
		{"edit", edits("f", "b", "b"), chat.Outcome{Verdict: chat.Succeeded}},
	} {
		if got := r.run(t.Context(), c.tool, c.input, tool.Call{}).Outcome; got != c.want {
			t.Errorf("%s %v gave %+v, want %+v", c.tool, c.input, got, c.want)
		}
	}
}

func TestACommandWithANULIsRefusedInWords(t *testing.T) {
	newRig(t).fails("shell", args{"command": "echo a\x00b"}, "NUL")
}
