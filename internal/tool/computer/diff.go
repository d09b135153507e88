package computer

import (
	"fmt"
	"iter"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mugen/internal/chat"
	"mugen/internal/sys/secret"
)

const (
	contextLines  = 3
	anchorLines   = 3       // equal lines in a row that show two texts to be in step again
	searchLines   = 20_000  // how far to look for them
	diffBytes     = 1 << 20 // a diff is clipped to a page, so more is not worked out
	diffLineBytes = 8000
	ellipsis      = "…"
)

// changes yields the edits, in whole lines, that turn before into after. It
// hands the library only the stretches that differ, so the cost follows what
// is asked of it and not the size of the texts.
func changes(before, after string) iter.Seq[udiff.Edit] {
	return func(yield func(udiff.Edit) bool) {
		for a, b := before, after; a != b; {
			same := commonLines(a, b)
			a, b = a[same:], b[same:]
			i, j := nextAnchor(a, b)
			at := len(before) - len(a)
			for _, edit := range udiff.Lines(a[:i], b[:j]) {
				if !yield(udiff.Edit{Start: at + edit.Start, End: at + edit.End, New: edit.New}) {
					return
				}
			}
			a, b = a[i:], b[j:]
		}
	}
}

// commonLines returns the size of the whole lines that a and b both start with.
func commonLines(a, b string) int { return strings.LastIndexByte(a[:commonBytes(a, b)], '\n') + 1 }

// commonBytes returns how many bytes a and b both start with.
func commonBytes(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// nextAnchor returns the nearest places from which a and b agree again.
func nextAnchor(a, b string) (i, j int) {
	inA, inB := map[string]int{}, map[string]int{}
	visit := func(seen map[string]int, text string, at int) string {
		lines := firstLines(text[at:], anchorLines)
		if _, again := seen[lines]; !again {
			seen[lines] = at
		}
		return lines
	}
	for range searchLines {
		fromA, fromB := visit(inA, a, i), visit(inB, b, j)
		if k, found := inB[fromA]; found {
			return i, k
		}
		if k, found := inA[fromB]; found {
			return k, j
		}
		i += len(firstLines(a[i:], 1))
		j += len(firstLines(b[j:], 1))
	}
	return i, j
}

func firstLines(text string, n int) string {
	size := 0
	for line := range strings.Lines(text) {
		if n == 0 {
			break
		}
		n--
		size += len(line)
	}
	return text[:size]
}

// lastLines returns the last n lines of a text that ends with a line end.
func lastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}

// unified returns a unified diff with both counts in every hunk's header, and
// with no credential in it.
func unified(name, before, after string) (string, chat.Changes) {
	var d diffWriter
	size := chat.Changes{Files: 1}
	fmt.Fprintf(&d.out, "--- %s\n+++ %s\n", name, name)
	at := 0
	for change := range changes(before, after) {
		if d.out.Len()+d.hunk.Len() > diffBytes {
			d.closeHunk()
			size.More = true
			return d.out.String() + "[... more changes follow ...]", size
		}
		d.unchanged(before[at:change.Start])
		old := before[change.Start:change.End]
		removed := d.lines('-', old, change.New)
		added := d.lines('+', change.New, old)
		d.oldCount, size.Removed = d.oldCount+removed, size.Removed+removed
		d.newCount, size.Added = d.newCount+added, size.Added+added
		at = change.End
	}
	d.context(firstLines(before[at:], contextLines))
	d.closeHunk()
	return strings.TrimSuffix(d.out.String(), "\n"), size
}

type diffWriter struct {
	out, hunk          strings.Builder
	oldLine, newLine   int // lines before the open hunk
	oldCount, newCount int // lines in it
}

// unchanged passes the lines before a change, and starts a new hunk if they are many.
func (d *diffWriter) unchanged(text string) {
	if d.hunk.Len() > 0 {
		if firstLines(text, 2*contextLines) == text {
			d.context(text)
			return
		}
		trailing := firstLines(text, contextLines)
		d.context(trailing)
		d.closeHunk()
		text = text[len(trailing):]
	}
	leading := lastLines(text, contextLines)
	skipped := strings.Count(text[:len(text)-len(leading)], "\n")
	d.oldLine += skipped
	d.newLine += skipped
	d.context(leading)
}

func (d *diffWriter) context(text string) {
	n := d.lines(' ', text, "")
	d.oldCount += n
	d.newCount += n
}

// lines adds text to the hunk, and returns how many lines that is. other is the
// other side of the change.
func (d *diffWriter) lines(sign byte, text, other string) (n int) {
	other = secret.Redact(other)
	for line := range strings.Lines(secret.Redact(text)) {
		line, ended := strings.CutSuffix(line, "\n")
		var counterpart string
		counterpart, other, _ = strings.Cut(other, "\n")
		fmt.Fprintf(&d.hunk, "%c%s\n", sign, around(line, commonBytes(line, counterpart), diffLineBytes))
		if !ended {
			d.hunk.WriteString("\\ No newline at end of file\n")
		}
		n++
	}
	return n
}

// around returns a text of at most size bytes whole, and of a longer one that
// much around the byte at, with an ellipsis where it is cut.
func around(text string, at, size int) string {
	if len(text) <= size {
		return text
	}
	skipped := chat.HeadBytes(text, max(at-size/4, 0))
	shown := chat.HeadBytes(text[len(skipped):], size)
	if len(skipped)+len(shown) < len(text) {
		shown += ellipsis
	}
	if skipped != "" {
		shown = ellipsis + shown
	}
	return shown
}

func (d *diffWriter) closeHunk() {
	// An empty range is numbered by the line before it.
	fmt.Fprintf(&d.out, "@@ -%d,%d +%d,%d @@\n%s",
		d.oldLine+min(d.oldCount, 1), d.oldCount, d.newLine+min(d.newCount, 1), d.newCount, d.hunk.String())
	d.oldLine, d.oldCount = d.oldLine+d.oldCount, 0
	d.newLine, d.newCount = d.newLine+d.newCount, 0
	d.hunk.Reset()
}
