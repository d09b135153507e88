package hub

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/memory"
	"mugen/internal/store"
	"mugen/internal/store/layout"
	"mugen/internal/summary"
)

// loaded is the state in which the chat was left.
type loaded struct {
	state
	cut        []string // the logs in which a call may lack its result
	copiedFrom string   // the data dir that this one is a copy of, if it is one
}

// load reads both files, and tells the user of any damage. One that cannot be
// read is an error, since it may be sound and must not be written over.
func (f *files) load(out *outbox) (loaded, error) {
	view, hasView := f.store.LoadView()
	file, err := store.ReadJSON[stateFile](f.store, layout.State)
	if errors.Is(err, store.ErrDamaged) {
		out.notice(fmt.Sprintf("%v. Starting without it, in plan mode to be safe: /auto turns that off.", err))
		file = stateFile{Plan: true, GoalPaused: true}
	} else if err != nil {
		return loaded{}, fmt.Errorf("cannot take the chat up where it was left: %w", err)
	}
	for _, warning := range f.store.Warnings() {
		out.notice(warning)
	}

	l := loaded{state: state{
		chosen: view.Pick, plan: file.Plan, goal: view.Goal, cached: file.Cached, goalPaused: file.GoalPaused, shells: file.Shells, work: file.work,
		views: summary.Views{
			Chat: memory.Saved{Parts: view.Parts, Held: file.Held, Batch: view.Batch},
			Seen: memory.Saved{Parts: view.Seen, Held: file.SeenHeld, Batch: view.SeenBatch},
			Cuts: file.Cuts,
		},
	}}
	if !sameDir(file.Dir, f.store.Dir()) {
		l.copiedFrom = file.Dir
	}
	if hasView { // it is written first, and is the only one that another program keeps
		l.Turn, l.Agents = view.Turn, view.Agents
	}
	// Where a turn has ended and its pauses were not saved, it may have been stopped.
	// That is so after a crash between the two files, and always in format 1.
	crashedBetween := file.Turn && !l.Turn
	if crashedBetween || file.Dir == "" && !l.Turn && len(l.Waiting) > 0 {
		l.setPaused(true)
		l.goalPaused = true
	}
	l.cut = slices.Concat(file.Agents, l.Agents, file.Stopped)
	if file.Turn || l.Turn || len(file.Shells) > 0 {
		l.cut = append(l.cut, "")
	}
	l.catchUp(f.store, file)
	l.dropUnusable(f.store, out)
	return l, nil
}

func sameDir(a, b string) bool {
	first, _ := os.Stat(a) // one that is gone is like no other
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// catchUp takes in what was logged after the file was saved. A crash can fall
// between logging a waiting message or a report and saving the state that says so.
func (l *loaded) catchUp(st *store.Store, file stateFile) {
	if len(file.Waiting) == 0 && len(file.Agents) == 0 {
		return
	}
	for id := file.Count; id < st.Count(); {
		m, err := st.Message(id)
		if err != nil || m.Imported {
			return
		}
		id = m.End()
		delivered := func(w waiting) bool { return m.Kind == chat.User && m.Act != "" && m.Act == w.Act }
		if i := slices.IndexFunc(l.Waiting, delivered); i >= 0 {
			w := l.Waiting[i]
			l.Waiting = slices.Delete(l.Waiting, i, i+1)
			l.addUnread(m.ID, inbox.User, w.Paused)
			l.goal = cmp.Or(w.Goal, l.goal)
			if !w.Paused {
				l.setPaused(false)
				l.goalPaused = false
			}
		}
		reported := func(name string) bool { return m.Kind == chat.Work && strings.HasPrefix(m.Text, reportHead(name)) }
		if slices.ContainsFunc(file.Agents, reported) {
			l.addUnread(m.ID, inbox.Report, false)
			l.Agents = slices.DeleteFunc(slices.Clone(l.Agents), reported)
		}
	}
}

// dropUnusable removes what the logs do not have or could not take, which would
// otherwise fail again at every start.
func (l *loaded) dropUnusable(st *store.Store, out *outbox) {
	gone := func(id int) bool { return id < 0 || id >= st.Count() }
	l.Task = slices.DeleteFunc(l.Task, gone)
	l.Unread = slices.DeleteFunc(l.Unread, gone)
	if !l.Turn {
		l.Task = nil
	}
	unknown := func(name string) bool { return name != "" && !st.HasAgent(name) }
	l.Stopped = slices.DeleteFunc(l.Stopped, unknown)
	l.cut = slices.DeleteFunc(l.cut, unknown)
	l.Agents = slices.DeleteFunc(l.Agents, func(name string) bool { return !st.HasAgent(name) })

	for i := range l.Waiting {
		l.Waiting[i].Images = slices.DeleteFunc(l.Waiting[i].Images, func(name string) bool {
			err := store.CheckImageName(name)
			if err != nil {
				out.notice(fmt.Sprintf("A waiting message goes without one of its images: %v.", err))
			}
			return err != nil
		})
	}
	l.Waiting = slices.DeleteFunc(l.Waiting, func(w waiting) bool { return isBlank(w.Text) && len(w.Images) == 0 })
}
