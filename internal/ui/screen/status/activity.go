package status

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/ui/screen/styled"
)

// Tick is how often the lines change while Animated.
const Tick = 100 * time.Millisecond

// agentRows is how many agents get a line each.
const agentRows = 3

// Animated reports whether the lines change with time. The wait for a plan's
// limit can last for days, so it stands still.
func Animated(s proto.Status) bool {
	moves := func(a proto.Activity) bool {
		return a.Phase != proto.Idle && a.Phase != proto.AwaitingLimit && (a.Phase != proto.Queued || a.Agent == "")
	}
	return moves(s.Turn) || len(s.Shells) > 0 || slices.ContainsFunc(s.Agents, moves)
}

func (p Panel) spinner() styled.Line {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := frames[p.Now.UnixMilli()/Tick.Milliseconds()%int64(len(frames))]
	return styled.Text(string(frame)+" ", p.Theme.Accent)
}

func (p Panel) turn() []styled.Line {
	t, turn := p.Theme, p.Turn
	doing := func(what string) []styled.Line {
		return []styled.Line{p.spinner().Add(what, t.Plain).Append(p.work(turn))}
	}
	switch turn.Phase {
	case proto.Idle:
		return nil
	case proto.Retrying:
		return p.wrap(p.spinner().Add(fmt.Sprintf("The AI service is busy: asking again in %d s.", p.secondsLeft(turn)), t.Warning))
	case proto.AwaitingLimit:
		return p.wrap(styled.Text("◷ Plan limit reached: mugen carries on at "+p.clock(turn.Until), t.Warning).Add(" · C-g cancels", t.Dim))
	case proto.AwaitingSummaries:
		return doing("mugen waits for " + english.Plural(p.Unsummarized, "summary", "summaries"))
	case proto.CheckingGoal:
		return doing("mugen checks the goal")
	}
	return doing("mugen works")
}

// work says for how long an activity has gone on, and which call has run longest.
func (p Panel) work(a proto.Activity) styled.Line {
	line := styled.Text(" · "+p.since(a.Since), p.Theme.Dim)
	if len(a.Calls) == 0 {
		return line
	}
	name, input := a.Calls[0].Call.Call()
	line = line.Add(" · ", p.Theme.Dim).Add("▸ "+name, p.Theme.Tool).Add(" "+p.since(a.Calls[0].Since), p.Theme.Dim)
	if more := len(a.Calls) - 1; more > 0 {
		line = line.Add(fmt.Sprintf(" +%d", more), p.Theme.Dim)
	}
	for _, field := range gjson.GetMany(chat.HeadBytes(input, 8<<10), "command", "path", "edits.0.path", "query") {
		if field.Exists() {
			return line.Add("  "+p.brief(field.String()), p.Theme.Dim)
		}
	}
	return line
}

func (p Panel) shells() (lines []styled.Line) {
	for _, shell := range p.Shells {
		lines = append(lines, p.spinner().Add("your command runs", p.Theme.Plain).
			Add(" · "+p.since(shell.Since)+"  "+p.brief(strings.TrimPrefix(shell.Call.Text, "!")), p.Theme.Dim))
	}
	return lines
}

func (p Panel) agents() (lines []styled.Line) {
	t := p.Theme
	if len(p.Agents) > agentRows {
		return []styled.Line{p.crowd()}
	}
	for _, a := range p.Agents {
		line := styled.Text("◆ "+a.Agent, t.Agent)
		switch a.Phase {
		case proto.Queued:
			line = line.Add(" waits for a place", t.Dim)
		case proto.Retrying:
			line = line.Add(fmt.Sprintf(" asks again in %d s", p.secondsLeft(a)), t.Warning)
		case proto.AwaitingLimit:
			line = line.Add(" carries on at "+p.clock(a.Until), t.Warning)
		default:
			line = line.Add(" works", t.Plain).Append(p.work(a))
		}
		lines = append(lines, line)
	}
	return lines
}

// crowd sums up many agents in one line.
func (p Panel) crowd() styled.Line {
	queued := 0
	for _, a := range p.Agents {
		if a.Phase == proto.Queued {
			queued++
		}
	}
	line := styled.Text("◆ "+english.Plural(len(p.Agents)-queued, "agent", "")+" at work", p.Theme.Agent)
	if queued > 0 {
		line = line.Add(fmt.Sprintf(" · %d queued", queued), p.Theme.Dim)
	}
	return line.Add(" · "+p.since(p.Agents[0].Since), p.Theme.Dim)
}

func (p Panel) secondsLeft(a proto.Activity) int {
	return max(int(math.Ceil(a.Until.Sub(p.Now).Seconds())), 0)
}

func (p Panel) since(start time.Time) string {
	switch s := max(int(p.Now.Sub(start).Seconds()), 0); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	}
}

// clock gives the day too, unless it is today.
func (p Panel) clock(at time.Time) string {
	at = at.In(p.Now.Location())
	if at.Format(time.DateOnly) == p.Now.Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("15:04 on Mon 2 Jan")
}
