package summary

import (
	"maps"
	"time"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/store"
)

// surveyRounds bounds the short nodes that one Survey stores, so that a long
// run of them does not hold up its caller.
const surveyRounds = 16

// A Keeper keeps the tree and both views up to date with the log. It says which
// lines to write, and leaves running a Writer to its caller. It is for one goroutine.
type Keeper struct {
	store *store.Store
	view  *memory.View // the chat's
	seen  *memory.View // the summariser's, up to the first unbuilt leaf
	cuts  map[model.Role]prompt.Cuts
	queue *Queue

	unrestored *Views // the saved views, while the tree cannot be read to restore them
	stale      bool   // the log or the tree has grown since the last survey
	importing  bool   // imports may still lack lines
	importLeft int
}

// Views is what a Keeper needs to go on after a restart.
type Views struct {
	Chat, Seen memory.Saved
	Cuts       map[model.Role]prompt.Cuts
}

// NewKeeper restores the views, and will have at most so many jobs running.
func NewKeeper(st *store.Store, saved Views, jobs int) *Keeper {
	k := &Keeper{
		store: st, cuts: make(map[model.Role]prompt.Cuts), queue: NewQueue(st, jobs),
		stale: true, importing: len(st.Imports()) > 0,
	}
	_ = k.restore(saved) // Survey tries again, and reports it
	maps.Copy(k.cuts, saved.Cuts)
	return k
}

func (k *Keeper) restore(saved Views) error {
	tree, imports := k.store.Tree(), k.store.Imports()
	k.view = memory.Restore(tree, memory.ChatBounds, imports, saved.Chat, k.store.Count())
	k.seen = memory.Restore(tree, memory.CompactorBounds, imports, saved.Seen, k.view.Settled())
	k.unrestored = nil
	if tree.Err() != nil {
		k.unrestored = &saved
	}
	return tree.Err()
}

// Views returns what there is to save.
func (k *Keeper) Views() Views {
	if k.unrestored != nil {
		return *k.unrestored
	}
	return Views{k.view.Save(), k.seen.Save(), maps.Clone(k.cuts)}
}

// Folds counts the changes to the views that were not at their ends.
func (k *Keeper) Folds() int { return k.view.Folds() + k.seen.Folds() }

// Extend takes in what has been logged.
func (k *Keeper) Extend() {
	if count := k.store.Count(); count > k.view.Reach() {
		k.view.Extend(count)
		k.stale = true
	}
}

// Snap returns the view of the messages before one, cut for a role's cache.
func (k *Keeper) Snap(role model.Role, before int) prompt.Snapshot {
	snapshot, cuts := prompt.Snap(k.store, k.view, before, k.cuts[role])
	k.cuts[role] = cuts
	return snapshot
}

// WorthWaiting reports whether much of what precedes a message has no line yet,
// and the lines are on their way.
func (k *Keeper) WorthWaiting(before int) bool {
	return k.queue.Working() && prompt.Backlogged(k.store, k.view, before)
}

// FoldIfNearlyDue brings a fold forward. It is for when the view must be written
// to the cache again anyway.
func (k *Keeper) FoldIfNearlyDue() {
	if k.view.Size() > memory.ChatBounds.High*7/8 {
		k.view.Fold()
	}
}

// Survey stores the nodes that need no model, and queues those that do. An error
// is the disk's.
func (k *Keeper) Survey() error {
	if k.unrestored != nil {
		if err := k.restore(*k.unrestored); err != nil {
			return err
		}
	}
	for round := 0; k.stale && round < surveyRounds; round++ {
		verbatim, err := k.queue.Survey()
		if err != nil {
			return err
		}
		if len(verbatim) == 0 {
			k.stale = false
			k.countImports()
		} else if err := k.add(verbatim...); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) countImports() {
	if !k.importing {
		return
	}
	k.importLeft = k.queue.ImportLeft()
	if k.importLeft == 0 {
		err := k.store.ImportSummarized()
		k.importing = err != nil // to try again at the next survey
	}
}

func (k *Keeper) add(nodes ...chat.Node) error {
	if err := k.store.AddNodes(nodes...); err != nil {
		return err
	}
	k.view.Take(nodes...)
	k.seen.Take(nodes...)
	k.seen.Extend(k.view.Settled())
	k.stale = true
	return nil
}

// Start returns the jobs to run now. Each must end in Done or Fail.
func (k *Keeper) Start(now time.Time) []Job { return k.queue.Start(k.seen, now) }

// Done stores the node that a job has written. After an error, which is the
// disk's, the job has not ended.
func (k *Keeper) Done(node chat.Node) error {
	if err := k.add(node); err != nil {
		return err
	}
	k.queue.Done(node.Span)
	return nil
}

// Fail puts a job back, to be started again later.
func (k *Keeper) Fail(job Job, err error, now time.Time) { k.queue.Fail(job.Span, err, now) }

// Next returns when Survey or Start will have more to do, or zero if only the
// log or a job's end can bring that about.
func (k *Keeper) Next(now time.Time) time.Time {
	if k.stale {
		return now
	}
	return k.queue.NextRetry(now)
}

// Progress is how the view and the summaries stand.
type Progress struct {
	Lines, Bytes int // of the chat's view
	Room         int // percent of it that is free before it folds
	Unsummarized int // the chat's own messages that have no line yet
	ImportLeft   int // imported messages that have no line yet
	Working      bool
	Fault        error // why a job waits to be tried again
}

// Progress returns how things stand now.
func (k *Keeper) Progress() Progress {
	p := Progress{
		Lines: len(k.view.Lines()), Bytes: k.view.Size(), Room: max(100-100*k.view.Size()/memory.ChatBounds.High, 0),
		ImportLeft: k.importLeft, Working: k.queue.Working() || k.stale && !k.importing, Fault: k.queue.Fault(),
	}
	for _, line := range k.view.Lines() {
		if line.State == memory.Pending {
			p.Unsummarized++
		}
	}
	return p
}
