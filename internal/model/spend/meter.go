// Package spend records what every request consumed, and reports it.
//
// Each request is a line in YYYY-MM-DD.jsonl, priced when it was made.
package spend

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
	"mugen/internal/model"
)

type record struct {
	Role    model.Role `json:"role"`
	Model   string     `json:"model"`
	Plan    bool       `json:"plan,omitempty"`
	Usage   chat.Usage `json:"usage"`
	Dollars *float64   `json:"dollars,omitempty"` // nil if the price is unknown
}

// Meter returns a backend that records its requests in dir.
func Meter(backend model.Backend, dir string) model.Backend {
	return metered{backend, dir}
}

type metered struct {
	model.Backend
	dir string
}

func (m metered) Converse(ctx context.Context, req model.Request, host model.Host) error {
	return m.Backend.Converse(ctx, req, model.Tap(host, func(e model.Event) {
		used, ok := e.(model.Used)
		if !ok {
			return
		}
		r := record{Role: req.Role, Model: req.Pick.Model, Plan: used.OnPlan, Usage: used.Usage}
		if dollars, known := req.Pick.Dollars(used.Usage, used.Size); known {
			r.Dollars = &dollars
		}
		_ = m.write(r) // a disk that fails is reported by the log, and must not fail a reply
	}))
}

func (m metered) write(r record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_ = os.Mkdir(m.dir, 0o700) // but not its parent, which must stay away if it was moved
	f, err := os.OpenFile(dayFile(m.dir, time.Now()), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(append(line, '\n'))
	return err
}

func dayFile(dir string, day time.Time) string {
	return filepath.Join(dir, day.Format(time.DateOnly)+".jsonl")
}
