package command

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/model/spend"
	"mugen/internal/store/layout"
	"mugen/internal/sys/home"
	"mugen/internal/tool"
)

// Status describes the account, the chat and the models, under a title.
func (r *Runner) Status() string {
	s := r.Hub.Status()
	var b strings.Builder
	b.WriteString("無限 mugen  one chat that never ends")
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "\n  %-10s%s", label, value)
		}
	}
	row("account", cmp.Or(s.Account.Payer, "checking…"))
	row("limits", limitsOf(s.Account.Limits))
	if s.Account.DrawsCredits(s.Pick, time.Now()) {
		row("billed", "to your usage credits, on top of the plan")
	}
	row("chat", chatOf(s))
	row("models", describe(s.Pick)+" · summaries by "+r.Compactor.Model)
	row("mode", modeOf(s))
	row("goal", goalOf(s))
	row("work dir", home.Shorten(filepath.Join(r.WorkDir, tool.MainWorkspace)))
	for _, link := range r.Devices()[1:] {
		row("device", link.Name+" · "+link.State)
	}
	for _, link := range r.Servers() {
		row("mcp", link.Name+" · "+link.State)
	}
	row("summaries", s.SummaryFault)
	return b.String()
}

func (r *Runner) status(context.Context, string) (Outcome, error) {
	return Outcome{Text: r.Status()}, nil
}

func (r *Runner) usage(context.Context, string) (Outcome, error) {
	report, err := spend.Report(r.Store.Path(layout.Usage), spend.DefaultDays)
	return Outcome{Text: report}, err
}

func describe(pick chat.Pick) string {
	if pick.Fast {
		return pick.Model + " · " + string(pick.Effort) + " · fast"
	}
	return pick.Model + " · " + string(pick.Effort)
}

func chatOf(s proto.Status) string {
	if s.Messages == 0 {
		return "new"
	}
	text := fmt.Sprintf("%s · view of %s, %s", chat.Counted(s.Messages, "message"), chat.Counted(s.ViewLines, "line"), humanize.Bytes(uint64(s.ViewBytes)))
	if left := s.Unsummarized + s.ImportLeft; left > 0 && (s.ImportLeft > 0 || s.SummaryFault != "") {
		text += " · " + humanize.Comma(int64(left)) + " to summarize"
	}
	return text
}

func modeOf(s proto.Status) string {
	if s.Plan {
		return "plan: only reads and proposes"
	}
	return "auto: acts without asking"
}

func goalOf(s proto.Status) string {
	goal := chat.Flatten(chat.Clip(s.Goal, 400))
	if s.GoalPaused {
		goal += " (paused until your next message)"
	}
	return goal
}

func limitsOf(l model.Limits) string {
	var parts []string
	window := func(name string, w model.Window) {
		if w.Resets.After(time.Now()) {
			parts = append(parts, fmt.Sprintf("%s %.0f%% (resets %s)", name, 100*w.Used, when(w.Resets)))
		}
	}
	window("5-hour", l.FiveHour)
	window("weekly", l.Weekly)
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(append(parts, "as of "+when(l.AsOf)), " · ")
}

// when gives a near time by the clock, and a far one by the calendar.
func when(t time.Time) string {
	if time.Until(t).Abs() < 12*time.Hour {
		return t.Local().Format("15:04")
	}
	return t.Local().Format(time.DateOnly)
}
