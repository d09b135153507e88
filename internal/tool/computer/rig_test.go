package computer_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"mugen/internal/chat"
	"mugen/internal/sys/proc"
	"mugen/internal/tool"
	"mugen/internal/tool/computer"
)

type args = map[string]any

// A rig is a computer with folders of its own.
type rig struct {
	testing.TB
	*computer.Computer
	work, output string
}

func newRig(t testing.TB) rig {
	root, groups := t.TempDir(), proc.NewGroups("")
	t.Cleanup(groups.Close)
	r := rig{TB: t, work: filepath.Join(root, "main"), output: filepath.Join(root, "output")}
	r.Computer = computer.New(computer.Config{WorkRoot: root, OutputDir: r.output, Groups: groups})
	r.must(os.Mkdir(r.work, 0o700))
	return r
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// run calls a tool, and checks what holds for every result.
func (r rig) run(ctx context.Context, name string, input args, call tool.Call) tool.Result {
	r.Helper()
	call.Input, _ = json.Marshal(input)
	for _, t := range r.Tools() {
		if t.Name != name {
			continue
		}
		result := t.Run(ctx, call)
		if !utf8.ValidString(result.Text) || chat.Chars("error: "+result.Text) > chat.PageChars {
			r.Errorf("%s gave %d chars, valid: %v", name, chat.Chars(result.Text), utf8.ValidString(result.Text))
		}
		return result
	}
	panic("no tool " + name)
}

// ok returns the text of a call that must succeed.
func (r rig) ok(name string, input args) string {
	r.Helper()
	result := r.run(r.Context(), name, input, tool.Call{})
	if result.Failed {
		r.Errorf("%s failed: %.500s", name, result.Text)
	}
	return result.Text
}

// fails returns the text of a call that must fail and say want.
func (r rig) fails(name string, input args, want string) string {
	r.Helper()
	result := r.run(r.Context(), name, input, tool.Call{})
	if !result.Failed || !strings.Contains(result.Text, want) {
		r.Errorf("%s gave %.500q (failed: %v), want a failure with %q", name, result.Text, result.Failed, want)
	}
	return result.Text
}

func (r rig) path(name string) string { return filepath.Join(r.work, name) }

func (r rig) put(name, content string) {
	r.Helper()
	r.must(os.WriteFile(r.path(name), []byte(content), 0o644))
}

func (r rig) get(name string) string {
	r.Helper()
	data, err := os.ReadFile(r.path(name))
	r.must(err)
	return string(data)
}

func (r rig) equal(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got  %.600q\nwant %.600q", got, want)
	}
}

func (r rig) contains(got string, wants ...string) {
	r.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			r.Errorf("no %q in %q", want, chat.Clip(got, 800))
		}
	}
}

// allocatesUnder checks the bytes allocated by do, freed or not.
func (r rig) allocatesUnder(megabytes uint64, do func()) {
	r.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	if got := (after.TotalAlloc - before.TotalAlloc) >> 20; got >= megabytes {
		r.Errorf("allocated %d MB, want under %d", got, megabytes)
	}
}

// edits takes a path, an old text and a new one for each edit.
func edits(triples ...string) args {
	var list []args
	for ; len(triples) > 0; triples = triples[3:] {
		list = append(list, args{"path": triples[0], "old": triples[1], "new": triples[2]})
	}
	return args{"edits": list}
}
