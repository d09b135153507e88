package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/store/daylog"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
	"mugen/internal/sys/secret"
)

// A Report is what Check found.
type Report struct {
	Messages, Summaries, AgentLogs int
	// Faults are what Repair puts right. A data dir without any is whole.
	Faults []string
	// Notes are damage that does no further harm and cannot be undone, such as a line torn by a crash.
	Notes []string
	// StandIns counts the excerpts that are not yet queued to be summarized again.
	StandIns int

	lost    map[string][]int // by log, the ids that have no record
	remains map[logID]string // the lines that stand where those records should
	damage  []uint32         // identifies each damaged line, for Repair to accept
	redo    []chat.Span
	view    *View // if the saved one is wrong, what is right of it
}

// A logID is an id in an agent's log, or in the chat's if agent is empty.
type logID struct {
	agent string
	id    int
}

func (r *Report) fault(format string, args ...any) {
	r.Faults = append(r.Faults, fmt.Sprintf(format, args...))
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// A checker makes one Report.
type checker struct {
	*Store
	Report
	ctx  context.Context
	step func(bytes int64)

	built    []bool // by slot
	holes    bool   // some line is missing under a built one
	queued   map[chat.Span]bool
	accepted map[uint32]bool
	skipped  []finding // lines that were whole once, of the files being checked
}

// Check reads every file of the chat and compares them with each other. It works
// on a reader, beside a writer. progress may be nil.
func (s *Store) Check(ctx context.Context, progress func(done, total int)) (*Report, error) {
	// The view is read first, so that it is no newer than the log.
	view, viewErr := s.readView()
	if viewErr != nil && !errors.Is(viewErr, ErrDamaged) && !errors.Is(viewErr, fs.ErrNotExist) {
		return nil, viewErr
	}
	if err := s.Refresh(); err != nil {
		return nil, err
	}
	c := &checker{Store: s, ctx: ctx, step: func(int64) {}, queued: map[chat.Span]bool{}}
	c.lost, c.remains = map[string][]int{}, map[logID]string{}
	if err := c.loadAccepted(); err != nil {
		return nil, err
	}
	if progress != nil {
		c.step = counting(progress, 2*(s.log.Bytes()+s.tree.Bytes()))
	}
	for _, sp := range s.Rewrites() {
		c.queued[sp] = true
	}
	for _, check := range []func() error{c.checkChat, c.checkAgents, c.checkImages} {
		if err := cmp.Or(ctx.Err(), check()); err != nil {
			return nil, err
		}
	}
	c.checkView(view, viewErr)
	c.checkStrays()
	return &c.Report, nil
}

func (c *checker) checkChat() error {
	for _, check := range []func() error{c.checkIndexes, c.checkLog, c.checkTree} {
		if err := cmp.Or(c.ctx.Err(), check()); err != nil {
			return err
		}
	}
	c.reportSkipped(len(c.lost[""]) > 0 || c.holes)
	return nil
}

func (c *checker) checkIndexes() error {
	w := daylog.Watcher{Scanned: c.step, Damaged: c.damageIn("")}
	for i, audit := range []func(daylog.Watcher) ([]int, error){c.log.Audit, c.tree.Audit} {
		wrong, err := audit(w)
		if err != nil {
			return err
		}
		if len(wrong) > 0 {
			c.fault("%s.idx: wrong in %s, from slot %d", []string{layout.Log, layout.Tree}[i], chat.Counted(len(wrong), "slot"), wrong[0])
		}
	}
	c.countTreeReach()
	c.Messages = c.Count()
	return nil
}

func (c *checker) checkLog() error {
	nextLeaf, stop := iter.Pull2(c.nodeRecords(chat.Leaf(0), c.Messages))
	defer stop()
	for m, err := range c.records(0, c.Messages) {
		leaf, leafErr, _ := nextLeaf()
		if err := cmp.Or(err, leafErr, c.ctx.Err()); err != nil {
			return err
		}
		c.checkRecord("", m)
		if leaf.Valid() && !c.queued[leaf.Span] && !canBeLeaf(leaf.Text, m) {
			c.fault("%s: line %v is not its message", layout.Tree, leaf.Span)
			c.redo = append(c.redo, leaf.Span)
		}
		c.step(int64(m.Size))
	}
	c.reportLost("")
	return nil
}

// canBeLeaf reports whether text is the leaf of m as some program would make
// it. Only that of a short message, which is its own line, can be told.
func canBeLeaf(text string, m record.Message) bool {
	if m.Lost || m.Size > chat.MaxLineBytes {
		return true
	}
	source := memory.LeafSource(withMarkedImages(m.Message))
	unescaped := func(s string) string { return strings.ReplaceAll(s, `\`, "") } // versions escape differently
	return text == source || len(source) > chat.MaxLineBytes ||
		strings.Contains(unescaped(text), unescaped(cmp.Or(m.Line, m.Text))) || strings.Contains(text+m.Text, secret.Marker)
}

func logName(agent string) string {
	if agent == "" {
		return layout.Log
	}
	return layout.AgentLog(agent)
}

func (c *checker) checkRecord(agent string, m record.Message) {
	switch {
	case m.Lost && m.Size < 0:
		c.lost[agent] = append(c.lost[agent], m.ID)
	case m.Lost:
		c.note("%s: message %d was lost", logName(agent), m.ID)
	case m.Integrity == record.Unchecked && m.Size != m.ShownSize() && !m.Imported: // programs label imported messages differently
		c.note("%s: message %d was edited or damaged: it had %d bytes and has %d", logName(agent), m.ID, m.Size, m.ShownSize())
	}
	for _, name := range withMarkedImages(m.Message).Images {
		if _, err := os.Stat(c.imagePath(name)); err != nil {
			c.note("%s: the image %q of message %d is missing", logName(agent), name, m.ID)
		}
	}
}

// reportLost names each run of missing ids once.
func (c *checker) reportLost(agent string) {
	for ids := c.lost[agent]; len(ids) > 0; {
		n := 1
		for n < len(ids) && ids[n] == ids[0]+n {
			n++
		}
		c.fault("%s: %s missing, from id %d; a backup may have the lines", logName(agent), chat.Counted(n, "message"), ids[0])
		ids = ids[n:]
	}
}

func (c *checker) checkTree() error {
	c.built = make([]bool, 2*c.Messages)
	for n, err := range c.builtRecords() {
		if err := cmp.Or(err, c.ctx.Err()); err != nil {
			return err
		}
		if n.End() > c.Messages {
			continue // a writer has added it since
		}
		c.Summaries++
		c.built[slotOf(n.Span)] = true
		if holes := c.holesUnder(n.Span); len(holes) > 0 {
			c.fault("%s: %s missing under %v", layout.Tree, chat.Counted(len(holes), "line"), n.Span)
			c.redo, c.holes = append(c.redo, holes...), true
		}
		if n.Origin == chat.StandIn && !c.queued[n.Span] {
			c.StandIns++
			c.redo = append(c.redo, n.Span)
		}
		c.step(int64(n.Size))
	}
	return nil
}

// holesUnder returns the unbuilt lines that the summariser would never come to,
// since it does not look under a built one.
func (c *checker) holesUnder(sp chat.Span) (holes []chat.Span) {
	if sp.N == 1 {
		return nil
	}
	left, right := sp.Halves()
	for _, half := range [...]chat.Span{left, right} {
		if !c.built[slotOf(half)] && !c.queued[half] {
			holes = append(append(holes, half), c.holesUnder(half)...)
		}
	}
	return holes
}

func (c *checker) checkAgents() error {
	names, err := c.Agents()
	if err != nil {
		return err
	}
	c.AgentLogs = len(names)
	names = append(names, c.counts.agents()...) // a log may be gone altogether
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := c.checkAgent(name); err != nil {
			return fmt.Errorf("cannot read the log of %s: %w", name, err)
		}
	}
	return nil
}

func (c *checker) checkAgent(name string) error {
	index := agentLog{c.Store, name}.newIndex()
	if err := index.catchUp(c.disk, c.damageIn(name)); err != nil {
		return err
	}
	for id := range index.count() {
		m, err := index.read(id)
		if err != nil {
			return err
		}
		c.checkRecord(name, m)
	}
	c.reportLost(name)
	c.reportSkipped(len(c.lost[name]) > 0)
	return nil
}

// checkImages compares each image with the hash that names it.
func (c *checker) checkImages() error {
	entries, err := os.ReadDir(c.Path(layout.Images))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, e := range entries {
		if !imageMarker().MatchString(chat.ImageMarker(e.Name())) || !e.Type().IsRegular() {
			continue
		}
		data, err := os.ReadFile(c.imagePath(e.Name()))
		if err := cmp.Or(err, c.ctx.Err()); err != nil {
			return err
		}
		if stem := imageStem(data); !strings.HasPrefix(e.Name(), stem) {
			c.reportOnce(fmt.Sprintf("%s: %s was edited or damaged", layout.Images, e.Name()), digest(e.Name(), []byte(stem)))
		}
	}
	return nil
}

func (c *checker) checkView(v View, err error) {
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			c.fault("%v", err)
		}
		return
	}
	faults := len(c.Faults)
	v.Parts, v.Seen = c.soundStart(v.Parts), c.soundStart(v.Seen)
	v.Agents = slices.DeleteFunc(v.Agents, func(name string) bool {
		if c.HasAgent(name) {
			return false
		}
		c.fault("%s: the agent %q is at work but has no log", layout.View, name)
		return true
	})
	if len(c.Faults) > faults {
		c.view = &v
	}
}

// soundStart returns the parts of a view as far as they cover the log in order.
func (c *checker) soundStart(parts []chat.Span) []chat.Span {
	next := 0
	for i, sp := range parts {
		if sp.ID != next || sp.End() > c.Messages {
			c.fault("%s: line %v does not follow message %d in a log of %d", layout.View, sp, next-1, c.Messages)
			return parts[:i]
		}
		next = sp.End()
	}
	return parts
}

func (c *checker) checkStrays() {
	for _, dir := range []string{layout.Log, layout.Tree} {
		entries, _ := os.ReadDir(c.Path(dir)) // it has just been listed
		for _, e := range entries {
			if _, ok := daylog.ParseName(e.Name()); !ok && !strings.HasPrefix(e.Name(), ".") {
				c.note("%s: %q is not a day's file, and is not read", dir, e.Name())
			}
		}
	}
}
