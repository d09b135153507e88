package export_test

import (
	"io"
	"os"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/history/export"
	"mugen/internal/store"
	"mugen/internal/testkit/bigchat"
)

func BenchmarkExport(b *testing.B) {
	const count = 100_000
	dir := b.TempDir()
	check(b, bigchat.Write(dir, count))
	st := must(store.OpenReader(dir, nil))
	defer st.Close()
	b.Run("JSON", func(b *testing.B) {
		for b.Loop() {
			check(b, export.JSON(io.Discard, st, nil))
		}
	})
	b.Run("Tree", func(b *testing.B) {
		for b.Loop() {
			path := must(export.Tree(st, chat.Cover(0, count)))
			b.ReportMetric(float64(must(os.Stat(path)).Size())/1e6, "page-MB")
		}
	})
}
