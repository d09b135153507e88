package search

import (
	"database/sql"
	"fmt"
	"hash/crc32"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// A mark says how far the index has come in one log.
type mark struct {
	number int
	agent  string // "" is the chat
	next   int    // the first id that is not indexed
	count  int    // how many the log has
}

// marks are those of every log: the chat's first, then the agents' by number.
type marks []mark

func (ms marks) of(e entry) (m mark, known bool) {
	if i := -e.log(); 0 <= i && i < len(ms) {
		return ms[i], true
	}
	return mark{}, false
}

func (ms marks) progress() (done, total int) {
	for _, m := range ms {
		done, total = done+m.next, total+m.count
	}
	return done, total
}

// loadMarks returns the marks of the logs that the index knows, or errStale if
// the chat is not the one that was indexed.
func loadMarks(tx *sql.Tx, st *store.Store) (marks, error) {
	if exists, err := hasSchema(tx); err != nil || !exists {
		return marks{{count: st.Count()}}, err
	}
	// Only now that the transaction sees a fixed index can a refreshed store be
	// sure to hold all that another process has put in it.
	if err := st.Refresh(); err != nil {
		return nil, err
	}
	rows, err := tx.Query(`SELECT number, agent, next, digest, generation FROM logs ORDER BY number DESC`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var ms marks
	for rows.Next() {
		var m mark
		var sum uint32
		var generation string
		if err := rows.Scan(&m.number, &m.agent, &m.next, &sum, &generation); err != nil {
			return nil, errStale
		}
		m.count = m.next
		if m.number != -len(ms) || generation != st.Generation() || m.agent == "" && sum != digest(st, m) {
			return nil, errStale
		}
		ms = append(ms, m)
	}
	if len(ms) == 0 {
		ms = marks{{}}
	}
	if ms[0].count = st.Count(); ms[0].count < ms[0].next {
		return nil, errStale
	}
	return ms, rows.Err()
}

// withAgents returns ms with every agent's log measured, new ones included.
func (ms marks) withAgents(st *store.Store) (marks, error) {
	names, err := st.Agents()
	if err != nil {
		return nil, err
	}
	counts := make(map[string]int, len(names))
	for _, name := range names {
		counts[name] = st.AgentCount(name)
	}
	for i := 1; i < len(ms); i++ {
		m := &ms[i]
		if m.count = counts[m.agent]; m.count < m.next {
			return nil, errStale
		}
		delete(counts, m.agent)
	}
	for _, name := range names {
		if counts[name] > 0 {
			ms = append(ms, mark{number: -len(ms), agent: name, count: counts[name]})
		}
	}
	return ms, nil
}

func (m mark) save(tx *sql.Tx, st *store.Store, generation string) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?)`, m.number, m.agent, m.next, digest(st, m), generation)
	return err
}

// digest identifies the last message indexed, and so tells one chat from another.
func digest(st *store.Store, m mark) uint32 {
	if m.next == 0 {
		return 0
	}
	last, _ := m.record(st, m.next-1) // one that cannot be read has a digest too
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s", last.Date.UnixMilli(), last.Text))
}

func (m mark) record(st *store.Store, id int) (chat.Message, error) {
	if m.agent == "" {
		return st.Page(id)
	}
	return st.AgentMessage(m.agent, id)
}

// page returns a record of the log. One that ends inside a line goes on to the
// first space of the next, so that a word cut in two can be found.
func (m mark) page(st *store.Store, id int) (chat.Message, error) {
	page, err := m.record(st, id)
	if err == nil && page.More && !strings.HasSuffix(page.Text, "\n") {
		if next, err := m.record(st, id+1); err == nil {
			rest, _, _ := strings.Cut(chat.HeadBytes(next.Text, maxWordBytes), " ")
			page.Text += rest
		}
	}
	return page, err
}
