package claudecode

import (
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
	window
	Windows map[string]window `json:"unifiedWindows"`
}

type window struct {
	Used   *float64 `json:"utilization"`
	Resets float64  `json:"resetsAt"` // Unix seconds
}

// reached tells a plan's limit from a busy service, which is "rejected" too.
func (info limitInfo) reached() bool { return info.Status == "rejected" && info.Resets > 0 }

func (info limitInfo) failure() *model.Failure {
	which := map[string]string{"five_hour": "5-hour ", "seven_day": "weekly "}[info.Type]
	failure := model.Failf(model.UsageLimit, "your plan's %susage limit is reached", which)
	failure.Until = time.Now().Add(limitRecheck)
	if info.reached() {
		failure.Until = time.Unix(int64(info.Resets), 0)
	}
	return failure
}

// read sets into to the named window, and reports whether info has it.
func (info limitInfo) read(name string, into *model.Window) bool {
	w, listed := info.Windows[name]
	if !listed && info.Type == name {
		if w = info.window; info.reached() {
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

// update takes a report, and returns the limits and whether it said anything of them.
func (l *limits) update(info limitInfo) (model.Limits, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.load()
	fiveHour, weekly := info.read("five_hour", &l.last.FiveHour), info.read("seven_day", &l.last.Weekly)
	if fiveHour || weekly {
		l.last.AsOf = time.Now().Truncate(time.Second)
		l.save()
	}
	return l.last, fiveHour || weekly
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
