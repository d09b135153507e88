package goal_test

import (
	"testing"

	"mugen/internal/hub/goal"
)

func TestAnAnswerDecides(t *testing.T) {
	for answer, want := range map[string]goal.Decision{
		"**Yes.** They pass.":   {Next: goal.Met, Note: "Goal met."},
		"WAIT: which key?":      {Next: goal.Pause, Note: "The goal waits for the user: which key?"},
		"no - two\ntests fail.": {Next: goal.Continue, Note: "Goal not met yet: two tests fail. Keep working."},
		"Yesterday's run broke": {Next: goal.Continue, Note: "Goal not met yet: Yesterday's run broke. Keep working."},
		"":                      {Next: goal.Continue, Note: "Goal not met yet: the check gave no reason. Keep working."},
	} {
		var g goal.Goal
		g.Set("pass")
		if got := g.Judge(answer); got != want || (g.Text() == "") != (want.Next == goal.Met) {
			t.Errorf("%q gives %+v, and leaves the goal %q", answer, got, g.Text())
		}
	}
}

func TestACheckIsDueOnlyAfterAnAnsweredTurn(t *testing.T) {
	var g goal.Goal
	for i, step := range []struct {
		do            func()
		due, checking bool
	}{
		{do: g.MakeDue}, // there is no goal
		{do: func() { g.Set("pass") }},
		{do: g.MakeDue, due: true},
		{do: g.BeginCheck, checking: true},
		{do: g.AbandonCheck, due: true},
		{do: g.BeginCheck, checking: true},
		{do: g.TurnStarted},
		{do: g.AbandonCheck},
		{do: g.MakeDue, due: true},
		{do: func() { g.Set("another") }},
	} {
		step.do()
		if g.Due() != step.due || g.Checking() != step.checking {
			t.Fatalf("after step %d, due is %v and checking %v", i, g.Due(), g.Checking())
		}
	}
}

func TestTheUsersWordGivesAStuckGoalItsTurnsAgain(t *testing.T) {
	var g goal.Goal
	g.Set("pass")
	for range 2 {
		turns := 1
		for g.Judge("no").Next == goal.Continue {
			turns++
		}
		if turns != 4 {
			t.Errorf("it pauses after %d turns", turns)
		}
		g.UserSpoke()
	}
}
