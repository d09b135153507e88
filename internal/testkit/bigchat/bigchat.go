// Package bigchat writes synthetic chats for benchmarks.
package bigchat

import (
	"bufio"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/store/daylog"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// Days is how many days a chat of at least 3,650 messages is spread over.
const Days = 365

// Write fills dir with an indexed chat of n messages, about 600 bytes each, that
// has its whole tree and no view.json. The same n gives the same chat.
func Write(dir string, n int) error { return WriteHiding(dir, n, "") }

// WriteHiding is Write for a chat whose first message has a fact in its middle,
// which no summary keeps.
func WriteHiding(dir string, n int, fact string) error {
	return write(dir, n, min(max(n/10, 1), Days), fact)
}

// WriteDays is Write for a chat of so many days, the last in 1999.
func WriteDays(dir string, n, days int) error { return write(dir, n, days, "") }

func write(dir string, n, days int, fact string) error {
	g := &generator{Writer: NewWriter(1), fact: fact}
	start := time.Date(2000, 1, 1-days, 8, 0, 0, 0, time.UTC)
	for day := range days {
		if err := g.writeDay(dir, start.AddDate(0, 0, day), n*day/days, n*(day+1)/days); err != nil {
			return err
		}
	}
	st, err := store.Open(dir, store.Options{})
	if err != nil {
		return err
	}
	return st.Close()
}

type generator struct {
	*Writer
	fact  string
	roots []chat.Node
}

func (g *generator) writeDay(dir string, morning time.Time, from, to int) error {
	name := daylog.DayOf(morning).Name()
	return writeFile(filepath.Join(dir, layout.Log, name), func(log *bufio.Writer) error {
		return writeFile(filepath.Join(dir, layout.Tree, name), func(tree *bufio.Writer) error {
			var line []byte
			for id := from; id < to; id++ {
				m := g.message(id)
				m.Date = morning.Add(12 * time.Hour / time.Duration(to-from) * time.Duration(id-from))
				line = record.Message{Message: m}.Append(line[:0])
				_, _ = log.Write(line) // Flush reports it
				line = g.grow(line[:0], m)
				_, _ = tree.Write(line)
			}
			return nil
		})
	})
}

func writeFile(path string, write func(*bufio.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 64<<10)
	return errors.Join(write(w), w.Flush(), f.Close())
}

// message returns part of a turn: a request, two calls with their results, a reply.
func (g *generator) message(id int) chat.Message {
	m := chat.Message{ID: id}
	switch id % 6 {
	case 0:
		m.Kind, m.Text = chat.User, g.Prose(g.size(120))
		if id == 0 && g.fact != "" {
			m.Text = g.Prose(chat.MaxLineBytes) + "\n" + g.fact + "\n" + g.Prose(chat.MaxLineBytes)
		}
	case 1, 3:
		m.Kind, m.Text = chat.Tool, `shell {"command":"`+chat.Flatten(g.Prose(g.size(90)))+`"}`
	case 2, 4:
		m.Kind, m.Text, m.Of = chat.Echo, g.Prose(g.size(600))+"\n(exit 0 in 0.1 s)", id-1
	default:
		m.Kind, m.Text = chat.Reply, g.Prose(g.size(400))
	}
	return m
}

// size draws a log-normal size that fits in a page.
func (g *generator) size(median float64) int {
	return int(min(median*math.Exp(g.rand.NormFloat64()), chat.PageChars-100))
}

// grow appends the records of m's leaf and of every node that it completes.
func (g *generator) grow(lines []byte, m chat.Message) []byte {
	node := summarize(chat.Leaf(m.ID), m.Shown())
	for {
		lines = record.Node{Node: node, Upto: m.Date.UnixMilli()}.Append(lines)
		if node.Index()%2 == 0 {
			g.roots = append(g.roots, node)
			return lines
		}
		left := g.roots[len(g.roots)-1]
		g.roots = g.roots[:len(g.roots)-1]
		node = summarize(node.Parent(), chat.Flatten(left.Text)+"\n"+chat.Flatten(node.Text))
	}
}

// summarize keeps a short source, and the two ends of a long one.
func summarize(sp chat.Span, source string) chat.Node {
	const end = 220
	if len(source) > chat.MaxLineBytes {
		source = strings.ReplaceAll(source[:end]+" "+source[len(source)-end:], "\n", " ")
	}
	return chat.Node{Span: sp, Text: source}
}
