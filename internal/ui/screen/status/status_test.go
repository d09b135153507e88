package status_test

import (
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/ui/screen/status"
	"mugen/internal/ui/screen/styled"
)

var now = time.Date(2026, 10, 21, 12, 25, 0, 400e6, time.UTC)

func ago(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }

func show(s proto.Status, width, height int) string {
	s.Pick, s.ContextLeft = chat.Pick{Model: "opus-5.5", Effort: "medium"}, 87
	var rows []string
	for _, line := range (status.Panel{Status: s, Theme: styled.NewTheme(false), Width: width, Now: now, Dir: "~/src/site"}).Lines(height) {
		rows = append(rows, line.String())
	}
	return strings.Join(rows, "\n")
}

var working = proto.Status{
	Turn: proto.Activity{Phase: proto.Working, Since: ago(72), Calls: []proto.Running{
		{Call: chat.Message{Text: `shell {"command":"make\nall\u001b]0;x\u0007"}`}, Since: ago(9)},
	}},
	Waiting: []string{"and run the tests after"},
}

func TestUsageCreditsAreShownUntilTheLimitResets(t *testing.T) {
	var s proto.Status
	s.Account.OnPlan = true
	for until, shown := range map[time.Time]bool{ago(-60): true, ago(60): false} {
		s.Account.Limits.CreditsUntil = until
		if got := show(s, 80, 9); strings.Contains(got, "usage credits · 87% left") != shown {
			t.Errorf("until %v: %s", until, got)
		}
	}
}

func TestAWorkingTurn(t *testing.T) {
	for _, c := range []struct {
		width, height int
		want          string
	}{
		{80, 9, "⠼ mugen works · 1m 12s · ▸ shell 9s  make all␛]0;x␇\n⧗ 1 waiting: «and run the tests after» · C-s sends now\n~/src/site · opus-5.5 · medium · 87% left · auto"},
		{40, 9, "⠼ mugen works · 1m 12s · ▸ shell 9s  ma…\n⧗ 1 waiting: «and run the tests …» · C-s\nopus-5.5 · medium · 87% left · auto"},
		{44, 2, "⠼ mugen works · 1m 12s · ▸ shell 9s  make a…\n…/site · opus-5.5 · medium · 87% left · auto"},
		{13, 1, "⠼ mugen work…"},
		{1, 0, ""},
	} {
		if got := show(working, c.width, c.height); got != c.want {
			t.Errorf("at %dx%d:\n%s\nwant\n%s", c.width, c.height, got, c.want)
		}
	}
}

func TestEachStateIsNamed(t *testing.T) {
	agent := proto.Activity{Agent: "Ada", Phase: proto.Working, Since: ago(3700)}
	for want, s := range map[string]proto.Status{
		"The AI service is busy: asking again in 4 s.": {Turn: proto.Activity{Phase: proto.Retrying, Until: ago(-4)}},
		"carries on at 13:25 · C-g cancels":            {Turn: proto.Activity{Phase: proto.AwaitingLimit, Until: ago(-3600)}},
		"carries on at 12:25 on Thu 22 Oct":            {Turn: proto.Activity{Phase: proto.AwaitingLimit, Until: ago(-86400)}},
		"waits for 7 summaries · 2s":                   {Turn: proto.Activity{Phase: proto.AwaitingSummaries, Since: ago(2)}, Unsummarized: 7},
		"checks the goal":                              {Turn: proto.Activity{Phase: proto.CheckingGoal, Since: now}},
		"your command runs · 5s  sleep 9":              {Shells: []proto.Running{{Call: chat.Message{Text: "!sleep 9"}, Since: ago(5)}}},
		"◆ Ada works · 1h 01m":                         {Agents: []proto.Activity{agent}},
		"◆ 3 agents at work · 1 queued":                {Agents: []proto.Activity{agent, agent, agent, {Agent: "Bo", Phase: proto.Queued}}},
		"goal, paused: ship it":                        {Goal: "ship\nit", GoalPaused: true},
		"Cannot write the log: disk full":              {DiskFault: "disk full"},
		"Summaries are delayed: busy":                  {SummaryFault: "busy"},
		"import: 12,000 left":                          {ImportLeft: 12000},
		"87% left · plan":                              {Plan: true},
	} {
		if got := show(s, 80, 9); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestOnlyWorkIsAnimated(t *testing.T) {
	limited := proto.Status{Turn: proto.Activity{Phase: proto.AwaitingLimit}, Goal: "x", ImportLeft: 1}
	if status.Animated(limited) || !status.Animated(working) {
		t.Error("a wait for the limit must stand still, and work must not")
	}
}
