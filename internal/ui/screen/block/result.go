package block

import (
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/sys/safetext"
	"mugen/internal/ui/screen/diff"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A status is the right side of a call's header. It is zero if the call has no
// result and does not run.
type status struct {
	chat.Outcome
	running bool
	took    time.Duration // 0 if unknown
}

// result returns the call's status, and what is left to show of its result.
func (c Call) result(tool string) (status, body) {
	text := textOf(*c.Result)
	s := status{Outcome: c.Outcome, took: c.Took}
	if s.Verdict == "" {
		s = guessStatus(tool, text, c.Took)
	}
	if s.Verdict != chat.Succeeded {
		text = strings.TrimPrefix(text, chat.ErrorPrefix)
	}
	if s.Footer {
		text, _ = cutLastLine(text)
	}
	switch {
	case s.Changes.Files == 1:
		return s, flow.New(text, &diff.Format{Names: diff.NoNames})
	case s.Changes.Files > 1:
		return s, flow.New(text, &diff.Format{Names: diff.NameOnce})
	case s.Lines != chat.Lines{}:
		return s, c.output(safetext.Clean(text)) // in a file, no line is drawn over another
	case text == "(no output)":
		return s, nil
	}
	return s, c.output(text)
}

func cutLastLine(text string) (before, last string) {
	end := strings.LastIndexByte(text, '\n') + 1
	return text[:end], text[end:]
}

// mark returns the status as a symbol, and the words and style that go with it.
func (s status) mark(t *styled.Theme) (symbol, words string, style styled.Style) {
	switch {
	case s.running:
		return "…", "", t.Warning
	case s.Verdict == "":
		return "", "", t.Plain
	case s.Verdict == chat.Succeeded:
		return "✓", "", t.Success
	case s.Verdict == chat.Cut:
		return "✂", "cut", t.Warning
	case s.Verdict == chat.Stopped:
		return "■", "stopped", t.Warning
	case s.Verdict == chat.TimedOut:
		return "✗", "timed out", t.Error
	case s.Verdict == chat.Killed:
		return "✗", "killed", t.Error
	case s.Exit != 0:
		return "✗", fmt.Sprint("exit ", s.Exit), t.Error
	}
	return "✗", "", t.Error
}

// brief returns the status in as few columns as can be.
func (s status) brief(t *styled.Theme) styled.Line {
	symbol, _, style := s.mark(t)
	return styled.Text(symbol, style)
}

// line returns the status in full.
func (s status) line(t *styled.Theme) styled.Line {
	switch {
	case s.running:
		return styled.Text("running…", t.Warning)
	case s.Lines.Total > 0:
		return styled.Text(fmt.Sprintf("[lines %d-%d of %d]", s.Lines.First, s.Lines.Last, s.Lines.Total), t.Dim)
	case s.Lines != chat.Lines{}:
		return styled.Text(fmt.Sprintf("[lines %d-%d]", s.Lines.First, s.Lines.Last), t.Dim)
	case s.Changes.Files > 0:
		line := styled.Text(fmt.Sprintf("+%d", s.Changes.Added), t.Success).Add(fmt.Sprintf(" −%d", s.Changes.Removed), t.Error)
		if s.Changes.More {
			line = line.Add(" or more", t.Dim)
		}
		return line
	}
	symbol, words, style := s.mark(t)
	line, separator := styled.Text(symbol, style), " "
	if words != "" {
		line, separator = line.Add(" "+words, style), " · "
	}
	if s.took > 0 {
		line = line.Add(fmt.Sprintf("%s%.1f s", separator, s.took.Seconds()), t.Dim)
	}
	return line
}
