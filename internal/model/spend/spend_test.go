package spend

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
)

var errSpent = errors.New("spent in vain")

// A spender makes attempts that consume so much, and then fails.
type spender struct {
	model.Backend
	attempts []chat.Usage
	onPlan   bool
}

func (s spender) Converse(_ context.Context, _ model.Request, host model.Host) error {
	for _, usage := range s.attempts {
		host.Observe(model.Started{})
		host.Observe(model.Used{OnPlan: s.onPlan, Usage: usage})
	}
	return errSpent
}

func spend(t *testing.T, dir string, onPlan bool, role model.Role, label string, attempts ...chat.Usage) {
	t.Helper()
	req := model.Request{Role: role, Pick: chat.Pick{Model: label}}
	if _, err := model.Ask(t.Context(), Meter(spender{attempts: attempts, onPlan: onPlan}, dir), req); !errors.Is(err, errSpent) {
		t.Fatalf("error %v", err)
	}
}

func wantReport(t *testing.T, dir string, days int, suffix string) {
	t.Helper()
	if got, err := Report(dir, days); err != nil || !strings.HasSuffix(got, suffix) {
		t.Errorf("error %v; the report is\n%s\nwant it to end in\n%s", err, got, suffix)
	}
}

func TestEveryAttemptIsCountedByDayAndRole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, first := t.TempDir(), time.Now().Format(time.DateOnly)
		spend(t, dir, false, model.Turn, "opus-5.5", chat.Usage{Write1h: 500_000}, chat.Usage{CacheRead: 500_000, Output: 45_000})
		time.Sleep(48 * time.Hour)
		spend(t, dir, true, model.Summary, "haiku-5.5", chat.Usage{Input: 100_000, Output: 80_000})
		spend(t, dir, true, model.Agent, "claude-novel-9", chat.Usage{Input: 100_000})

		wantReport(t, dir, 3, `day            in cached    out  dollars
`+first+`   1.0M    50%  45.0k     5.00 ▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇
`+time.Now().Format(time.DateOnly)+` 200.0k     0%  80.0k   0.05+? ▇

role           in cached    out  dollars
turn         1.0M    50%  45.0k     5.00 ▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇
agent      100.0k     0%      0        ?
summary    100.0k     0%  80.0k     0.05 ▇
total        1.2M    41% 125.0k   5.05+?

4 calls in the last 3 days. Your plan paid for 2: those dollars are the API's equivalent, not a bill.`+
			" Billed, to an API account or to usage credits: 2 calls, about $5.00."+
			" A ? marks calls to a model whose price is unknown.")
		time.Sleep(48 * time.Hour)
		wantReport(t, dir, 2, "No calls in the last 2 days.")
	})
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, some := t.TempDir(), chat.Usage{Input: 1}
		spend(t, dir, false, model.Turn, "opus-5.5", some, some)
		path := dayFile(dir, time.Now())
		info, err := os.Stat(path)
		if err != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("the file is %v, error %v", info, err)
		}
		if err := os.Truncate(path, info.Size()-9); err != nil {
			t.Fatal(err)
		}
		spend(t, dir, false, model.Turn, "opus-5.5", some)
		wantReport(t, dir, 1, "\n2 calls in the last 1 day. Billed, to an API account or to usage credits: 2 calls, about $0.00.")
	})
}

func TestADiskThatFailsFailsTheReportButNoReply(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "usage")
	if err := os.WriteFile(dir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	spend(t, dir, false, model.Turn, "opus-5.5", chat.Usage{Input: 1})
	if report, err := Report(dir, 1); err == nil {
		t.Errorf("reported %q", report)
	}
}
