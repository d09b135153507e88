package model_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
)

func TestRetryDoublesItsWaitForEightTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, busy := new(modeltest.Host), model.Failf(model.Unavailable, "busy")
		retry := model.Retry{Role: model.Turn, Host: host}
		var want []model.Retrying
		for wait := time.Second; wait <= 64*time.Second; wait *= 2 {
			begun := time.Now()
			if err := retry.Wait(t.Context(), busy); err != nil || time.Since(begun) != wait {
				t.Fatalf("error %v after %v, want a wait of %v", err, time.Since(begun), wait)
			}
			want = append(want, model.Retrying{Wait: wait})
		}
		modeltest.WantFailure(t, retry.Wait(t.Context(), busy), model.Unavailable, "busy")
		if shown := modeltest.Seen[model.Retrying](host); !slices.Equal(shown, want) {
			t.Errorf("showed %v, want %v", shown, want)
		}
	})
}

func TestRetryWaitsOnlyForWhatWillSoonPass(t *testing.T) {
	for name, c := range map[string]struct {
		role        model.Role
		cause       model.Cause
		asked, wait time.Duration
		again       bool
	}{
		"as asked":       {model.Turn, model.Unavailable, 90 * time.Second, 90 * time.Second, true},
		"an agent":       {model.Agent, model.Unavailable, 5 * time.Minute, 5 * time.Minute, true},
		"a time gone by": {model.Turn, model.Unavailable, -time.Minute, 0, true},
		"too long":       {model.Turn, model.Unavailable, 6 * time.Minute, 0, false},
		"a summary":      {model.Summary, model.Unavailable, time.Second, 0, false},
		"a limit":        {model.Turn, model.UsageLimit, time.Second, 0, false},
		"a rejection":    {model.Turn, model.Rejected, time.Second, 0, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			begun, retry := time.Now(), model.Retry{Role: c.role, Host: new(modeltest.Host)}
			err := retry.Wait(t.Context(), &model.Failure{Cause: c.cause, Until: begun.Add(c.asked)})
			if (err == nil) != c.again || time.Since(begun) != c.wait {
				t.Errorf("%s: error %#v after %v", name, err, time.Since(begun))
			}
		})
	}
}

func TestRetryEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		host := new(modeltest.Host)
		retry := model.Retry{Role: model.Turn, Host: host}
		for range 2 {
			if err := retry.Wait(ctx, model.Failf(model.Unavailable, "busy")); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("error %v", err)
			}
		}
		if shown := modeltest.Seen[model.Retrying](host); len(shown) != 1 {
			t.Errorf("showed %v, want only the wait that began", shown)
		}
	})
}
