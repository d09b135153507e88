package importer_test

import (
	"bufio"
	"fmt"
	"os"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"mugen/internal/history/importer"
	"mugen/internal/testkit"
)

// BenchmarkImport reads and logs a claude.ai export of 2 KB messages, and
// reports the most memory that was live. 1 GB needs MUGEN_LONG=1.
func BenchmarkImport(b *testing.B) {
	for _, megabytes := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			if megabytes > 100 && !testkit.Long() {
				b.Skip("set MUGEN_LONG=1")
			}
			r := newRig(b)
			writeExport(r, megabytes<<20)
			b.SetBytes(int64(megabytes << 20))
			var peak uint64
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			r.options.Progress = func(int, int) {
				metrics.Read(live)
				peak = max(peak, live[0].Value.Uint64())
			}
			for b.Loop() {
				r.open(b.TempDir())
				plan, err := importer.Scan(b.Context(), r.st, r.options)
				r.must(err)
				_, err = plan.Run(b.Context(), r.options.Progress)
				r.must(err)
				r.must(plan.Close())
			}
			b.ReportMetric(float64(peak)/(1<<20), "live-MB")
		})
	}
}

func writeExport(r *rig, bytes int) {
	file, err := os.Create(r.write("conversations.json"))
	r.must(err)
	defer file.Close()
	out := bufio.NewWriter(file)
	texts := slices.Repeat([]string{strings.Repeat("twenty bytes of text", 100)}, 20)
	for i, separator := 0, "["; bytes > 0; i, separator = i+1, "," {
		n, _ := out.WriteString(separator + webChat(fmt.Sprint("chat", i), -i, texts...))
		bytes -= n
	}
	fmt.Fprint(out, "]")
	r.must(out.Flush())
}
