// Package status words the hub's state as the lines between the chat and the input.
package status

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/ui/screen/styled"
)

// lowContext is the percentage of the view left at which it is pointed out.
const lowContext = 10

// A Panel is all that the lines are made from.
type Panel struct {
	proto.Status
	Theme    *styled.Theme
	Width    int
	Now      time.Time
	Dir      string   // where mugen works, as people write it
	Attached []string // images that go with the next message
}

// Lines returns at most height lines. The status line is the last of them; when
// rows are short, only what the turn does and the faults outlast it.
func (p Panel) Lines(height int) []styled.Line {
	urgent := append(p.turn(), p.faults()...)
	lines := slices.Concat(urgent, p.waiting(), p.attached(), p.shells(), p.agents(), p.goal(), p.progress())
	if len(urgent) >= height {
		lines = lines[:max(height, 0)]
	} else {
		lines = append(lines[:min(len(lines), height-1)], p.summary())
	}
	for i, line := range lines {
		lines[i] = line.Truncate(p.Width)
	}
	return lines
}

// summary is the status line. On a narrow screen its start gives way.
func (p Panel) summary() styled.Line {
	t := p.Theme
	left, mode := t.Dim, styled.Text("auto", t.Dim)
	if p.ContextLeft <= lowContext {
		left = t.Warning
	}
	if p.Plan {
		mode = styled.Text("plan", styled.Over(t.Bold, t.Warning))
	}
	pick := p.Pick.Model + " · " + string(p.Pick.Effort) + " · "
	if p.Pick.Fast {
		pick += "fast · "
	}
	end := styled.Text(fmt.Sprintf("%d%% left", p.ContextLeft), left).Add(" · ", t.Dim).Append(mode)
	if p.Account.DrawsCredits(p.Pick, p.Now) {
		end = styled.Text("usage credits", t.Warning).Add(" · ", t.Dim).Append(end)
	}
	for _, start := range []string{p.Dir + " · " + pick, "…/" + filepath.Base(p.Dir) + " · " + pick, pick, p.Pick.Model + " · "} {
		if line := styled.Text(start, t.Dim).Append(end); line.Width() <= p.Width {
			return line
		}
	}
	return end
}

func (p Panel) waiting() []styled.Line {
	n := len(p.Waiting)
	if n == 0 {
		return nil
	}
	t := p.Theme
	head := styled.Text(fmt.Sprintf("⧗ %d waiting: ", n), t.Warning)
	hint := styled.Text(" · C-s sends now", t.Dim)
	if p.Width < 50 {
		hint = styled.Text(" · C-s", t.Dim)
	}
	// The newest is the one that ↑ takes back.
	text := styled.Text(p.brief(p.Waiting[n-1]), t.Plain).Truncate(p.Width - head.Width() - hint.Width() - 2)
	return []styled.Line{head.Add("«", t.Dim).Append(text).Add("»", t.Dim).Append(hint)}
}

// brief returns the start of a text on one line: enough to fill the width.
func (p Panel) brief(text string) string {
	return strings.TrimSpace(chat.Flatten(chat.HeadBytes(text, 4*p.Width)))
}

func (p Panel) attached() []styled.Line {
	if len(p.Attached) == 0 {
		return nil
	}
	line := styled.Text("▣ "+english.Plural(len(p.Attached), "image", ""), p.Theme.Accent)
	return []styled.Line{line.Add(" will go with your next message", p.Theme.Dim)}
}

func (p Panel) goal() []styled.Line {
	if p.Goal == "" {
		return nil
	}
	label := "◎ goal: "
	if p.GoalPaused {
		label = "◎ goal, paused: "
	}
	return []styled.Line{styled.Text(label, p.Theme.Accent).Add(p.brief(p.Goal), p.Theme.Dim)}
}

func (p Panel) faults() (lines []styled.Line) {
	if p.DiskFault != "" {
		lines = p.wrap(styled.Text("✗ Cannot write the log: "+p.DiskFault, p.Theme.Error))
	}
	if p.SummaryFault != "" {
		lines = append(lines, p.wrap(styled.Text("! Summaries are delayed: "+p.SummaryFault, p.Theme.Warning))...)
	}
	return lines
}

// wrap lets a line that starts with a mark take a second row.
func (p Panel) wrap(line styled.Line) []styled.Line {
	rows := line.WrapFirst(p.Width, p.Width-2)
	if len(rows) > 2 {
		rows = []styled.Line{rows[0], rows[1].Add(" ", p.Theme.Plain).Append(rows[2])}
	}
	return styled.Hang(rows, styled.Line{}, styled.Spaces(2))
}

func (p Panel) progress() []styled.Line {
	if p.ImportLeft == 0 {
		return nil
	}
	return []styled.Line{styled.Text("⇣ summarizing the import: "+humanize.Comma(int64(p.ImportLeft))+" left", p.Theme.Dim)}
}

// Rule returns the line under the chat, with a label in it if there is one.
func Rule(theme *styled.Theme, label styled.Line, width int) styled.Line {
	line := styled.Line{}
	if label.Width() > 0 {
		line = styled.Text("── ", theme.Rule).Append(label.Truncate(width-4)).Add(" ", theme.Rule)
	}
	return line.Add(strings.Repeat("─", max(width-line.Width(), 0)), theme.Rule)
}
