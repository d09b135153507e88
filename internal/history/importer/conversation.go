package importer

import (
	"fmt"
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
	if len(d.firstDates) < 4 {
		d.firstDates = append(d.firstDates, date.Unix())
	}
	d.end = later(d.end, date)
}

// add appends a message, unless it is blank or unwanted tool traffic. The id
// tells it from others with the same text, and is the same in every copy of it.
func (d draft) add(kind chat.Kind, id, text string, date time.Time) (added bool) {
	if text = strings.TrimSpace(text); text == "" {
		return false
	}
	d.at(date)
	if kind == chat.Tool || kind == chat.Echo {
		if !d.file.options.Tools {
			d.toolsLeft++
			return false
		}
		text = chat.Clip(text, chat.PageChars)
	} else if len(text) > chat.MaxMessageBytes {
		d.file.problem(d.file.line, "a message of over 16 MB comes in without its middle")
		text = chat.Clip(text, chat.MaxMessageBytes/4)
	}
	d.file.plan.spool.add(entry{keyOf(id, string(kind), text), kind, date, text})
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
