package search

import (
	"math"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/sys/safetext"
)

// An entry is the row id of a page in the index, or of each of its parts. It packs
// all that the first round of ranking knows of it, so that needs no other table:
//
//	log | id (32 bits) | kind (4) | size (5) | asks (1)
//
// The chat is log 0 and the agents' are negative, so in descending order the
// chat's newest messages come first.
type entry int64

const (
	sizeShift  = 1
	kindShift  = 6
	kindMask   = 15
	placeShift = 10
	idBits     = 32
)

func newEntry(log int, m chat.Message, wordCount int) entry {
	size := min(int(2*math.Log2(float64(wordCount+1))), 31)
	e := entry(log<<idBits+m.ID)<<placeShift | entry(kindNumber(m.Kind)<<kindShift|size<<sizeShift)
	if strings.HasSuffix(strings.TrimSpace(m.Text), "?") {
		e |= 1
	}
	return e
}

// kinds are those that a hit can have.
var kinds = slices.Concat(chat.Kinds, []chat.Kind{chat.Task, chat.Piped})

// kindNumber is 0 for a kind that only another program knows.
func kindNumber(kind chat.Kind) int { return slices.Index(kinds, kind) + 1 }

// place numbers the messages so that neighbours in a log differ by one.
func (e entry) place() int { return int(e >> placeShift) }
func (e entry) log() int   { return e.place() >> idBits }
func (e entry) id() int    { return e.place() & (1<<idBits - 1) }

func (e entry) is(kind chat.Kind) bool { return int(e>>kindShift&kindMask) == kindNumber(kind) }

// size is twice the binary logarithm of the number of words.
func (e entry) size() int { return int(e >> sizeShift & 31) }

// asks reports whether the message ends with a question.
func (e entry) asks() bool { return e&1 == 1 }

// readable returns the text of m without the colour codes, or the escapes of a
// call's JSON, that would stick to the word after them.
func readable(m chat.Message) string {
	if m.Kind == chat.Tool && strings.Contains(m.Text, `\`) {
		m.Text = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "", `\t`, "\t",
			`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(m.Text)
	}
	return safetext.Clean(m.Text)
}

// tokens returns what the index holds of m: the stem of each word, then each
// camelCase name in one piece, then the date.
func tokens(m chat.Message, s stems) (text string, wordCount int) {
	var all, names strings.Builder
	all.Grow(len(m.Text) + 32)
	var last word
	var name string
	endName := func() {
		if name != "" {
			names.WriteString(s.of(fold(name)) + " ")
			name = ""
		}
	}
	for w := range words(readable(m)) {
		all.WriteString(s.of(w.text))
		all.WriteByte(' ')
		switch {
		case !w.continues(last):
			endName()
		case name == "":
			name = last.text + w.text
		case len(name) < maxWordBytes:
			name += w.text
		}
		last = w
		wordCount++
	}
	endName()
	// The § keeps a phrase from running on into the names.
	all.WriteString("§ " + names.String() + dateTokens(m.Date))
	return all.String(), wordCount
}
