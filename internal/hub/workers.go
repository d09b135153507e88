package hub

import (
	"context"

	"mugen/internal/sys/rescue"
)

// workers run what blocks, and bring the outcome back to the loop.
type workers struct {
	ctx     context.Context // ends when the hub begins to close
	posts   chan func()     // the loop runs each as a step
	running int
}

func newWorkers() *workers { return &workers{ctx: context.Background(), posts: make(chan func())} }

func (w *workers) closing() bool { return w.ctx.Err() != nil }

// start runs job on a worker, and then the func that it returns on the loop.
// It is called on the loop.
func (w *workers) start(job func() (then func())) {
	w.running++
	go func() {
		defer rescue.Terminal()
		then := job()
		w.posts <- func() {
			w.running--
			then()
		}
	}()
}

// await runs f on the loop, and waits for it. It is called on a worker.
func (w *workers) await(f func()) {
	done := make(chan struct{})
	w.posts <- func() {
		defer close(done)
		f()
	}
	<-done
}
