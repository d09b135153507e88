package hub

import (
	"time"

	"mugen/internal/store/layout"
	"mugen/internal/summary"
)

// startSummaries has workers write the lines that the keeper wants next.
func startSummaries(s *shared) {
	ctx := s.workers.ctx
	writer := summary.Writer{Backend: s.config.Backend, Pick: s.config.Compactor, Dir: s.store.Path(layout.Run)}
	for _, job := range s.keeper.Start(time.Now()) {
		s.workers.start(func() func() {
			node, err := writer.Write(ctx, job)
			return func() {
				if err == nil {
					err = s.journal.Write(func() error { return s.keeper.Done(node) })
				}
				if err != nil && ctx.Err() == nil {
					s.keeper.Fail(job, err, time.Now())
				}
			}
		})
	}
}
