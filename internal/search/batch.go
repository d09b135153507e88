package search

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// A batch is one transaction's worth of indexing.
type batch struct {
	tx                *sql.Tx
	store             *store.Store
	stems             stems
	addWords, addDate *sql.Stmt
	// The room that is left.
	messages, bytes int
}

func (b *batch) full(ctx context.Context) bool {
	return b.messages <= 0 || b.bytes <= 0 || ctx.Err() != nil
}

// write moves the marks on, in order.
func (b *batch) write(ctx context.Context, ms marks) (err error) {
	if b.addWords, err = b.tx.Prepare(`INSERT INTO words (rowid, text) VALUES (?, ?)`); err != nil {
		return err
	}
	if b.addDate, err = b.tx.Prepare(`INSERT OR REPLACE INTO dates VALUES (?, ?)`); err != nil {
		return err
	}
	for i := range ms {
		m := &ms[i]
		if b.full(ctx) {
			break
		}
		if m.next == m.count && m.next > 0 { // an empty log is saved too, to keep its number
			continue
		}
		if err := b.extend(ctx, m); err != nil {
			return err
		}
		if err := m.save(b.tx, b.store); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) extend(ctx context.Context, m *mark) error {
	var before chat.Message
	var skip bool
	if m.next > 0 {
		before, _ = b.store.Log(m.agent).Message(m.next - 1)
		before.More, skip = before.End() > m.next, b.isLookup(*m, before, chat.Message{})
	}
	for ; m.next < m.count && !b.full(ctx); m.next++ {
		page, err := m.page(b.store, m.next)
		if err != nil {
			return err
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
	b.messages, b.bytes = b.messages-1, b.bytes-len(page.Text)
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
