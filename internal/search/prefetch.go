package search

import (
	"context"
	"strings"
	"sync"
	"time"

	"mugen/internal/sys/rescue"
)

// recallWait is how long Recall waits for a caller that has no time to give.
const recallWait = 5 * time.Millisecond

// A recaller runs recall's searches off its callers' goroutines.
type recaller struct {
	search  func(ctx context.Context, text string) []Hit
	life    context.Context // ends at close
	end     context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	typed    string // waits to be prefetched
	running  *job   // the prefetch at work
	finished *job   // the one before
}

// A job is one search. Its hits may be read once done is closed.
type job struct {
	text string
	hits []Hit
	done chan struct{}
}

func newRecaller(search func(context.Context, string) []Hit) *recaller {
	r := &recaller{search: search}
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

func (r *recaller) close() {
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.workers.Wait()
}

// start runs a search, then calls then. The caller holds mu.
func (r *recaller) start(ctx context.Context, text string, then func(*job)) *job {
	j := &job{text: text, done: make(chan struct{})}
	if r.life.Err() != nil {
		close(j.done)
		return j
	}
	r.workers.Go(func() {
		defer rescue.Terminal()
		j.hits = r.search(ctx, text)
		close(j.done)
		then(j)
	})
	return j
}

func gist(text string) string { return strings.Clone(bounded(strings.TrimSpace(text))) }

func (r *recaller) prefetch(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.typed = gist(text)
	if r.running == nil {
		r.prefetchTyped()
	}
}

func (r *recaller) prefetchTyped() {
	text := r.typed
	r.typed, r.running = "", nil
	if text == "" || r.finished != nil && r.finished.text == text {
		return
	}
	r.running = r.start(r.life, text, func(j *job) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.finished = j
		r.prefetchTyped()
	})
}

// recall returns the hits for text or, if they are late, those that were
// prefetched for most of it.
func (r *recaller) recall(ctx context.Context, text string) []Hit {
	text = gist(text)
	searching, stop := context.WithCancel(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, recallWait)
	defer cancel()
	j, earlier := r.claim(searching, text)
	select {
	case <-j.done:
		return j.hits
	case <-ctx.Done():
	}
	if earlier != nil && strings.HasPrefix(text, earlier.text) && 2*len(earlier.text) > len(text) {
		return earlier.hits
	}
	return nil
}

// claim returns the job for text, and the last prefetch that finished.
func (r *recaller) claim(ctx context.Context, text string) (j, earlier *job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier, r.finished, r.typed = r.finished, nil, ""
	for _, j := range []*job{earlier, r.running} {
		if j != nil && j.text == text {
			return j, earlier
		}
	}
	return r.start(ctx, text, func(*job) {}), earlier
}
