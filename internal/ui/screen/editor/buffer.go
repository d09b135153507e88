package editor

import (
	"bytes"
	"slices"
)

// A buffer is bytes with a gap where the last change was made, so that typing
// costs the same however much text lies around it.
type buffer struct {
	data         []byte
	gap, gapSize int
}

func (b *buffer) len() int { return len(b.data) - b.gapSize }

// parts returns what [from, to) holds before the gap and after it.
func (b *buffer) parts(from, to int) (before, after []byte) {
	return b.data[min(from, b.gap):min(to, b.gap)], b.data[max(from, b.gap)+b.gapSize : max(to, b.gap)+b.gapSize]
}

// slice returns as much of [from, to) as there is.
func (b *buffer) slice(from, to int) string {
	before, after := b.parts(max(from, 0), min(to, b.len()))
	return string(before) + string(after)
}

// lineEnd returns the offset of the first line feed in [from, to), or else to.
func (b *buffer) lineEnd(from, to int) int {
	before, after := b.parts(from, to)
	if i := bytes.IndexByte(before, '\n'); i >= 0 {
		return from + i
	}
	if i := bytes.IndexByte(after, '\n'); i >= 0 {
		return from + len(before) + i
	}
	return to
}

// lineStart returns the offset after the last line feed in [from, to), or else from.
func (b *buffer) lineStart(from, to int) int {
	before, after := b.parts(from, to)
	if i := bytes.LastIndexByte(after, '\n'); i >= 0 {
		return from + len(before) + i + 1
	}
	return from + bytes.LastIndexByte(before, '\n') + 1
}

// replace puts text in the place of [from, to).
func (b *buffer) replace(from, to int, text string) {
	if from < b.gap {
		copy(b.data[from+b.gapSize:], b.data[from:b.gap])
	} else {
		copy(b.data[b.gap:], b.data[b.gap+b.gapSize:from+b.gapSize])
	}
	b.gap = from
	b.gapSize = b.gapSize + to - from
	if b.gapSize < len(text) {
		room := len(text) + b.len()/8 + 256
		b.data = slices.Concat(b.data[:from], make([]byte, room), b.data[from+b.gapSize:])
		b.gapSize = room
	}
	copy(b.data[from:], text)
	b.gap = from + len(text)
	b.gapSize -= len(text)
}
