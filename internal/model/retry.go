package model

import (
	"context"
	"time"
)

// MaxTries is how often one step of a conversation is attempted.
const MaxTries = 8

const maxRetryWait = 5 * time.Minute

// A Retry paces the attempts at one step of a conversation.
type Retry struct {
	Role  Role
	Host  Host
	tries int
}

// Wait is called after a failed attempt. If another is due it tells the host,
// sleeps and returns nil; otherwise it returns the error to end with.
func (r *Retry) Wait(ctx context.Context, failure *Failure) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	wait := time.Second << r.tries
	if !failure.Until.IsZero() {
		wait = max(time.Until(failure.Until), 0)
	}
	r.tries++
	if failure.Cause != Unavailable || r.Role == Summary || r.tries >= MaxTries || wait > maxRetryWait {
		return failure
	}
	r.Host.Observe(Retrying{wait})
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
