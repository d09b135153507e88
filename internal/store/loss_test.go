package store_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/store"
)

const (
	nextMainFile = "main/2026-10-22.jsonl"
	nextTreeFile = "tree/2026-10-22.jsonl"
	agentFile    = "docs/agent/" + agent + ".jsonl"
)

// twoDays returns an open chat with six messages over two days, and their leaves.
func twoDays(t *testing.T) *rig {
	r := smallChat(t).open()
	r.now = r.now.AddDate(0, 0, 1)
	for id := 4; id < 6; id++ {
		r.say(fmt.Sprint("text ", id))
		r.must(r.AddNodes(chat.Node{Span: chat.Leaf(id), Text: fmt.Sprint("user: text ", id)}))
	}
	r.must(r.appendTo(agent, "step 4"))
	return r
}

func (r *rig) appendTo(log, text string) error {
	_, err := r.Log(log).Append(chat.Message{Kind: chat.User, Text: text})
	return err
}

// backUp copies the data dir, and returns what replaces it with that copy.
func (r *rig) backUp() (restore func()) {
	backup := r.TempDir()
	r.must(os.CopyFS(backup, os.DirFS(r.dir)))
	return func() {
		r.must(os.RemoveAll(r.dir))
		r.must(os.CopyFS(r.dir, os.DirFS(backup)))
	}
}

func (r *rig) remove(name string) { r.must(os.RemoveAll(r.path(name))) }

// keepLines cuts a file to its first lines.
func (r *rig) keepLines(name string, n int) {
	r.write(name, slices.Collect(strings.Lines(r.read(name)))[:n]...)
}

// files describes all that is in the data dir.
func (r *rig) files() (all []string) {
	_ = filepath.WalkDir(r.dir, func(path string, _ fs.DirEntry, err error) error { // it may be gone
		if err == nil {
			data, _ := os.ReadFile(path)
			all = append(all, path+": "+string(data))
		}
		return nil
	})
	return all
}

// writes tries each kind of write.
func (r *rig) writes() []error {
	agentErr := r.appendTo(agent, "next") // first: nothing else looks at its log
	_, importErr := r.Import("Codex", imported())
	return []error{
		agentErr, r.appendTo("", "next"), importErr,
		r.AddNodes(chat.Node{Span: chat.Span{ID: 4, N: 2}, Text: "both"}),
		r.SaveView(store.View{}), store.WriteJSON(r.Store, "state.json", 1), r.SaveDraft("draft"), r.AddHistory("entry"),
	}
}

func TestNothingIsWrittenWhileSomethingIsMissing(t *testing.T) {
	for name, c := range map[string]struct {
		lose  func(*rig)
		named string
	}{
		"today's log removed":    {func(r *rig) { r.remove(nextMainFile) }, nextMainFile + " is missing"},
		"today's log cut":        {func(r *rig) { r.keepLines(nextMainFile, 1) }, nextMainFile + " was cut"},
		"today's log emptied":    {func(r *rig) { r.write(nextMainFile) }, nextMainFile + " was cut"},
		"today's log rewritten":  {func(r *rig) { r.write(nextMainFile, line(4, strings.Repeat("other", 90), "")) }, nextMainFile + " was rewritten"},
		"an older day removed":   {func(r *rig) { r.remove(mainFile) }, mainFile + " is missing"},
		"an older day cut":       {func(r *rig) { r.keepLines(mainFile, 2) }, mainFile + " was cut"},
		"the log's folder":       {func(r *rig) { r.remove("main") }, mainFile + " is missing"},
		"the tree's folder":      {func(r *rig) { r.remove("tree") }, treeFile + " is missing"},
		"the tree cut":           {func(r *rig) { r.keepLines(nextTreeFile, 1) }, nextTreeFile + " was cut"},
		"an agent's log removed": {func(r *rig) { r.remove(agentFile) }, agentFile + " is missing"},
		"an agent's log cut":     {func(r *rig) { r.keepLines(agentFile, 2) }, agentFile + " was cut"},
		"the data dir":           {func(r *rig) { r.remove("") }, "001 is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			r := twoDays(t)
			restore := r.backUp()
			c.lose(r)
			left := r.files()
			for i, err := range r.writes() {
				if text := fmt.Sprint(err); !strings.Contains(text, c.named) || !strings.Contains(text, "put it back") {
					t.Errorf("write %d: %v", i, err)
				}
			}
			if r.Count() != 6 || !slices.Equal(r.files(), left) {
				t.Errorf("there are %d ids, and the files are\n%q\nwant\n%q", r.Count(), r.files(), left)
			}
			restore()
			r.must(errors.Join(r.writes()...))
			r.open().wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3", "text 4", "text 5", "next")
			if report := r.wantWhole(); r.Log(agent).Count() != 6 || len(report.Notes) > 0 {
				t.Errorf("the agent has %d messages; %q", r.Log(agent).Count(), report.Notes)
			}
		})
	}
}

