package search

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	recallBytes    = 2000
	recallHeadroom = 40 // for the id, date and kind that go with a snippet
	recallWait     = 5 * time.Millisecond
)

var recallEffort = effort{sample: 200, postings: 4000, messages: 24}

// Prefetch starts Recall's work for a text that is still being typed. It never
// blocks, and of texts that arrive while it works, it takes only the last.
func (x *Index) Prefetch(text string) { x.recaller.prefetch(text) }

// Recall returns about 2 KB of the strong matches for a message, which is
// mostly none. It leaves out the chat's messages for which shown is true. It
// gives up at ctx's deadline, or if there is none after a few milliseconds.
func (x *Index) Recall(ctx context.Context, text string, shown func(id int) bool) []Hit {
	var recalled []Hit
	room := recallBytes
	for _, hit := range x.recaller.recall(ctx, text) {
		repeats := slices.ContainsFunc(recalled, func(h Hit) bool { return h.Snippet == hit.Snippet })
		size := len(hit.Snippet) + recallHeadroom
		if !repeats && size <= room && (hit.Agent != "" || shown == nil || !shown(hit.ID)) {
			recalled, room = append(recalled, hit), room-size
		}
	}
	return recalled
}

// strongMatches returns the matches that chance cannot explain. Recall is only
// a courtesy, so a failure is no match.
func (x *Index) strongMatches(ctx context.Context, text string) []Hit {
	asked := parseMessage(text)
	if len(asked.terms) == 0 || x.absent() {
		return nil
	}
	if _, patient := ctx.Deadline(); patient {
		_, _ = x.catchUpBriefly(ctx) // whatever is indexed will do
	}
	var found []match
	err := x.scan(ctx, recallEffort, func(s *scan) (err error) {
		found, err = s.recall(ctx, asked)
		return err
	})
	if err != nil {
		return nil
	}
	return hits(found)
}

func (s *scan) recall(ctx context.Context, asked question) ([]match, error) {
	if s.total == 0 {
		return nil, nil
	}
	lists, err := s.gather(ctx, asked.terms)
	if err != nil {
		return nil, err
	}
	isStrong := strength(lists, float64(s.total))
	var candidates []holder
	for _, h := range merge(lists) {
		if isStrong(h.terms) {
			candidates = append(candidates, h)
		}
	}
	found, err := s.examine(ctx, shortlist(candidates, lists, s.effort.messages), lists)
	found = slices.DeleteFunc(found, func(m match) bool { return !isStrong(m.close) })
	if len(found) == s.effort.messages { // so many that the words are a stock phrase of this chat
		return nil, err
	}
	return found, err
}

// strength returns the test of whether some terms, found together, are a strong
// match. A weight is the logarithm of a term's rarity, so a sum of them says how
// few messages would hold them all by chance.
func strength(lists []postings, total float64) func(termSet) bool {
	const (
		few      = 4   // a fact, its echo in the reply, and the question are already three
		rare     = 0.1 // a term in more of the messages than this says nothing
		coverage = 0.4 // of the message's weight
		decisive = 1.5 // times the weight of a word that occurs once
	)
	var telling, names termSet
	for i, list := range lists {
		if list.count <= max(few, rare*total) {
			telling |= 1 << i
		}
		if len(list.parts) > 0 && list.count <= few {
			names |= 1 << i
		}
	}
	unlikely := math.Log(total / min(max(total/100, few), 20))
	enough := min(coverage*telling.weight(lists), decisive*math.Log(total))
	return func(terms termSet) bool {
		weight := (terms & telling).weight(lists)
		return terms&names != 0 || weight > 0 && weight >= max(unlikely, enough)
	}
}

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
	if r.typed = gist(text); r.running == nil {
		r.prefetchTyped()
	}
}

func (r *recaller) prefetchTyped() {
	text := r.typed
	if r.typed, r.running = "", nil; text == "" || r.finished != nil && r.finished.text == text {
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
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, recallWait)
		defer cancel()
	}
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
