package search

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// A batch is one transaction's worth of indexing.
type batch struct {
	tx                *sql.Tx
	store             *store.Store
	quoting           []string // the tools to leave out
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
	b.addWords, err = b.tx.Prepare(`INSERT INTO words (rowid, text) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	b.addDate, err = b.tx.Prepare(`INSERT OR REPLACE INTO dates VALUES (?, ?)`)
	if err != nil {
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

// extend indexes the next pages of one log.
func (b *batch) extend(ctx context.Context, m *mark) error {
	log := &cachedLog{Log: b.store.Log(m.agent)}
	var leftOut, continued bool // of the message at hand
	if m.next > 0 {
		before, _ := log.Message(m.next - 1) // if it cannot be read, its other pages are indexed
		continued = before.End() > m.next
		leftOut = b.quotesLog(log, before)
	}
	for ; m.next < m.count && !b.full(ctx); m.next++ {
		page, err := m.page(b.store, m.next)
		if err != nil {
			return err
		}
		if !continued {
			leftOut = b.quotesLog(log, page)
			log.latest = &page
		}
		continued = page.More
		if leftOut {
			continue
		}
		for _, part := range page.Parts() {
			if err := b.add(m.number, part); err != nil {
				return err
			}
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

// quotesLog reports whether m is a call of a quoting tool, or the result of one.
func (b *batch) quotesLog(log chat.Log, m chat.Message) bool {
	if call, ok := chat.CallOf(log, m); ok {
		m = call
	}
	name, _ := m.Call()
	ours := !m.Imported || strings.HasPrefix(m.Text, "mcp__mugen__")
	return m.Kind == chat.Tool && ours && slices.Contains(b.quoting, name)
}

// A cachedLog spares reading a call again for the result that follows it.
type cachedLog struct {
	chat.Log
	latest *chat.Message
}

func (l *cachedLog) Message(id int) (chat.Message, error) {
	if l.latest != nil && l.latest.ID == id {
		return *l.latest, nil
	}
	return l.Log.Message(id)
}
