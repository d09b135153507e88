package hub

import (
	"context"

	"mugen/internal/model"
)

// watchedBackend takes in the news of the account that any request brings, be it
// a turn's or a summary's. Converse is for workers only.
type watchedBackend struct {
	model.Backend
	s *shared
}

func (b watchedBackend) Converse(ctx context.Context, req model.Request, host model.Host) error {
	s := b.s
	return b.Backend.Converse(ctx, req, model.Tap(host, func(event model.Event) {
		switch e := event.(type) {
		case model.Notice:
			s.workers.posts <- func() { s.outbox.notice(e.Text) }
		case model.Limited:
			s.workers.posts <- func() { s.account.Limits = e.Limits }
		}
	}))
}
