package search

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// One transaction indexes at most this much, which bounds memory and how long
// anyone waits for it.
const (
	batchMessages = 2000
	batchBytes    = 1 << 20
)

// An Index is the full-text index of a store's logs, kept in search.db. The
// file may be deleted at any time. An Index is safe for concurrent use, and
// several processes may have one on the same store.
type Index struct {
	store    *store.Store
	db       *database
	writing  chan struct{} // holds a token while a batch is written
	poked    chan struct{}
	recaller *recaller
}

// New returns the index of st. It opens nothing until it is used.
func New(st *store.Store) *Index {
	x := &Index{
		store:   st,
		db:      &database{path: filepath.Join(st.Dir(), "search.db")},
		writing: make(chan struct{}, 1),
		poked:   make(chan struct{}, 1),
	}
	x.recaller = newRecaller(x.strongMatches)
	return x
}

// Close ends any prefetch and closes the file.
func (x *Index) Close() error {
	x.recaller.close()
	x.writing <- struct{}{}
	x.db.close()
	<-x.writing
	return nil
}

// Poke tells Follow that something was logged. It never blocks.
func (x *Index) Poke() {
	select {
	case x.poked <- struct{}{}:
	default:
	}
}

// Follow catches up now and after each Poke, until ctx is done.
func (x *Index) Follow(ctx context.Context) {
	for {
		_ = x.CatchUp(ctx, nil) // a failure that lasts is reported by the next search
		select {
		case <-x.poked:
		case <-ctx.Done():
			return
		}
	}
}

// CatchUp indexes all that is logged. After each batch it calls progress, if
// not nil, with counts of messages. What it has done is kept if ctx ends.
func (x *Index) CatchUp(ctx context.Context, progress func(done, total int)) error {
	if x.absent() {
		return nil
	}
	var ms marks
	err := x.db.transact(ctx, false, func(tx *sql.Tx) (err error) {
		ms, err = x.measure(tx)
		return err
	})
	memo := stems{}
	for done, total := ms.progress(); err == nil && done < total; {
		if ms, err = x.advance(ctx, memo); err == nil {
			if done, total = ms.progress(); progress != nil {
				progress(done, total)
			}
		}
	}
	return err
}

// absent reports whether there is no chat yet, which a search must not create.
func (x *Index) absent() bool {
	_, err := os.Stat(x.store.Dir())
	return errors.Is(err, fs.ErrNotExist)
}

func (x *Index) measure(tx *sql.Tx) (marks, error) {
	ms, err := loadMarks(tx, x.store)
	if err != nil {
		return nil, err
	}
	return ms.withAgents(x.store)
}

// advance indexes one batch.
func (x *Index) advance(ctx context.Context, memo stems) (ms marks, err error) {
	select {
	case x.writing <- struct{}{}:
		defer func() { <-x.writing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	err = x.db.transact(ctx, true, func(tx *sql.Tx) error {
		if err := ensureSchema(tx); err != nil {
			return err
		}
		if ms, err = x.measure(tx); err != nil {
			return err
		}
		return (&batch{tx: tx, store: x.store, stems: memo}).write(ms)
	})
	return ms, err
}

// A batch is one transaction's worth of indexing.
type batch struct {
	tx                *sql.Tx
	store             *store.Store
	stems             stems
	addWords, addDate *sql.Stmt
	messages, bytes   int
}

func (b *batch) full() bool { return b.messages >= batchMessages || b.bytes >= batchBytes }

// write moves the marks on, in order.
func (b *batch) write(ms marks) (err error) {
	if b.addWords, err = b.tx.Prepare(`INSERT INTO words (rowid, text) VALUES (?, ?)`); err != nil {
		return err
	}
	if b.addDate, err = b.tx.Prepare(`INSERT OR REPLACE INTO dates VALUES (?, ?)`); err != nil {
		return err
	}
	generation := b.store.Generation()
	for i := range ms {
		m := &ms[i]
		if i > 0 && m.next == m.count || b.full() {
			continue
		}
		if err := b.extend(m); err != nil {
			return err
		}
		if err := m.save(b.tx, b.store, generation); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) extend(m *mark) error {
	var before chat.Message
	var skip bool
	if m.next > 0 {
		before, _ = b.store.Log(m.agent).Message(m.next - 1)
		before.More, skip = before.End() > m.next, b.isLookup(*m, before, chat.Message{})
	}
	for ; m.next < m.count && !b.full(); m.next++ {
		page, err := m.page(b.store, m.next)
		if _, failing := errors.AsType[*fs.PathError](err); failing {
			return err
		} else if err != nil { // a damaged record, which `mugen check` reports
			continue
		}
		if !before.More {
			skip = b.isLookup(*m, page, before)
		}
		if before = page; skip {
			continue
		}
		if err := b.add(m.number, page); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) add(log int, page chat.Message) error {
	text, wordCount := tokens(page, b.stems)
	b.messages, b.bytes = b.messages+1, b.bytes+len(page.Text)
	e := int64(newEntry(log, page, wordCount))
	if _, err := b.addWords.Exec(e, text); err != nil {
		return err
	}
	_, err := b.addDate.Exec(e, page.Date.UnixMilli())
	return err
}

// isLookup reports whether m is a call that reads the memory, or the result of
// one. Those only repeat what is indexed already, and would crowd it out.
// Before is the record before m, if it is at hand.
func (b *batch) isLookup(log mark, m, before chat.Message) bool {
	if m.Kind == chat.Echo {
		// An echo that does not name its call follows it.
		call := cmp.Or(m.Of, m.ID-1)
		if m = before; before.Kind == "" || before.ID != call {
			m, _ = log.record(b.store, call)
		}
	}
	name, _ := m.Call()
	ours := !m.Imported || strings.HasPrefix(m.Text, "mcp__mugen__")
	return m.Kind == chat.Tool && ours && (name == "search" || name == "zoom" || name == "date")
}
