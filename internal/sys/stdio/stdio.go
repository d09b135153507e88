// Package stdio makes standard output behave: a failed write is not forgotten,
// and a reader that has stalled cannot keep mugen from ending.
package stdio

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// grace is how long a write may still take once mugen has been told to end.
const grace = time.Second

// A Writer fails every write after the first that fails. It is safe for
// concurrent use.
type Writer struct {
	ctx context.Context
	out io.Writer

	mu  sync.Mutex
	err error
}

// NewWriter returns a writer to out that gives up on a blocked write soon after
// ctx ends.
func NewWriter(ctx context.Context, out io.Writer) *Writer { return &Writer{ctx: ctx, out: out} }

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return 0, w.err
	}
	if err := w.write(bytes.Clone(p)); err != nil { // a write that is given up keeps its bytes
		w.err = fmt.Errorf("cannot write the output: %w", err)
		return 0, w.err
	}
	return len(p), nil
}

// write blocks on a goroutine, since nothing can interrupt a write to an
// inherited pipe.
func (w *Writer) write(p []byte) error {
	done := make(chan error, 1)
	go func() {
		_, err := w.out.Write(p)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-w.ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return w.ctx.Err()
	}
}

// Err returns the error of the first write that failed, or nil.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
