// Package editor is the input: text of many lines with Emacs keys, a kill ring,
// undo and history. No key costs more because the text is long.
package editor

import (
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/ui/keys"
)

const (
	mostKills = 32
	mostUndos = 1000
)

// An Editor holds the text being written. The zero Editor is empty.
type Editor struct {
	text    buffer
	cursor  int
	chips   chips
	version int

	last  gesture
	undos []change
	kills []string // the newest last
	view  view
}

// A gesture is the kind of the last step. Steps of one kind in a row belong
// together: typing is undone as one, and cuts are pasted as one.
type gesture int

const (
	other gesture = iota
	typing
	killing
	yanking
	movingRows
)

// A change is how to undo one step: put removed in the place of size bytes at from.
type change struct {
	from, size int
	removed    string
	cursor     int
}

// Empty reports whether there is no text.
func (e *Editor) Empty() bool { return e.text.len() == 0 }

// Version returns a number that changes whenever the text does.
func (e *Editor) Version() int { return e.version }

// Text returns the whole text, with every paste in full.
func (e *Editor) Text() string { return e.chips.expand(e.text.slice(0, e.text.len()), all) }

// Head returns at most n bytes from the start of Text, whatever its length.
func (e *Editor) Head(n int) string {
	return chat.HeadBytes(e.chips.expand(e.text.slice(0, e.align(n)), n), n)
}

// Before returns about n bytes, at most, of what stands between the last chip
// and the cursor, and whether that is the whole text.
func (e *Editor) Before(n int) (text string, whole bool) {
	text = e.text.slice(e.align(e.cursor-n), e.cursor)
	if i := strings.LastIndex(text, chipMark); i >= 0 {
		text = text[i+tokenSize:]
	}
	return text, len(text) == e.text.len()
}

// ReplaceBefore puts text in the place of the last n bytes that Before returned.
func (e *Editor) ReplaceBefore(n int, text string) { e.replace(e.cursor-n, e.cursor, valid(text)) }

// Set replaces the text, as a step that can be undone.
func (e *Editor) Set(text string) { e.replace(0, e.text.len(), valid(text)) }

// Reset starts a new message. Only the kill ring is kept.
func (e *Editor) Reset() {
	fresh := Editor{kills: e.kills, version: e.version + 1, view: view{width: e.view.width}}
	if slices.ContainsFunc(e.kills, func(s string) bool { return strings.Contains(s, chipMark) }) {
		fresh.chips = e.chips
	}
	*e = fresh
}

// Type inserts typed text. It is undone a word at a time.
func (e *Editor) Type(text string) {
	continues := e.last == typing && !strings.HasPrefix(text, " ")
	e.replace(e.cursor, e.cursor, valid(text))
	if n := len(e.undos); continues && text != "" {
		e.undos[n-2].size += e.undos[n-1].size
		e.undos = e.undos[:n-1]
	}
	if text != "" {
		e.last = typing
	}
}

// Paste inserts text as it is, but for its line ends. A long one becomes a chip.
func (e *Editor) Paste(text string) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	e.replace(e.cursor, e.cursor, e.chips.add(valid(text)))
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Do carries out an editing action, and ignores any other.
func (e *Editor) Do(action keys.Action) {
	switch action {
	case keys.NewLine:
		e.replace(e.cursor, e.cursor, "\n")
	case keys.Left:
		e.move(e.previous(e.cursor))
	case keys.Right:
		e.move(e.next(e.cursor))
	case keys.WordLeft:
		e.move(e.wordStart(inWord))
	case keys.WordRight:
		e.move(e.wordEnd())
	case keys.LineStart:
		e.move(e.lineStart())
	case keys.LineEnd:
		e.move(e.lineEnd())
	case keys.Backspace:
		e.replace(e.previous(e.cursor), e.cursor, "")
	case keys.Delete:
		e.replace(e.cursor, e.next(e.cursor), "")
	case keys.CutToEnd: // at the end of a line, its line feed
		e.kill(e.cursor, max(e.lineEnd(), e.next(e.cursor)))
	case keys.CutToStart:
		e.kill(min(e.lineStart(), e.previous(e.cursor)), e.cursor)
	case keys.CutField:
		e.kill(e.wordStart(inField), e.cursor)
	case keys.CutWordLeft:
		e.kill(e.wordStart(inWord), e.cursor)
	case keys.CutWordRight:
		e.kill(e.cursor, e.wordEnd())
	case keys.Clear:
		e.last = other
		e.kill(0, e.text.len())
	case keys.Yank:
		e.yank(e.cursor)
	case keys.YankOlder:
		e.yankOlder()
	case keys.Undo:
		e.undo()
	}
}

func (e *Editor) move(to int) { e.cursor, e.last = to, other }

// replace is the one way to change the text, other than undoing.
func (e *Editor) replace(from, to int, text string) {
	e.last = other
	if from == to && text == "" {
		return
	}
	e.undos = append(newest(e.undos, mostUndos-1), change{from, len(text), e.text.slice(from, to), e.cursor})
	e.text.replace(from, to, text)
	e.cursor = from + len(text)
	e.version++
}

func newest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

func (e *Editor) undo() {
	e.last = other
	if n := len(e.undos); n > 0 {
		c := e.undos[n-1]
		e.text.replace(c.from, c.from+c.size, c.removed)
		e.undos = e.undos[:n-1]
		e.cursor = c.cursor
		e.version++
	}
}

// kill cuts [from, to). Cuts in a row are pasted back as one.
func (e *Editor) kill(from, to int) {
	if from == to {
		return
	}
	cut := e.text.slice(from, to)
	n := len(e.kills)
	switch {
	case e.last != killing:
		e.kills = append(newest(e.kills, mostKills-1), cut)
	case from < e.cursor:
		e.kills[n-1] = cut + e.kills[n-1]
	default:
		e.kills[n-1] += cut
	}
	e.replace(from, to, "")
	e.last = killing
}

// yank puts the newest cut in the place of what lies between from and the cursor.
func (e *Editor) yank(from int) {
	if n := len(e.kills); n > 0 {
		e.replace(from, e.cursor, e.kills[n-1])
		e.last = yanking
	}
}

func (e *Editor) yankOlder() {
	if n := len(e.kills); e.last == yanking {
		yanked := e.kills[n-1]
		e.kills = slices.Insert(e.kills[:n-1], 0, yanked)
		e.yank(e.cursor - len(yanked))
	}
}
