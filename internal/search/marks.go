package search

import (
	"database/sql"
	"fmt"
	"hash/crc32"
	"os"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/store/layout"
)

// A mark says how far the index has come in one log.
type mark struct {
	number     int
	agent      string // "" is the chat
	next       int    // the first id that is not indexed
	count      int    // how many the log has
	size       int64  // of an agent's file when it had that many
	digest     uint32 // of the message before next
	generation string // of the store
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
	exists, err := hasSchema(tx)
	if err != nil {
		return nil, err
	}
	// Only now that the transaction sees a fixed index can a refreshed store be
	// sure to hold all that another process has put in it.
	if err := st.Refresh(); err != nil {
		return nil, err
	}
	generation := st.Generation()
	var ms marks
	if exists {
		ms, err = readMarks(tx)
		if err != nil {
			return nil, err
		}
	}
	if len(ms) == 0 {
		ms = marks{{generation: generation}}
	}
	log := &ms[0]
	log.count = st.Count()
	if log.count < log.next || log.generation != generation {
		return nil, errStale
	}
	sum, err := log.digestLast(st)
	if err == nil && sum != log.digest {
		err = errStale
	}
	return ms, err
}

func readMarks(tx *sql.Tx) (ms marks, err error) {
	rows, err := tx.Query(`SELECT number, agent, next, size, digest, generation FROM logs ORDER BY number DESC`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var m mark
		if rows.Scan(&m.number, &m.agent, &m.next, &m.size, &m.digest, &m.generation) != nil || m.number != -len(ms) {
			return nil, errStale
		}
		m.count = m.next
		ms = append(ms, m)
	}
	return ms, rows.Err()
}

// withAgents returns ms with every agent's log measured, new ones included.
// Counting a log means reading it, so only those that changed are counted.
func (ms marks) withAgents(st *store.Store) (marks, error) {
	names, err := st.Agents()
	if err != nil {
		return nil, err
	}
	known := make(map[string]int, len(ms))
	for i, m := range ms {
		known[m.agent] = i
	}
	for _, name := range names {
		file, err := os.Stat(st.Path(layout.AgentLog(name)))
		if err != nil {
			return nil, err
		}
		i := known[name]
		if i == 0 {
			i = len(ms)
			ms = append(ms, mark{number: -i, agent: name, generation: ms[0].generation})
		}
		if m := &ms[i]; m.size != file.Size() {
			m.size, m.count = file.Size(), st.Log(name).Count()
			if m.count < m.next {
				return nil, errStale
			}
		}
	}
	return ms, nil
}

func (m mark) save(tx *sql.Tx, st *store.Store) error {
	if m.next < m.count {
		m.size = 0 // so that it is counted again
	}
	digest, err := m.digestLast(st)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?)`, m.number, m.agent, m.next, m.size, digest, m.generation)
	return err
}

// digestLast identifies the last message indexed, and so tells one chat from another.
func (m mark) digestLast(st *store.Store) (uint32, error) {
	if m.next == 0 {
		return 0, nil
	}
	last, err := m.record(st, m.next-1)
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s", last.Date.UnixMilli(), last.Text)), err
}

func (m mark) record(st *store.Store, id int) (chat.Message, error) {
	page, err := st.Log(m.agent).Page(id)
	if m.agent != "" {
		page = page.InAgentLog()
	}
	return page, err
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
