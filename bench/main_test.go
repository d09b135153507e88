// Package bench times the built binary beside Claude Code and Codex, on a fake
// API, and prints one table. make bench runs it; docs/performance.md has the
// method. It reads /proc, and so needs Linux.
package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	large     = flag.Int("large", 1_000_000, "messages in the large chat")
	rounds    = flag.Int("rounds", 7, "starts of each program")
	chatsDir  = flag.String("chats", "", "keep the chats in this `dir`, for the next run")
	traceFile = flag.String("replay", "", "bill this trace, a TSV `file`, and not the built-in one")
)

const small = 1000

func TestMain(m *testing.M) {
	flag.Parse()
	if *chatsDir == "" {
		dir, err := os.MkdirTemp("", "mugen-bench-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		*chatsDir = dir
	}
	m.Run()
	if len(table) > 0 {
		fmt.Print("\n| What | mugen | Against | Ratio | Goal |\n|---|--:|--:|--:|---|\n", strings.Join(table, ""))
	}
}

var table []string

// A figure is what was measured, and on what.
type figure struct {
	value    float64
	unit, of string
}

func (f figure) String() string {
	format := "%.3g %s %s"
	if f.value >= 1000 {
		format = "%.0f %s %s"
	}
	return strings.TrimSpace(fmt.Sprintf(format, f.value, f.unit, f.of))
}

func (f figure) on(what string) figure { return figure{f.value, f.unit, "(" + what + ")"} }

// compare adds a row to the table. A goal of 0 is none.
func compare(what string, ours, theirs figure, goal float64) {
	ratio, verdict := ours.value/theirs.value, ""
	if goal > 0 {
		verdict = fmt.Sprintf("≤ %g", goal)
		if ratio > goal {
			verdict += " **missed**"
		}
	}
	table = append(table, fmt.Sprintf("| %s | %v | %v | %.2f | %s |\n", what, ours, theirs, ratio, verdict))
}

func least(figures ...figure) figure {
	return slices.MinFunc(figures, func(a, b figure) int { return int(1e6 * (a.value - b.value)) })
}

// samples holds the timings of one program, by what was timed.
type samples map[string][]time.Duration

func (s samples) add(what string, from, to time.Time) {
	if to.Before(from) {
		panic(what + " ended before it began")
	}
	s[what] = append(s[what], to.Sub(from))
}

func (s samples) percentile(what string, p int) figure {
	sorted := slices.Sorted(slices.Values(s[what]))
	return millis(sorted[(len(sorted)-1)*p/100])
}

func (s samples) median(what string) figure { return s.percentile(what, 50) }

func millis(d time.Duration) figure { return figure{value: d.Seconds() * 1000, unit: "ms"} }

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
