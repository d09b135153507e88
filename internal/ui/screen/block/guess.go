package block

import (
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/diff"
)

// guessStatus reads a status from a result's words. It is only for a call with
// no outcome on record: one in another program's log, an older mugen's, or a log
// whose display file was lost.
func guessStatus(tool, text string, took time.Duration) status {
	text, failed := strings.CutPrefix(text, chat.ErrorPrefix)
	_, last := cutLastLine(text)
	if s, ok := commandFooter(last); ok && tool == "shell" {
		return s
	}
	s := status{Outcome: chat.Outcome{Verdict: chat.Succeeded}, took: took}
	switch {
	case failed && strings.HasPrefix(text, "interrupted"):
		s.Verdict = chat.Stopped
	case failed:
		s.Verdict = chat.Failed
	case tool == "read" && strings.HasSuffix(last, "]"):
		found, _ := fmt.Sscanf(last, "[lines %d-%d of %d", &s.Lines.First, &s.Lines.Last, &s.Lines.Total) // a huge file has no total
		s.Footer = found > 0
	case (tool == "edit" || tool == "write") && strings.Contains(text, "\n@@ "):
		size := diff.Count(text)
		clipped := strings.Contains(text, "\n[... ")
		s.Changes = chat.Changes{Files: max(size.Files, 1), Added: size.Added, Removed: size.Removed, More: clipped}
	}
	return s
}

var commandVerdicts = map[string]chat.Verdict{
	"(exit 0": chat.Succeeded, "(cut": chat.Cut, "(stopped": chat.Stopped, "(timed out": chat.TimedOut, "(killed": chat.Killed,
}

// commandFooter reads the line that ends a command's result: "(exit 0 in 0.4 s)".
func commandFooter(line string) (s status, ok bool) {
	how, rest, _ := strings.Cut(line, " in ")
	seconds, _, _ := strings.Cut(rest, " s")
	took, err := time.ParseDuration(seconds + "s")
	if err != nil || !strings.HasSuffix(rest, ")") {
		return status{}, false
	}
	s = status{Outcome: chat.Outcome{Verdict: commandVerdicts[how], Footer: true}, took: max(took, 1)} // "0.0 s" is known
	if s.Verdict == "" {
		s.Verdict = chat.Failed
		_, err = fmt.Sscanf(how, "(exit %d", &s.Exit)
	}
	return s, err == nil
}
