// Package export writes the memory out for people and other programs: as one
// JSON object, or as a page on which to browse the tree. Both stream, and both
// only read the store, so they work beside a running mugen.
package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/sys/secret"
)

// DefaultFile is the name that the JSON gets unless the user gives one.
const DefaultFile = "mugen-memory.json"

type message struct {
	ID     int       `json:"id"`
	Kind   chat.Kind `json:"kind"`
	Text   string    `json:"text"`
	Piped  string    `json:"piped,omitempty"`
	Date   string    `json:"date"`
	Images []string  `json:"images,omitempty"`
	More   bool      `json:"more,omitempty"`
}

func messageOf(m chat.Message) message {
	date := m.Date.UTC().Format("2006-01-02T15:04:05.000Z")
	written, piped := m.Split()
	return message{m.ID, m.Kind, secret.Redact(written), secret.Redact(piped), date, m.Images, m.More}
}

func agentMessageOf(m chat.Message) message { return messageOf(m.InAgentLog()) }

type summary struct {
	ID   int    `json:"id"`
	N    int    `json:"n"`
	Text string `json:"text"`
}

func summaryOf(n chat.Node) summary { return summary{n.ID, n.N, secret.Redact(n.Text)} }

// File writes the JSON to path, whole or not at all, for the user's eyes only.
// It replaces no file but an earlier export.
func File(st *store.Store, path string, progress func(done, total int)) error {
	return replace(path, exportMayGo(st.Count() == 0), func(w io.Writer) error { return JSON(w, st, progress) })
}

// JSON writes the messages, the summaries and the agents' logs as one object,
// with an entry on each line. progress may be nil.
func JSON(w io.Writer, st *store.Store, progress func(done, total int)) error {
	done, total := 0, 3*st.Count() // a message has about two lines in the tree
	step := func() {
		done++
		if progress != nil {
			progress(done, total)
		}
	}
	agents, err := st.Agents()
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, bufferBytes)
	fmt.Fprint(out, `{"messages":`)
	if err := writeList(out, st.Pages(0, st.Count()), messageOf, step); err != nil {
		return err
	}
	fmt.Fprint(out, `,"summaries":`)
	if err := writeList(out, st.Nodes(), summaryOf, step); err != nil {
		return err
	}
	fmt.Fprint(out, `,"agents":{`)
	for i, name := range agents {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		fmt.Fprintf(out, "%q:", name) // a name is ASCII letters and hyphens
		if err := writeList(out, st.Log(name).All(), agentMessageOf, step); err != nil {
			return err
		}
	}
	fmt.Fprint(out, "}}\n")
	return out.Flush()
}

func writeList[T any, J message | summary](out *bufio.Writer, items iter.Seq2[T, error], convert func(T) J, step func()) error {
	var entry bytes.Buffer
	encoder := json.NewEncoder(&entry)
	encoder.SetEscapeHTML(false)
	fmt.Fprint(out, "[")
	separator := "\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		entry.Reset()
		entry.WriteString(separator)
		if err := encoder.Encode(convert(item)); err != nil {
			return err
		}
		if _, err := out.Write(entry.Bytes()[:entry.Len()-1]); err != nil {
			return err
		}
		separator = ",\n"
		step()
	}
	_, err := out.WriteString("\n]")
	return err
}
