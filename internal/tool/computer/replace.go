package computer

import (
	"errors"
	"fmt"
	"strings"
)

const (
	lf   = "\n"
	crlf = "\r\n"
)

var errNotFound = errors.New("old was not found")

// replace puts with in the place of old. A line end in old matches either kind,
// and the text keeps its own, unless old spells out a carriage return.
func replace(text, old, with string, all bool) (string, error) {
	literal := strings.Contains(old, "\r") || !strings.Contains(text, crlf)
	plain := text
	if !literal {
		plain = plainEnds(text)
	}
	count := strings.Count(plain, old)
	switch {
	case count == 0:
		return "", errNotFound
	case !all && strings.Index(plain, old) != strings.LastIndex(plain, old):
		return "", fmt.Errorf("old occurs %d times; give more of the text around it, or set all", max(count, 2))
	case len(text)+count*(len(with)-len(old)) > maxEditBytes:
		return "", errTooLarge
	case literal:
		return strings.ReplaceAll(text, old, with), nil
	}

	var b strings.Builder
	b.Grow(len(text))
	at, lineEnd, end := 0, -1, lf
	for range count {
		gap := strings.Index(plain, old)
		plain = plain[gap+len(old):]
		from := advance(text, at, gap)
		to := advance(text, from, len(old))
		if from > lineEnd { // look once a line, however many matches it has
			lineEnd, end = from+len(firstLines(text[from:], 1))-1, lineEndAt(text, from)
		}
		b.WriteString(text[at:from])
		b.WriteString(keepLineEnds(text[from:to], with, end))
		at = to
	}
	b.WriteString(text[at:])
	return b.String(), nil
}

// keepLineEnds returns after with the line ends of before. A line that both
// have keeps its own, and a new one takes that of the line in its place, or
// fallback. If after has a CRLF, its line ends are meant as they are.
func keepLineEnds(before, after, fallback string) string {
	if strings.Contains(after, crlf) {
		return after
	}
	switch strings.Count(before, crlf) {
	case 0:
		if strings.Contains(before, lf) {
			return after
		}
		return strings.ReplaceAll(after, lf, fallback)
	case strings.Count(before, lf):
		return strings.ReplaceAll(after, lf, crlf)
	}

	var b strings.Builder
	at, plainAt := 0, 0
	for change := range changes(plainEnds(before), after) {
		from := advance(before, at, change.Start-plainAt)
		b.WriteString(before[at:from])
		at, plainAt = advance(before, from, change.End-change.Start), change.End
		for line := range strings.Lines(change.New) {
			b.WriteString(strings.Replace(line, lf, lineEndAt(before, from), 1))
			if next := from + len(firstLines(before[from:], 1)); next < at {
				from = next
			}
		}
	}
	b.WriteString(before[at:])
	return b.String()
}

func plainEnds(text string) string { return strings.ReplaceAll(text, crlf, lf) }

// advance returns the place in text that is n bytes of plainEnds(text) past at.
func advance(text string, at, n int) int {
	for ; n > 0; n-- {
		if text[at] == '\r' && strings.HasPrefix(text[at:], crlf) {
			at++
		}
		at++
	}
	return at
}

// lineEndAt returns the end of the line that at is in or, if that has none, of
// the line before.
func lineEndAt(text string, at int) string {
	end := strings.IndexByte(text[at:], '\n') + at
	if end < at {
		end = strings.LastIndexByte(text[:at], '\n')
	}
	if end > 0 && text[end-1] == '\r' {
		return crlf
	}
	return lf
}
