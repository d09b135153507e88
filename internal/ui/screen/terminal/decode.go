package terminal

import (
	"bytes"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// An Event is a Text, a Paste or a Key, or one of ultraviolet's for the mouse
// and for the terminal's answers.
type Event = uv.Event

type (
	// Text is printable characters that were typed.
	Text string
	// Paste is pasted bytes, exactly as they were copied.
	Paste string
	// Key is any other keystroke, as the table of keys spells it.
	Key string
)

// How long the decoder waits for the rest of something.
const (
	escapeWait    = 50 * time.Millisecond  // of a sequence or a character
	lineWait      = 20 * time.Millisecond  // of a line that came at once: is there a second?
	burstWait     = 60 * time.Millisecond  // of a paste without brackets
	stragglerWait = 500 * time.Millisecond // of such a paste that a slow link has split
	bracketWait   = 3 * time.Second        // of a paste in brackets
)

// burstBytes is more than anyone types at once.
const burstBytes = 512

// backgroundAnswer opens the answer to Open's question, which a paste must not swallow.
const backgroundAnswer = "\x1b]11;"

// A Decoder turns a terminal's input into events. Unlike ultraviolet's reader,
// it leaves a paste's bytes alone, and knows a paste without brackets: lines
// that arrive together. A single line with its Enter is taken as typed.
type Decoder struct {
	pending    []byte
	afterBurst bool // a paste without brackets has only just ended
	sequences  uv.EventDecoder
}

// Feed decodes data. If wait is not zero and no more data comes in that time,
// the caller must feed nil.
func (d *Decoder) Feed(data []byte) (events []Event, wait time.Duration) {
	quiet := data == nil
	if quiet && len(d.pending) == 0 {
		d.afterBurst = false
	}
	d.pending = plainLineFeeds(append(d.pending, data...))
	for len(d.pending) > 0 {
		size, found, wait := d.first(d.pending, quiet)
		if wait > 0 && !quiet {
			return events, wait
		}
		d.pending = d.pending[size:]
		events = append(events, found...)
	}
	d.pending = nil // frees a large paste
	if d.afterBurst {
		return events, stragglerWait
	}
	return events, 0
}

// first decodes what b starts with. If more input could change the answer, it
// returns how long to wait for that, and the answer only once it is quiet.
func (d *Decoder) first(b []byte, quiet bool) (size int, events []Event, wait time.Duration) {
	if rest, ok := bytes.CutPrefix(b, []byte(ansi.BracketedPasteStart)); ok {
		text, after, ended := bytes.Cut(rest, []byte(ansi.BracketedPasteEnd))
		if !ended && !quiet {
			return 0, nil, bracketWait
		}
		return len(b) - len(after), []Event{pasted(text)}, 0
	}
	size, lines := textRun(b)
	switch {
	case size == 0:
		return d.sequence(b)
	case lines > 1 || d.afterBurst && (size > utf8.UTFMax || size > 1 && isLineEnd(b[size-1])):
		if !quiet {
			return 0, nil, burstWait
		}
		d.afterBurst = true
		text, _, _ := bytes.Cut(b, []byte(backgroundAnswer))
		return len(text), []Event{pasted(text)}, 0
	case size < len(b): // a key follows, so the text is complete
	case size > 1 && isLineEnd(b[size-1]), size >= burstBytes:
		wait = lineWait
	case endsMidRune(b):
		wait = escapeWait
	}
	return size, typed(string(b[:size])), wait
}

func isLineEnd(c byte) bool { return c == '\r' || c == '\n' }

// textRun measures the text that b starts with, and stops at its second line.
func textRun(b []byte) (size, lines int) {
	for i, c := range b {
		switch {
		case c == ansi.DEL || c < ' ' && c != '\t' && !isLineEnd(c):
			return i, 1
		case i > 0 && isLineEnd(b[i-1]) && (b[i-1] != '\r' || c != '\n'):
			return i, 2
		}
	}
	return len(b), 1
}

func endsMidRune(b []byte) bool {
	start := len(b) - 1
	for start > max(len(b)-utf8.UTFMax, 0) && !utf8.RuneStart(b[start]) {
		start--
	}
	return !utf8.FullRune(b[start:])
}

// typed returns the events of one line, and of its line end if it has one.
func typed(s string) (events []Event) {
	line := strings.TrimRight(s, "\r\n")
	if len(line) >= burstBytes {
		events = append(events, Paste(line))
	} else {
		for i, text := range strings.Split(line, "\t") {
			if i > 0 {
				events = append(events, Key("tab"))
			}
			if text != "" {
				events = append(events, Text(text))
			}
		}
	}
	switch s[len(line):] {
	case "":
		return events
	case "\n":
		return append(events, Key("ctrl+j"))
	}
	return append(events, Key("enter"))
}

// sequence decodes the control character or escape sequence that b starts with.
func (d *Decoder) sequence(b []byte) (size int, events []Event, wait time.Duration) {
	size, event := d.sequences.Decode(b)
	size = min(max(size, 1), len(b))
	_, unknown := event.(uv.UnknownEvent)
	afterEscape := bytes.TrimLeft(b, "\x1b")
	onlyIntroducer := len(afterEscape) == 1 && bytes.ContainsAny(afterEscape, "[]O")
	mayGoOn := size == len(b) && (unknown || b[size-1] == ansi.ESC || onlyIntroducer)
	if mayGoOn || !utf8.FullRune(afterEscape) {
		wait = escapeWait
	}
	if key, ok := event.(uv.KeyPressEvent); ok {
		event = keyEvent(uv.Key(key))
	}
	return size, []Event{event}, wait
}

// keyEvent gives a key the same name whichever protocol reported it.
func keyEvent(k uv.Key) Event {
	if k.Text != "" {
		return Text(k.Text)
	}
	if k.Mod.Contains(uv.ModMeta) {
		k.Mod = k.Mod&^uv.ModMeta | uv.ModAlt
	}
	if k.Mod.Contains(uv.ModShift) && k.ShiftedCode != 0 {
		k.Code = k.ShiftedCode
	}
	if unicode.IsPunct(k.Code) || unicode.IsSymbol(k.Code) {
		k.Mod &^= uv.ModShift
	}
	switch name := k.Keystroke(); name {
	case "ctrl+m":
		return Key("enter")
	case "ctrl+i":
		return Key("tab")
	case "ctrl+[":
		return Key("esc")
	default:
		return Key(name)
	}
}
