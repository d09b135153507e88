package spend

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// DefaultDays is how far back a report goes unless asked otherwise.
const DefaultDays = 30

const barCells = 16

// A tally sums records.
type tally struct {
	label    string
	usage    chat.Usage
	dollars  float64
	calls    int
	unpriced int
	onPlan   int
	billed   float64 // the dollars that no plan covered
}

func (t *tally) add(r record) {
	t.usage = t.usage.Plus(r.Usage)
	t.calls++
	if r.Plan {
		t.onPlan++
	}
	if r.Dollars == nil {
		t.unpriced++
		return
	}
	t.dollars += *r.Dollars
	if !r.Plan {
		t.billed += *r.Dollars
	}
}

// Report describes the last so many days, by day and by role.
func Report(dir string, days int) (string, error) {
	total := tally{label: "total"}
	var byDay []tally
	byRole := []tally{{label: string(model.Turn)}, {label: string(model.Agent)}, {label: string(model.GoalCheck)}, {label: string(model.Summary)}}
	for ago := days - 1; ago >= 0; ago-- {
		date := time.Now().AddDate(0, 0, -ago)
		records, err := read(dayFile(dir, date))
		if err != nil {
			return "", err
		}
		day := tally{label: date.Format(time.DateOnly)}
		for _, r := range records {
			day.add(r)
			total.add(r)
			for i := range byRole {
				if byRole[i].label == string(r.Role) {
					byRole[i].add(r)
				}
			}
		}
		byDay = append(byDay, day)
	}
	if total.calls == 0 {
		return "No calls in the last " + chat.Counted(days, "day") + ".", nil
	}

	var b strings.Builder
	table(&b, "day", byDay)
	b.WriteString("\n")
	table(&b, "role", byRole)
	b.WriteString(total.row(0) + "\n")
	fmt.Fprintf(&b, "\n%s in the last %s.", chat.Counted(total.calls, "call"), chat.Counted(days, "day"))
	if total.onPlan > 0 {
		fmt.Fprintf(&b, " Your plan paid for %s: those dollars are the API's equivalent, not a bill.", humanize.Comma(int64(total.onPlan)))
	}
	if calls := total.calls - total.onPlan; calls > 0 {
		fmt.Fprintf(&b, " Billed, to an API account or to usage credits: %s, about $%.2f.", chat.Counted(calls, "call"), total.billed)
	}
	if total.unpriced > 0 {
		fmt.Fprintf(&b, " A ? marks calls to a model whose price is unknown.")
	}
	return b.String(), nil
}

func read(path string) (records []record, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(data) {
		var r record
		// A line that a crash tore runs on into the next record.
		if start := bytes.LastIndex(line, []byte(`{"role"`)); start >= 0 && json.Unmarshal(line[start:], &r) == nil {
			records = append(records, r)
		}
	}
	return records, err
}

const rowFormat = "%-10s %6s %6s %6s %8s"

func table(b *strings.Builder, title string, tallies []tally) {
	most := 0.0
	for _, t := range tallies {
		most = max(most, t.dollars)
	}
	fmt.Fprintf(b, rowFormat+"\n", title, "in", "cached", "out", "dollars")
	for _, t := range tallies {
		if t.calls > 0 {
			b.WriteString(t.row(most) + "\n")
		}
	}
}

// row returns a line of a table, with a bar that is full at most dollars.
func (t tally) row(most float64) string {
	dollars := fmt.Sprintf("%.2f", t.dollars)
	switch {
	case t.unpriced == t.calls:
		dollars = "?"
	case t.unpriced > 0:
		dollars += "+?"
	}
	share := fmt.Sprintf("%d%%", 100*t.usage.CacheRead/max(t.usage.Prompt(), 1))
	row := fmt.Sprintf(rowFormat, t.label, chat.Tokens(t.usage.Prompt()), share, chat.Tokens(t.usage.Output), dollars)
	if most > 0 && t.dollars > 0 {
		row += " " + strings.Repeat("▇", int(math.Ceil(barCells*t.dollars/most)))
	}
	return row
}
