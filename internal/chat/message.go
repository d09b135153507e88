// Package chat holds the words that every other package shares: a Message of
// the log, a Span and Node of the tree, the Pick of a model, and the rules for
// measuring and cutting text. It touches no file and no clock.
package chat

import (
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat/escape"
)

// Kind says who or what a message came from. Its values are the log's spellings.
type Kind string

// The kinds of message.
const (
	User  Kind = "user" // the user's own words, and nobody else's
	Reply Kind = "unii" // mugen's reply
	Tool  Kind = "tool" // a tool call: the name, a space, the input as JSON
	Echo  Kind = "echo" // a call's result
	Work  Kind = "work" // an agent's report
	Note  Kind = "note" // something mugen itself has to say
)

// The format stores two more things as User that the user did not say. They get
// these kinds when they are read out, and are never logged under them.
const (
	Task  Kind = "task"  // what mugen told an agent: see Message.InAgentLog
	Piped Kind = "piped" // data that was piped to mugen: see Message.Parts
)

// Kinds lists the kinds that a log holds.
var Kinds = []Kind{User, Reply, Tool, Echo, Work, Note}

// MaxMessageBytes is the longest text that the user may send.
const MaxMessageBytes = 16 << 20

// ErrorPrefix opens the echo of a call that failed.
const ErrorPrefix = "error: "

// A Message is an entry of the chat's log or of an agent's.
//
// The chat's log keeps a long text as several pages, each with an id of its
// own. A Message is either one such page or, where Pages is set, the whole.
type Message struct {
	ID     int
	Kind   Kind
	Text   string
	Date   time.Time
	Images []string // file names in docs/images

	Line     string // if set, stands for the message in the tree
	Of       int    // in an echo, the id of its call; 0 if unknown
	Act      string // names the waiting message that this delivered
	Imported bool
	// Piped is the line of Text, from 1, at which data that was piped to mugen
	// begins. It runs to the end, and is not the user's words. 0 if there is none.
	Piped int

	More  bool // a page: the text goes on in the next id
	Pages int  // a whole message: how many ids it takes
}

// End returns the first id after m.
func (m Message) End() int { return m.ID + max(m.Pages, 1) }

// Label returns the kind as the model reads it: imported replies and calls
// were another assistant's.
func (m Message) Label() string {
	if m.Imported && (m.Kind == Reply || m.Kind == Tool) {
		return "ai"
	}
	return string(m.Kind)
}

// Shown returns m in the format's shown form: label, text and a line per image.
// For a model to read, see Attributed.
func (m Message) Shown() string {
	lines := []string{m.Label() + ": " + m.Text}
	for _, name := range m.Images {
		lines = append(lines, ImageMarker(name))
	}
	return strings.Join(lines, "\n")
}

// Split parts Text into what its sender wrote and the data that was piped in.
func (m Message) Split() (written, piped string) {
	if m.Piped == 0 {
		return m.Text, ""
	}
	piped = m.Text
	for range m.Piped - 1 {
		_, piped, _ = strings.Cut(piped, "\n")
		if piped == "" {
			break
		}
	}
	return m.Text[:len(m.Text)-len(piped)], piped
}

// Parts returns m as one message for each of its authors, all with m's id: what
// was written, with the images, and then any Piped data.
func (m Message) Parts() []Message {
	written, piped := m.Split()
	m.Piped = 0
	if piped == "" {
		return []Message{m}
	}
	data := m
	data.Kind, data.Text, data.Images = Piped, piped, nil
	m.Text = strings.TrimRight(written, "\r\n")
	if m.Text == "" && len(m.Images) == 0 {
		return []Message{data}
	}
	return []Message{m, data}
}

// InAgentLog returns m as it is meant in an agent's log, where mugen takes the
// user's part.
func (m Message) InAgentLog() Message {
	if m.Kind == User {
		m.Kind = Task
	}
	return m
}

// Attributed is Shown with each part under its own label, and with nothing in it
// that could pass for the user's words unless it is.
func (m Message) Attributed() string {
	var shown []string
	for _, part := range m.Parts() {
		if part.Kind != User {
			part.Text = escape.Disown(part.Text)
		}
		shown = append(shown, part.Shown())
	}
	return strings.Join(shown, "\n")
}

// ImageMarker returns the line that stands for a stored image.
func ImageMarker(name string) string { return fmt.Sprintf("[image docs/images/%s]", name) }

// An Image is a picture that a model can be sent.
type Image struct {
	MediaType string // image/png, image/jpeg, image/gif or image/webp
	Data      []byte
}

// An Import is the stretch [From, To) of the log that was brought in from
// other programs' histories.
type Import struct {
	From, To    int
	Source      string    // such as "Claude Code, ChatGPT"; may be empty
	First, Last time.Time // the range of its original dates
}
