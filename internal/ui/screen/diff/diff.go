// Package diff lays out unified diffs: each line with its number in the file,
// on a background that says whether it came or went.
package diff

import (
	"fmt"
	"strconv"
	"strings"

	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

type kind int

const (
	remark kind = iota // a hunk's header, or anything else that is no line of a file
	oldName
	newName
	kept
	added
	removed
)

// Names says how the two lines that name a file are shown.
type Names int

// The ways to show the names of files.
const (
	AsWritten Names = iota
	NameOnce
	NoNames
)

// Format is the flow.Format of a diff. It bears with the loose diffs that
// models write: lines go unnumbered until a hunk's header gives numbers.
type Format struct {
	Names Names

	before, after side
	digits        int  // the width of the hunk's numbers; 0 if there are none
	last          kind // of the line just read
}

// A side is the old or the new file's part in a hunk.
type side struct {
	next int // the number of its next line
	left int // how many of its lines are still to come
}

// take returns the number of the next line, and moves past it.
func (s *side) take() int {
	s.next++
	s.left--
	return s.next - 1
}

// parseSide reads "12,3" or "12".
func parseSide(s string) (side, bool) {
	from, count, found := strings.Cut(s, ",")
	if !found {
		count = "1"
	}
	next, err1 := strconv.ParseUint(from, 10, 30)
	left, err2 := strconv.ParseUint(count, 10, 30)
	return side{int(next), int(left)}, err1 == nil && err2 == nil
}

func (f *Format) startHunk(header string) {
	*f = Format{Names: f.Names}
	fields := strings.Fields(header)
	if len(fields) < 3 {
		return
	}
	before, ok1 := parseSide(strings.TrimPrefix(fields[1], "-"))
	after, ok2 := parseSide(strings.TrimPrefix(fields[2], "+"))
	if ok1 && ok2 {
		f.before, f.after = before, after
		f.digits = len(strconv.Itoa(max(before.next+before.left, after.next+after.left)))
	}
}

// read returns what a line is, and its number if it is a line of a file.
func (f *Format) read(line flow.Line) (k kind, number int) {
	if line.Rest {
		return f.last, 0
	}
	text := line.Text
	inHunk := f.before.left > 0 || f.after.left > 0
	switch {
	case !inHunk && strings.HasPrefix(text, "--- "):
		k = oldName
	case !inHunk && strings.HasPrefix(text, "+++ "):
		k = newName
	case strings.HasPrefix(text, "+"):
		k = added
		number = f.after.take()
	case strings.HasPrefix(text, "-"):
		k = removed
		number = f.before.take()
	case strings.HasPrefix(text, " "), text == "" && inHunk:
		f.before.take()
		k = kept
		number = f.after.take()
	case strings.HasPrefix(text, `\`): // no newline at the end of the file
	default: // a header gives new numbers; any other line, such as a notice of a cut, ends them
		f.startHunk(text)
	}
	f.last = k
	return k, number
}

// Seam implements flow.Format.
func (*Format) Seam(flow.Line) int { return flow.SmallPiece }

// Read implements flow.Format.
func (f *Format) Read(line flow.Line) { f.read(line) }

// Copy implements flow.Format.
func (f *Format) Copy() flow.Format { return new(*f) }

// Layout implements flow.Format.
func (f *Format) Layout(lines []flow.Line, look flow.Look) []styled.Line {
	var rows []styled.Line
	for _, line := range lines {
		rows = append(rows, f.rows(line, look)...)
	}
	return rows
}

func (f *Format) rows(line flow.Line, look flow.Look) []styled.Line {
	k, number := f.read(line)
	switch {
	case k >= kept:
		return f.fileLine(line, k, number, look)
	case k == remark || f.Names == AsWritten:
		return styled.Text(line.Text, look.Dim).Wrap(look.Width)
	case k == newName && f.Names == NameOnce:
		return styled.Text(strings.TrimPrefix(line.Text, "+++ "), look.Bold).Wrap(look.Width)
	}
	return nil
}

// From the width roomy on, numbers get five columns, so that hunks line up.
const roomy = 60

func (f *Format) fileLine(line flow.Line, k kind, number int, look flow.Look) []styled.Line {
	style, numberStyle := look.Plain, look.Dim
	switch k {
	case added:
		style, numberStyle = look.Added, look.Added
	case removed:
		style, numberStyle = look.Removed, look.Removed
	}
	digits := f.digits
	if digits > 0 && look.Width >= roomy {
		digits = max(digits, 5)
	}
	text := line.Text
	sign := " "
	label := ""
	if !line.Rest && text != "" {
		sign = text[:1]
		text = text[1:]
	}
	if !line.Rest && digits > 0 {
		label = fmt.Sprintf("%*d ", digits, number)
	} else if digits > 0 {
		label = strings.Repeat(" ", digits+1)
	}
	margin := styled.Text(label, numberStyle).Add(sign+" ", style)
	rows := styled.Text(text, style).Wrap(look.Width - margin.Width())
	styled.Hang(rows, margin, styled.Line{}.Pad(margin.Width(), style))
	if style.Bg != nil {
		for i := range rows {
			rows[i] = rows[i].Pad(look.Width, style)
		}
	}
	return rows
}

// Stat is the size of a diff.
type Stat struct{ Files, Added, Removed int }

// Count measures a diff.
func Count(text string) Stat {
	var (
		f Format
		s Stat
	)
	for line := range strings.SplitSeq(text, "\n") {
		switch k, _ := f.read(flow.Line{Text: line}); k {
		case newName:
			s.Files++
		case added:
			s.Added++
		case removed:
			s.Removed++
		}
	}
	return s
}
