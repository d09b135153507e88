package claudecode

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
)

// A stopwatch is a host that notes when the response begins.
type stopwatch struct {
	modeltest.Host
	started time.Time
}

func (s *stopwatch) Observe(e model.Event) {
	if _, ok := e.(model.Started); ok {
		s.started = time.Now()
	}
}

// BenchmarkRequest times a turn with a 100 KB view, up to the start of the response.
func BenchmarkRequest(b *testing.B) {
	for _, name := range []string{"cold", "warm"} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b)
			r.fake.ForgetRequests()
			backend, req := r.backend(), r.turn("Hi.")
			req.Blocks[0].Text = strings.Repeat("A line of the view.\n", 5000)
			var total time.Duration
			for b.Loop() {
				if name == "warm" {
					backend.Warm(req)
					awaitPool(backend)
					time.Sleep(500 * time.Millisecond) // the user is still typing
				}
				begun, watch := time.Now(), new(stopwatch)
				r.must(backend.Converse(b.Context(), req, watch))
				total += watch.started.Sub(begun)
				r.awaitExits()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms/request")
		})
	}
}

// BenchmarkSummary measures Claude Code's CPU time, its start and exit included.
func BenchmarkSummary(b *testing.B) {
	for _, name := range []string{"process each", "pooled"} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b)
			r.fake.ForgetRequests()
			backend, req := r.backend(), modeltest.Summary(strings.Repeat("A line of context.\n", 1500))
			before := childrensCPU(r)
			for b.Loop() {
				r.ask(backend, req)
				if name != "pooled" {
					backend.Close()
					backend = New(r.cfg)
				}
			}
			backend.Close()
			b.ReportMetric((childrensCPU(r)-before).Seconds()*1000/float64(b.N), "cpu-ms/summary")
		})
	}
}

func childrensCPU(r *rig) time.Duration {
	var used syscall.Rusage
	r.must(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
