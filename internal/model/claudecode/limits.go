package claudecode

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"mugen/internal/model"
	"mugen/internal/sys/wholefile"
)

// limitInfo is what Claude Code reports of a plan's limits: the one that binds,
// and in recent versions all of them.
type limitInfo struct {
	Status string `json:"status"`
	Type   string `json:"rateLimitType"`
	// UsingOverage is set past a limit, and OverageInUse whenever the service says
	// that it bills usage credits.
	UsingOverage bool `json:"isUsingOverage"`
	OverageInUse bool `json:"overageInUse"`
	window
	Windows map[string]window `json:"unifiedWindows"`
}

type window struct {
	Used   *float64 `json:"utilization"`
	Resets float64  `json:"resetsAt"` // Unix seconds
}

// reached tells a plan's limit from a busy service, which is "rejected" too.
func (info limitInfo) reached() bool { return info.Status == "rejected" && info.Resets > 0 }

func (info limitInfo) onCredits() bool { return info.UsingOverage || info.OverageInUse }

// resets returns when the limit that binds ends, or else when to look again.
func (info limitInfo) resets() time.Time {
	if info.Resets > 0 {
		return time.Unix(int64(info.Resets), 0)
	}
	return time.Now().Add(limitRecheck).Truncate(time.Second)
}

// failure describes the limit that was reached, which may be only one model's.
func (info limitInfo) failure(limitedModel string) *model.Failure {
	limitedModel = cmp.Or(limitedModel, map[string]string{"seven_day_opus": "Opus", "seven_day_sonnet": "Sonnet"}[info.Type])
	period := map[string]string{"five_hour": "5-hour ", "seven_day": "weekly "}[info.Type]
	failure := model.Failf(model.UsageLimit, "your plan's %susage limit is reached", period)
	if limitedModel != "" {
		failure.Reason = "your plan's limit for " + model.Phrase(limitedModel) + " is reached. Pick another model with /model to go on now"
	}
	failure.Until = time.Now().Add(limitRecheck)
	if info.reached() {
		failure.Until = info.resets()
	}
	return failure
}

// read sets into to the named window, and reports whether info has it.
func (info limitInfo) read(name string, into *model.Window) bool {
	w, listed := info.Windows[name]
	if !listed && info.Type == name {
		w = info.window
		if info.reached() {
			w.Used = new(1.0)
		}
	}
	if w.Used != nil {
		*into = model.Window{Used: min(max(*w.Used, 0), 1), Resets: time.Unix(int64(w.Resets), 0)}
	}
	return w.Used != nil
}

// limits keeps the plan's limits as last reported, across restarts too.
type limits struct {
	dir string // "" keeps no file

	mu     sync.Mutex
	loaded bool
	last   model.Limits
}

func (l *limits) path() string { return filepath.Join(l.dir, "limits.json") }

func (l *limits) get() model.Limits {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.load()
	return l.last
}

// update takes a report, and returns the limits and whether they are worth passing on.
func (l *limits) update(info limitInfo) (model.Limits, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.load()
	fiveHour := info.read("five_hour", &l.last.FiveHour)
	weekly := info.read("seven_day", &l.last.Weekly)
	wasOnCredits := !l.last.CreditsUntil.IsZero()
	l.last.CreditsUntil = time.Time{}
	if info.onCredits() {
		l.last.CreditsUntil = info.resets()
	}
	news := fiveHour || weekly || wasOnCredits || info.onCredits()
	if news {
		l.last.AsOf = time.Now().Truncate(time.Second)
		l.save()
	}
	return l.last, news
}

// load and save ignore errors: the file is only for show, and the next call
// reports the limits again.
func (l *limits) load() {
	if !l.loaded && l.dir != "" {
		data, _ := os.ReadFile(l.path())
		_ = json.Unmarshal(data, &l.last)
	}
	l.loaded = true
}

func (l *limits) save() {
	data, err := json.Marshal(l.last)
	if err == nil && l.dir != "" {
		_ = wholefile.WriteScratch(l.path(), append(data, '\n'))
	}
}
