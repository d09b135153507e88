package model_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
)

// A slowBackend takes a second to begin each response, and a minute to end it.
type slowBackend struct {
	model.Backend
	failures atomic.Int32 // how many requests fail in place of beginning

	mu    sync.Mutex
	asked []time.Time
}

func (b *slowBackend) Converse(_ context.Context, _ model.Request, host model.Host) error {
	b.mu.Lock()
	b.asked = append(b.asked, time.Now())
	b.mu.Unlock()
	time.Sleep(time.Second)
	if b.failures.Add(-1) >= 0 {
		return model.Failf(model.Unavailable, "busy")
	}
	host.Observe(model.Started{})
	time.Sleep(time.Minute)
	return nil
}

// wantBurst makes the requests all at once, and checks after how many seconds each got through.
func (b *slowBackend) wantBurst(t *testing.T, through model.Backend, requests []model.Request, want ...int) {
	t.Helper()
	b.asked = nil
	begun := time.Now()
	var all sync.WaitGroup
	for _, req := range requests {
		all.Go(func() { _ = through.Converse(t.Context(), req, new(modeltest.Host)) })
	}
	all.Wait()
	var got []int
	for _, at := range b.asked {
		got = append(got, int(at.Sub(begun).Seconds()))
	}
	if !slices.Equal(got, want) {
		t.Errorf("asked after %v seconds, want %v", got, want)
	}
}

// summaries returns three requests that differ only after their mark.
func summaries(prefix string) (requests []model.Request) {
	for _, text := range []string{"a", "b", "c"} {
		req := modeltest.Summary(text)
		req.Blocks = slices.Insert(req.Blocks, 0, model.Block{Text: prefix, Mark: true})
		requests = append(requests, req)
	}
	return requests
}

func TestOnAColdCacheOneGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := new(slowBackend)
		staggered := model.Stagger(slow)
		slow.wantBurst(t, staggered, summaries("view"), 0, 1, 1)
		slow.wantBurst(t, staggered, summaries("view"), 0, 0, 0)
		time.Sleep(time.Hour)
		slow.wantBurst(t, staggered, summaries("view"), 0, 1, 1)
	})
}

func TestOtherPrefixesAndTurnsDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, requests := new(slowBackend), summaries("view")
		requests[1].Pick.Effort, requests[2].System = "low", "Another prompt."
		requests = append(requests, summaries("another view")[0], modeltest.Turn("a"), modeltest.Turn("b"))
		slow.wantBurst(t, model.Stagger(slow), requests, 0, 0, 0, 0, 0, 0)
	})
}

func TestAFirstRequestThatFailsWarmsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := new(slowBackend)
		staggered := model.Stagger(slow)
		slow.failures.Store(3)
		slow.wantBurst(t, staggered, summaries("view"), 0, 1, 1)
		slow.wantBurst(t, staggered, summaries("view"), 0, 1, 1)
	})
}

func TestAWaitingRequestEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		staggered, requests := model.Stagger(new(slowBackend)), summaries("view")
		var first sync.WaitGroup
		defer first.Wait()
		first.Go(func() { _, _ = model.Ask(t.Context(), staggered, requests[0]) })
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := model.Ask(ctx, staggered, requests[1]); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error %v", err)
		}
	})
}
