package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
)

// A Source is a program whose history can be read.
type Source uint8

// The sources.
const (
	ClaudeCode Source = iota
	Codex
	ChatGPT
	ClaudeAI
	sourceCount
)

func (s Source) String() string {
	return [...]string{"Claude Code", "Codex", "ChatGPT", "claude.ai"}[s]
}

// A conversation is what stays in memory of one that has been read.
type conversation struct {
	source      Source
	where       string // `session in <dir>` or `chat "<title>"`
	start, end  time.Time
	firstDates  []int64   // in Unix seconds
	loggedUntil time.Time // messages up to this date are in the log without keys
	toolsLeft   int       // tool calls and results left out
	offset      int64     // of its first entry in the spool
	dropped     []bool    // for each entry: it was taken back, or is not wanted after all
}

// note returns the message that opens c, spelled so that UniiChat knows it too.
func (c *conversation) note() chat.Message {
	assistant := "Claude"
	if c.source == Codex || c.source == ChatGPT {
		assistant = "ChatGPT"
	}
	text := fmt.Sprintf("%s %s, from %s (imported)", assistant, c.where, c.start.Local().Format("2006-01-02 15:04"))
	return chat.Message{Kind: chat.Note, Text: text, Date: c.start, Imported: true}
}

// A draft is a conversation that is being read. Its entries go straight to the
// spool, so only one draft may be open at a time.
type draft struct {
	*conversation
	file *file
}

func (f *file) begin(source Source) draft {
	return draft{&conversation{source: source, offset: f.plan.spool.size}, f}
}

const maxWhereBytes = 500

func (d draft) inDir(dir string) {
	d.where = "session in " + chat.HeadBytes(chat.Flatten(dir), maxWhereBytes)
}

func (d draft) titled(title string) {
	d.where = `chat "` + chat.HeadBytes(chat.Flatten(title), maxWhereBytes) + `"`
}

// at notes that the conversation was going on at a date, which may be zero.
func (d draft) at(date time.Time) {
	if date.IsZero() {
		return
	}
	if d.start.IsZero() {
		d.start = date
	}
	if len(d.firstDates) < 4 && !slices.Contains(d.firstDates, date.Unix()) {
		d.firstDates = append(d.firstDates, date.Unix())
	}
	d.end = later(d.end, date)
}

// A message is what a source has to add to a conversation.
type message struct {
	kind chat.Kind
	text string
	date time.Time

	id      string // tells it from others with the same text, and is the same in every copy of it
	keyText string // stands for text in the key: see keytext.go
	unless  key    // if a log has this key, it has the text already, in another form, and this is left out
}

func (m message) key() key { return keyOf(m.id, string(m.kind), fitted(m.kind, m.keyText)) }

// fitted returns a text as the log takes it.
func fitted(kind chat.Kind, text string) string {
	text = strings.TrimSpace(text)
	switch {
	case isToolTraffic(kind):
		return chat.Clip(text, chat.PageChars)
	case len(text) > chat.MaxMessageBytes:
		return chat.Clip(text, chat.MaxMessageBytes/4)
	}
	return text
}

func isToolTraffic(kind chat.Kind) bool { return kind == chat.Tool || kind == chat.Echo }

// add is addMessage for a text that is its own key text.
func (d draft) add(kind chat.Kind, id, text string, date time.Time) (added bool) {
	return d.addMessage(message{kind: kind, text: text, date: date, id: id, keyText: text})
}

// addMessage appends m, unless it is blank or unwanted tool traffic.
func (d draft) addMessage(m message) (added bool) {
	size := len(strings.TrimSpace(m.text))
	if size == 0 {
		return false
	}
	d.at(m.date)
	switch {
	case isToolTraffic(m.kind) && !d.file.options.Tools:
		d.toolsLeft++
		return false
	case !isToolTraffic(m.kind) && size > chat.MaxMessageBytes:
		d.file.problem(d.file.line, "a message of over 16 MB comes in without its middle")
	}
	d.file.plan.spool.add(entry{m.key(), m.unless, m.kind, m.date, fitted(m.kind, m.text)})
	d.dropped = append(d.dropped, false)
	return true
}

// size returns the number of entries so far.
func (d draft) size() int { return len(d.dropped) }

// drop takes back the entries [from, to).
func (d draft) drop(from, to int) {
	for i := from; i < to; i++ {
		d.dropped[i] = true
	}
}

// keep hands the conversation to the plan.
func (d draft) keep() {
	if d.size() == 0 {
		d.file.plan.Empty++
		return
	}
	if d.start.IsZero() {
		d.file.problem(d.file.line, "this conversation has no date that can be read, and gets the file's")
		d.at(d.file.modified)
	}
	d.file.plan.conversations = append(d.file.plan.conversations, d.conversation)
}
