package search_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/search"
	"mugen/internal/store/layout"
	"mugen/internal/testkit"
	"mugen/internal/testkit/bigchat"
)

var (
	bigDir  = flag.String("chat", "", "where the speed benchmarks keep their chat between runs")
	bigSize = flag.Int("messages", 1_000_000, "how many messages that chat has, if it must be written")
)

// openBig returns the benchmarks' chat, indexed.
func openBig(b *testing.B) fixture {
	if *bigDir == "" {
		b.Skip("needs -args -chat DIR")
	}
	if _, err := os.Stat(*bigDir); errors.Is(err, fs.ErrNotExist) {
		must(b, bigchat.Write(*bigDir, *bigSize))
	}
	f := open(b, *bigDir)
	start := time.Now()
	must(b, f.index.CatchUp(b.Context(), nil))
	b.Logf("%d messages; the index caught up in %v", f.store.Count(), time.Since(start))
	return f
}

// questions returns natural questions, a fifth of them of nothing but the
// chat's commonest words. The others draw their words as the chat does.
func questions() []string {
	shapes := []string{
		"What did we say about the %s?", "Which %s does the %s use?", "Why did the %s test fail after the %s change?",
		"When did I add the %s to the %s %s?", "How do we run the %s on the new %s server?",
		"What was the name of the %s file that had the %s error in the %s %s?",
		"What happened to the %s on 3 March 1999?", "Which %s did we change in June?",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var all []string
	for i := range 200 {
		shape := shapes[i%len(shapes)]
		var subjects []any
		for range strings.Count(shape, "%s") {
			rank := int(math.Pow(50_000, random.Float64()))
			if i%5 == 0 {
				rank = 20 + random.IntN(50)
			}
			subjects = append(subjects, bigchat.Word(rank))
		}
		all = append(all, fmt.Sprintf(shape, subjects...))
	}
	return all
}

// timeEach reports the median and 95th percentile of asking each question.
func timeEach(b *testing.B, ask func(question string)) (p95 time.Duration) {
	var times []time.Duration
	for b.Loop() {
		for _, question := range questions() {
			start := time.Now()
			ask(question)
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	p95 = times[len(times)*95/100]
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(p95.Seconds()*1000, "p95-ms")
	return p95
}

// BenchmarkSearch compares searching with the best of three runs of grep -ri
// over the log, for a word that is not there.
func BenchmarkSearch(b *testing.B) {
	f := openBig(b)
	grep := time.Hour
	for range 3 {
		start := time.Now()
		_, err := exec.Command("grep", "-ri", "passport", filepath.Join(*bigDir, layout.Log)).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
			b.Fatalf("grep: %v", err)
		}
		grep = min(grep, time.Since(start))
	}
	p95 := timeEach(b, func(question string) { f.search(search.Query{Text: question}) })
	b.ReportMetric(grep.Seconds()*1000, "grep-ms")
	b.ReportMetric(float64(p95)/float64(grep), "p95/grep")
}

// BenchmarkRecall times recall's work in full, with no prefetch and no deadline to speak of.
func BenchmarkRecall(b *testing.B) {
	f := openBig(b)
	timeEach(b, func(question string) { f.recall(question) })
}

func TestAFactAtTheStartOfALongChat(t *testing.T) {
	size := 2000
	if testkit.Long() {
		size = 100_000
	}
	source := t.TempDir()
	must(t, bigchat.Write(source, size))
	f := open(t, t.TempDir())
	fact := f.say("For the record, the database on the Lisbon server uses port 6543.")
	for page, err := range openReader(t, source).store.Pages(0, size) {
		must(t, err)
		f.log(chat.Message{Kind: page.Kind, Text: page.Text})
	}
	must(t, f.index.CatchUp(t.Context(), nil))
	const question = "Which port does the database in Lisbon use?"
	if got := ids(f.search(search.Query{Text: question})); len(got) == 0 || got[0] != fact {
		t.Errorf("search finds %v", got)
	}
	asked := f.say(question)
	if got := ids(f.recall(question, asked)); len(got) == 0 || got[0] != fact {
		t.Errorf("recall finds %v", got)
	}
	for _, text := range []string{"ok, go on", "fix the test error in that file", "deploy the new branch"} {
		if got := f.recall(text); got != nil {
			t.Errorf("%q recalls %v", text, got)
		}
	}
}
