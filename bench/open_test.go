package bench

import (
	"context"
	"runtime"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/store"
	"mugen/internal/tool"
	"mugen/internal/tool/lookup"
)

// BenchmarkOpen opens a chat and builds a request within this process.
func BenchmarkOpen(b *testing.B) {
	sizes := []int{*large, 10_000}
	programs := []*program{newMugen(b, "api", sizes[0]), newMugen(b, "api", sizes[1])}
	var allocated [2]float64
	const opens = 41
	for range opens {
		for i, p := range programs {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			began := time.Now()
			p.add("open", began, openAndAsk(b.Context(), chatDir(sizes[i])))
			runtime.ReadMemStats(&after)
			allocated[i] += float64(after.TotalAlloc-before.TotalAlloc) / opens / (1 << 20)
		}
	}
	const what = "Opening the chat and building a request"
	compare(what, programs[0].median("open"), programs[1].median("open").on(programs[1].name), 1.5)
	compare(what+", allocated", figure{value: allocated[0], unit: "MB"}, figure{value: allocated[1], unit: "MB"}.on(programs[1].name), 1.5)
}

// openAndAsk returns when the request for a message was ready.
func openAndAsk(ctx context.Context, dir string) time.Time {
	st := must(store.Open(dir, store.Options{}))
	defer st.Close()
	index, backend := lookup.NewIndex(st), make(stopwatch, 1)
	defer index.Close()
	h := must(hub.New(hub.Config{
		Store: st, Backend: backend, Index: index, Tools: func() []tool.Tool { return nil }, Devices: func() []string { return nil },
		Pick: chat.Pick{Model: "opus-5.5", Effort: "medium"}, Attendance: hub.OneOff, StartDir: dir,
	}))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn := h.Connect(context.WithoutCancel(ctx))
	go func() { check(h.Run(ctx)) }()
	must(conn.Do(proto.Send{Text: "ok, go on"}))
	for e := range conn.Events() {
		if _, ended := e.(proto.TurnEnded); ended {
			stop()
		}
	}
	return <-backend
}

// A stopwatch is a backend that only notes when it is asked.
type stopwatch chan time.Time

func (s stopwatch) Converse(_ context.Context, _ model.Request, host model.Host) error {
	s <- time.Now()
	host.Observe(model.Said{Text: "Done."})
	return nil
}

func (stopwatch) Warm(model.Request) {}
func (stopwatch) Close() error       { return nil }
func (stopwatch) Account(context.Context) (model.Account, error) {
	return model.Account{Payer: "nobody"}, nil
}
