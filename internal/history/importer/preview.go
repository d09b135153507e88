package importer

import (
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"mugen/internal/chat"
)

// A Preview says what an import will bring in, and what it leaves out.
type Preview struct {
	Sources  [sourceCount]Tally // what is new
	Estimate Estimate
	Problems []Problem
	Unknown  []string // the files in which no history was found

	Files     int // that hold history
	Tools     int // tool calls and results left out of the new conversations
	Own       int // transcripts of mugen's own turns
	Empty     int // conversations with nothing said, and those of subagents
	Unchanged int // conversations with nothing new
}

// A Tally counts messages. The notes that open conversations are not among them.
type Tally struct {
	Conversations, Messages int
	First, Last             time.Time
}

// A Problem is something that could not be read.
type Problem struct {
	Path string
	Line int // 0 if it concerns the whole file
	What string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Path + ": " + p.What
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.What)
}

func (p *Preview) count(c *conversation, m chat.Message) {
	p.Estimate.add(m)
	tally := &p.Sources[c.source]
	if m.Kind == chat.Note {
		tally.Conversations++
		p.Tools += c.toolsLeft
		p.Unchanged--
		return
	}
	tally.Messages++
	if tally.Messages == 1 || m.Date.Before(tally.First) {
		tally.First = m.Date
	}
	tally.Last = later(tally.Last, m.Date)
}

// Total counts the new conversations and messages of all sources.
func (p *Preview) Total() (total Tally) {
	for _, tally := range p.Sources {
		total.Conversations += tally.Conversations
		total.Messages += tally.Messages
	}
	return total
}

func (t Tally) String() string {
	return chat.Counted(t.Messages, "message") + " in " + chat.Counted(t.Conversations, "conversation")
}

// String returns the preview as lines for the user, without its problems.
func (p *Preview) String() string {
	var b strings.Builder
	rows := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for source, t := range p.Sources {
		if t.Messages > 0 {
			fmt.Fprintf(rows, "%v\t%v, %s to %s\n", Source(source), t, t.First.Local().Format(time.DateOnly), t.Last.Local().Format(time.DateOnly))
		}
	}
	label := "Left out"
	leftOut := func(n int, noun, why string) {
		if n > 0 {
			fmt.Fprintf(rows, "%s\t%s %s\n", label, chat.Counted(n, noun), why)
			label = ""
		}
	}
	leftOut(p.Tools, "tool message", "(calls and results): --tools brings them in")
	leftOut(p.Unchanged, "conversation", "with nothing new")
	leftOut(p.Empty, "conversation", "with no text, or a subagent's")
	leftOut(p.Own, "transcript", "of mugen's own")
	leftOut(len(p.Unknown), "file", "not understood as history:")
	for _, name := range p.unknownNames() {
		fmt.Fprintf(rows, "\t  %s\n", name)
	}
	if p.Total().Messages > 0 {
		fmt.Fprintf(rows, "Summaries\t%s\n", p.Estimate.describe())
	}
	rows.Flush()
	return b.String()
}

// maxUnknownNames keeps the preview short: an export may hold thousands of pictures.
const maxUnknownNames = 10

// unknownNames names every unknown file that may be JSON, and a few of the others.
func (p *Preview) unknownNames() (names []string) {
	var others []string
	for _, path := range p.Unknown {
		name := strings.ToLower(filepath.Base(path))
		// Claude Code keeps a .meta.json beside each subagent's transcript.
		if strings.Contains(name, ".json") && !strings.HasSuffix(name, ".meta.json") {
			names = append(names, path)
		} else {
			others = append(others, path)
		}
	}
	if len(others) > maxUnknownNames {
		others = append(others[:maxUnknownNames], fmt.Sprintf("and %d more", len(others)-maxUnknownNames))
	}
	return append(names, others...)
}

func (e *Estimate) describe() string {
	calls := "about " + chat.Counted(e.Calls, "call") + " to " + e.Pick.Model
	switch {
	case e.Calls == 0:
		return "none are needed, so there is no cost"
	case e.Dollars == 0:
		return calls + ", whose price is unknown"
	}
	return fmt.Sprintf("%s: about $%.2f at API prices\n\t(plus its thinking; on a Claude plan they count toward its limits)", calls, max(e.Dollars, 0.01))
}