func TestReadingWhatWasCutIsAnError(t *testing.T) {
	r := twoDays(t)
	whole := r.read(nextMainFile)
	r.write(nextMainFile)
	if m, err := r.Message(5); err == nil {
		t.Errorf("read %q", m.Text)
	}
	r.write(nextMainFile, whole)
	r.wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3", "text 4", "text 5")
}

func TestClosingDoesNotMakeTheDataDirAgain(t *testing.T) {
	r := twoDays(t)
	r.remove("")
	r.close()
	if files := r.files(); len(files) > 0 {
		t.Errorf("%q", files)
	}
}

func TestAViewThatWasDeletedIsSavedOnClosing(t *testing.T) {
	r := newRig(t).open()
	r.must(r.SaveView(store.View{Goal: "ship"}))
	r.remove("view.json")
	if view, _ := r.open().LoadView(); view.Goal != "ship" {
		t.Error("the goal is gone")
	}
}

func TestAnotherProgramMayAddWhileOpen(t *testing.T) {
	for _, name := range []string{mainFile, nextMainFile, "main/2026-10-25.jsonl"} {
		r := twoDays(t)
		old, _ := os.ReadFile(r.path(name))
		r.write("theirs", string(old), line(6, "theirs", ""))
		r.must(os.Rename(r.path("theirs"), r.path(name)))
		r.say("ours")
		for range 2 {
			r.wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3", "text 4", "text 5", "theirs", "ours")
			r.open()
		}
	}
}

func TestNoIDIsGivenTwiceAcrossARestart(t *testing.T) {
	for name, lose := range map[string]func(*rig){
		"removed while closed": func(r *rig) { r.close(); r.remove(nextMainFile) },
		"cut while open":       func(r *rig) { r.keepLines(nextMainFile, 1); r.remove("tree") },
		"cut in its last line": func(r *rig) { r.close(); r.write(nextMainFile, r.read(nextMainFile)[:150]) },
		"its last line spoilt": func(r *rig) { r.close(); r.edit(nextMainFile, `"text 5"`, `"text 5 `) },
		"an older copy, while open": func(r *rig) {
			r.remove(nextMainFile)
			r.remove(nextTreeFile)
			r.dropDerived()
			r.backUp()()
		},
		"known to the tree alone": func(r *rig) { r.close(); r.remove(nextMainFile); r.dropDerived() },
		"known to an older tree":  func(r *rig) { r.close(); r.remove(nextMainFile); r.dropChecksums() },
		"known to the index alone": func(r *rig) {
			r.close()
			r.remove(nextMainFile)
			r.remove("tree")
			r.remove("counts.json")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := twoDays(t)
			lose(r)
			r.open()
			r.wantIn(strings.Join(r.open().Warnings(), "\n"), "The log is missing its last")
			r.say("next")
			if got := texts(t, r.open().Log("")); len(got) != 7 || got[6] != "next" {
				t.Errorf("the log has %q", got)
			}
			r.wantIn(strings.Join(r.check(r.reader()).Faults, "\n"), "missing, from id")
			r.must(r.Repair(r.check(r.Store)))
			r.wantWhole()
		})
	}
}

