package computer

import (
	"fmt"
	"iter"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mugen/internal/chat"
)

const (
	contextLines  = 3
	anchorLines   = 3       // equal lines in a row that show two texts to be in step again
	searchLines   = 20_000  // how far to look for them
	diffBytes     = 1 << 20 // a diff is clipped to a page, so more is not worked out
	diffLineChars = 4000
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
func commonLines(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return strings.LastIndexByte(a[:n], '\n') + 1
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
		if n--; n < 0 {
			break
		}
		size += len(line)
	}
	return text[:size]
}

// lastLines is for a text that ends a line.
func lastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}

// unified returns a unified diff with both counts in every hunk's header.
func unified(name, before, after string) string {
	var d diffWriter
	fmt.Fprintf(&d.out, "--- %s\n+++ %s\n", name, name)
	at := 0
	for change := range changes(before, after) {
		if d.out.Len()+d.hunk.Len() > diffBytes {
			d.closeHunk()
			return d.out.String() + "[... more changes follow ...]"
		}
		d.unchanged(before[at:change.Start])
		d.oldCount += d.lines('-', before[change.Start:change.End])
		d.newCount += d.lines('+', change.New)
		at = change.End
	}
	d.context(firstLines(before[at:], contextLines))
	d.closeHunk()
	return strings.TrimSuffix(d.out.String(), "\n")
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
	n := d.lines(' ', text)
	d.oldCount += n
	d.newCount += n
}

// lines adds text to the hunk, and returns how many lines that is.
func (d *diffWriter) lines(sign byte, text string) (n int) {
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		if head := chat.HeadChars(line, diffLineChars); head != line {
			line = head + "…"
		}
		fmt.Fprintf(&d.hunk, "%c%s\n", sign, line)
		if !ended {
			d.hunk.WriteString("\\ No newline at end of file\n")
		}
		n++
	}
	return n
}

func (d *diffWriter) closeHunk() {
	// An empty range is numbered by the line before it.
	fmt.Fprintf(&d.out, "@@ -%d,%d +%d,%d @@\n%s",
		d.oldLine+min(d.oldCount, 1), d.oldCount, d.newLine+min(d.newCount, 1), d.newCount, d.hunk.String())
	d.oldLine, d.oldCount = d.oldLine+d.oldCount, 0
	d.newLine, d.newCount = d.newLine+d.newCount, 0
	d.hunk.Reset()
}
