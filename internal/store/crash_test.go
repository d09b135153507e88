package store_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/testkit/faultfs"
)

const agent = "BraveOtter"

// contents is what a data dir holds, by where: a log, a node, the goal, the draft.
type contents map[string][]string

// promises has what the store has acknowledged, and what it is being asked for.
type promises struct{ kept, asked contents }

// ask notes the outcome of a write, after which a place is to hold texts.
func (p *promises) ask(place string, write func() error, texts ...string) {
	p.asked = contents{place: texts}
	if write() == nil {
		p.kept = p.ifDone()
	}
	p.asked = nil
}

func (p *promises) ifDone() contents {
	all := contents{}
	maps.Copy(all, p.kept)
	maps.Copy(all, p.asked)
	return all
}

// work makes every kind of write, over two days.
func work(st *store.Store, p *promises, now *time.Time) {
	add := func(log, text string) {
		p.ask("log:"+log, func() error {
			_, err := st.Log(log).Append(chat.Message{Kind: chat.User, Text: text})
			return err
		}, slices.Concat(p.kept["log:"+log], []string{text})...)
	}
	long := strings.Repeat("two pages of ünï 😀", 1600)
	for day := range 2 {
		add("", long)
		add("", fmt.Sprint("hello ", day))
		add(agent, fmt.Sprint("task ✓ ", day))
		if summary := fmt.Sprint("summary ", day); slices.Index(p.kept["log:"], long) == 0 {
			p.ask("node", func() error { return st.AddNodes(chat.Node{Span: chat.Leaf(0), Text: summary}) }, summary)
		}
		goal := fmt.Sprint("goal ", day)
		p.ask("goal", func() error { return st.SaveView(store.View{Goal: goal}) }, goal)
		p.ask("draft", func() error { return st.SaveDraft(goal) }, goal)
		history := []string{"old", long, "older"}
		p.ask("log:", func() error {
			_, err := st.Import("Codex", imported(history...))
			return err
		}, slices.Concat(p.kept["log:"], history)...)
		_, _ = st.Log("").AddAside(chat.Aside{Kind: chat.Thought, Text: "hm"}) // neither is promised
		_ = st.AddHistory("hello")
		*now = now.AddDate(0, 0, 1)
	}
}

func (r *rig) contents(st *store.Store) contents {
	all := contents{"log:": texts(r.T, st.Log("")), "log:" + agent: texts(r.T, st.Log(agent))}
	node, _ := st.Node(chat.Leaf(0))
	view, _ := st.LoadView()
	draft, err := st.Draft()
	r.must(err)
	all["node"], all["goal"], all["draft"] = []string{node.Text}, []string{view.Goal}, []string{draft}
	maps.DeleteFunc(all, func(_ string, texts []string) bool { return len(texts) == 0 || texts[0] == "" })
	return all
}

func (c contents) equals(other contents) bool { return maps.EqualFunc(c, other, slices.Equal) }

// survive checks that the wreck of a disk holds one of some contents, is whole,
// and takes more messages.
func (r *rig) survive(fsys *faultfs.FS, crash faultfs.Crash, when string, allowed ...contents) {
	r.Helper()
	wreck := newRig(r.T)
	defer os.RemoveAll(wreck.dir)
	r.must(fsys.Wreck(wreck.dir, crash))
	reader, err := store.OpenReader(wreck.dir, nil)
	r.must(err)
	defer reader.Close()
	found := wreck.contents(reader)
	if !slices.ContainsFunc(allowed, found.equals) {
		r.Fatalf("%s %s: found %.30q, want one of %.30q", crash, when, found, allowed)
	}
	wreck.open().say("after")
	wreck.open().wantTexts(wreck.Store, append(found["log:"], "after")...)
	if faults := wreck.check(wreck.Store).Faults; len(faults) > 0 {
		r.Fatalf("%s %s: %q", crash, when, faults)
	}
	wreck.close()
}

// run does the work on a disk that calls hook before each operation.
func (r *rig) run(p *promises, hook func(*faultfs.FS, faultfs.Op) error) *faultfs.FS {
	fsys, err := faultfs.New(r.dir)
	r.must(err)
	fsys.Before(func(op faultfs.Op) error { return hook(fsys, op) })
	st, err := store.Open(r.dir, store.Options{Sync: true, FS: fsys, Now: func() time.Time { return r.now }})
	r.must(err)
	work(st, p, &r.now)
	_ = st.Close() // it may fail on purpose
	return fsys
}

func TestCrashBeforeEveryOperation(t *testing.T) {
	for _, crash := range faultfs.Crashes {
		t.Run(string(crash), func(t *testing.T) {
			t.Parallel()
			r, p, points := newRig(t), new(promises), 0
			r.run(p, func(fsys *faultfs.FS, op faultfs.Op) error {
				points++
				r.survive(fsys, crash, fmt.Sprint("before operation ", points, op), p.kept, p.ifDone())
				return nil
			})
			if len(p.kept["log:"]) != 10 {
				t.Errorf("the work logged %d messages", len(p.kept["log:"]))
			}
			t.Log(points, "points")
		})
	}
}

func TestEveryOperationFails(t *testing.T) {
	for _, failures := range []int{1, 3} { // a second and third spoil the undoing too
		t.Run(fmt.Sprint(failures, " in a row"), func(t *testing.T) {
			t.Parallel()
			for first, reached := 1, true; reached; first++ {
				r, p, count := newRig(t), new(promises), 0
				fsys := r.run(p, func(*faultfs.FS, faultfs.Op) error {
					count++
					if count >= first && count < first+failures {
						return syscall.ENOSPC
					}
					return nil
				})
				reached = count >= first
				// A small file whose rename was not synced may be the new one, as it may after a crash.
				reader := r.reader()
				found := r.contents(reader)
				r.must(reader.Close())
				for _, place := range []string{"goal", "draft"} {
					if slices.Compare(found[place], p.kept[place]) > 0 {
						p.kept[place] = found[place]
					}
				}
				r.survive(fsys, faultfs.Killed, fmt.Sprint("after failure ", first), p.kept)
				r.must(os.RemoveAll(r.dir))
			}
		})
	}
}

func TestFullAndReadOnlyDisksAreExplained(t *testing.T) {
	for fault, advice := range map[error]string{syscall.ENOSPC: "free some space", syscall.EROFS: "read-only"} {
		r := newRig(t)
		fsys, err := faultfs.New(r.dir)
		r.must(err)
		st, err := store.Open(r.dir, store.Options{FS: fsys})
		r.must(err)
		fsys.Before(func(faultfs.Op) error { return fault })
		_, err = st.Append(chat.Message{Kind: chat.User, Text: "a"})
		r.wantIn(fmt.Sprint(err), advice)
		r.must(st.Close())
	}
}