func TestAnAgentsIDIsNotGivenTwiceAcrossARestart(t *testing.T) {
	r := smallChat(t)
	r.keepLines(agentFile, 2)
	r.wantIn(strings.Join(r.check(r.reader()).Faults, "\n"), agentFile+": 2 messages missing")
	r.must(r.open().appendTo(agent, "next"))
	if got := texts(t, r.Log(agent)); len(got) != 5 {
		t.Errorf("the log has %q", got)
	}
}

func TestAnOlderDayThatWentWhileClosedIsMentioned(t *testing.T) {
	r := twoDays(t)
	r.close()
	r.remove(mainFile)
	r.wantIn(strings.Join(r.open().Warnings(), "\n"), "The log is missing some messages")
}

func TestADayCanBePutBackAfterTheChatWentOnWithoutIt(t *testing.T) {
	r := twoDays(t)
	r.say("text 6")
	r.close()
	day := r.read(nextMainFile)
	r.remove(nextMainFile)
	r.open().say("next")
	r.must(r.AddNodes(chat.Node{Span: chat.Leaf(6), Text: store.LostLine}))
	r.close()
	r.write(nextMainFile, day)
	r.open().wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3", "text 4", "text 5", "text 6", "next")
	if node, built := r.Node(chat.Leaf(6)); built {
		t.Errorf("the line of a message that is back is %q", node.Text)
	}
	r.wantWhole()
}

func TestALineStandsOnlyForWhatItWasMadeFrom(t *testing.T) {
	r, fork := twoDays(t), smallChat(t).open()
	fork.now = fork.now.AddDate(0, 0, 1).Add(1e6)
	fork.say("other 4", "other 5")
	r.close()
	r.write(nextMainFile, fork.read(nextMainFile))
	for range 2 {
		_, shared := r.open().Node(chat.Leaf(3))
		if node, built := r.Node(chat.Leaf(4)); built || !shared {
			t.Errorf("%q stands for another message; the line before it is built: %v", node.Text, shared)
		}
		r.close()
		r.dropDerived()
	}
}

func TestOneWriterWithoutTheLockFile(t *testing.T) {
	for name, lose := range map[string]func(*rig){
		"deleted":               func(r *rig) { r.remove("lock") },
		"with all the data dir": func(r *rig) { r.backUp()(); r.say("taken anew") },
	} {
		r := twoDays(t)
		lose(r)
		_, err := store.Open(r.dir, store.Options{})
		if _, locked := errors.AsType[*store.LockedError](err); !locked {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAWriterWaitsForOneThatTookACopyInItsPlace(t *testing.T) {
	r := twoDays(t)
	r.backUp()()
	second, err := store.Open(r.dir, store.Options{})
	r.must(err)
	r.wantIn(fmt.Sprint(r.appendTo("", "refused")), "is open already")
	_, err = second.Append(chat.Message{Kind: chat.User, Text: "theirs"})
	r.must(errors.Join(err, second.Close()))
	r.say("ours")
	r.wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3", "text 4", "text 5", "theirs", "ours")
}

func TestRunningOutOfDescriptorsIsAnError(t *testing.T) {
	r := twoDays(t).open()
	var limit syscall.Rlimit
	r.must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	r.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	tree := r.Tree()
	tree.Node(chat.Leaf(0))
	_, readErr := r.Message(0)
	errs := append(r.writes(), tree.Err(), readErr)
	agentCount := r.Log(agent).Count()
	r.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	for i, err := range errs {
		if !errors.Is(err, syscall.EMFILE) {
			t.Errorf("operation %d: %v", i, err)
		}
	}
	if _, built := r.Node(chat.Leaf(0)); !built || agentCount != 5 {
		t.Errorf("the line is built: %v; the agent had %d messages", built, agentCount)
	}
	r.must(errors.Join(r.writes()...))
	r.wantWhole()
}

func TestAViewThatCannotBeReadIsNotSetAside(t *testing.T) {
	r := newRig(t)
	r.must(os.Symlink("view.json", r.path("view.json")))
	if _, err := store.Open(r.dir, store.Options{}); !errors.Is(err, syscall.ELOOP) {
		t.Error(err)
	}
}
