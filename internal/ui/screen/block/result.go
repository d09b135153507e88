package block

import (
	"fmt"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/ui/screen/diff"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

type verdict int

const (
	unknown verdict = iota // the call has no result and does not run
	running
	succeeded
	failed
	cut
	stopped
	fileRead
	fileChanged
)

// An outcome is how a call went.
type outcome struct {
	verdict verdict
	why     string // "exit 1"
	detail  string // "0.4 s", "[lines 1-4 of 4]"
	changes diff.Stat
}

// result parts a result into its outcome and what is left to show.
func (c Call) result(tool string) (outcome, body) {
	text, bad := strings.CutPrefix(textOf(*c.Result), chat.ErrorPrefix)
	o := outcome{verdict: succeeded}
	if c.Took > 0 {
		o.detail = fmt.Sprintf("%.1f s", c.Took.Seconds())
	}
	end := strings.LastIndexByte(text, '\n') + 1
	output, last := text[:end], text[end:]
	exit, exited := shellExit(last)
	switch {
	case tool == "shell" && exited:
		o, text = exit, output
	case bad && strings.HasPrefix(text, "interrupted"):
		o.verdict, o.why = stopped, "stopped"
	case bad:
		o.verdict = failed
	case tool == "read" && strings.HasPrefix(last, "[lines ") && strings.HasSuffix(last, "]"):
		lines, _, _ := strings.Cut(strings.TrimSuffix(last, "]"), ";")
		o, text = outcome{verdict: fileRead, detail: lines + "]"}, output
	case (tool == "edit" || tool == "write") && strings.Contains(text, "\n@@ "):
		return changes(text)
	}
	return o, c.output(text)
}

// shellExit reads the line that ends a shell's result: "(exit 0 in 0.4 s)".
func shellExit(line string) (outcome, bool) {
	why, rest, _ := strings.Cut(line, " in ")
	seconds, _, timed := strings.Cut(rest, " s")
	if !timed || !strings.HasPrefix(why, "(") || !strings.HasSuffix(rest, ")") {
		return outcome{}, false
	}
	o := outcome{verdict: failed, why: why[1:], detail: seconds + " s"}
	switch o.why {
	case "exit 0":
		o.verdict, o.why = succeeded, ""
	case "cut":
		o.verdict = cut
	case "stopped":
		o.verdict = stopped
	}
	return o, true
}

func changes(text string) (outcome, body) {
	o := outcome{verdict: fileChanged, changes: diff.Count(text)}
	if strings.Contains(text, "\n[... ") {
		o.detail = "or more" // the middle of the diff was cut
	}
	format := &diff.Format{Names: diff.NoNames}
	if o.changes.Files > 1 {
		format.Names = diff.NameOnce
	}
	return o, flow.New(text, format)
}

// brief is the outcome in as few columns as can be.
func (o outcome) brief(t *styled.Theme) styled.Line {
	switch o.verdict {
	case running:
		return styled.Text("…", t.Warning)
	case succeeded, fileRead, fileChanged:
		return styled.Text("✓", t.Success)
	case failed:
		return styled.Text("✗", t.Error)
	case cut:
		return styled.Text("✂", t.Warning)
	case stopped:
		return styled.Text("■", t.Warning)
	}
	return styled.Line{}
}

func (o outcome) line(t *styled.Theme) styled.Line {
	line, separator := o.brief(t), " "
	switch {
	case o.verdict == running:
		return styled.Text("running…", t.Warning)
	case o.verdict == fileRead:
		return styled.Text(o.detail, t.Dim)
	case o.verdict == fileChanged:
		line = styled.Text(fmt.Sprintf("+%d", o.changes.Added), t.Success).Add(fmt.Sprintf(" −%d", o.changes.Removed), t.Error)
	case o.why != "" && o.verdict == failed:
		line, separator = line.Add(" "+o.why, t.Error), " · "
	case o.why != "":
		line, separator = line.Add(" "+o.why, t.Warning), " · "
	}
	if o.detail == "" {
		return line
	}
	return line.Add(separator+o.detail, t.Dim)
}
