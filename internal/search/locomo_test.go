package search_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/search"
)

var locomoPath = flag.String("locomo", "", "a JSON file of LoCoMo conversations, for BenchmarkRanking")

type locomoSample struct {
	Conversation map[string]json.RawMessage
	QA           []struct {
		Question string
		Evidence []string
		Category int
	}
}

// A labelled question has the ids of the messages that answer it.
type labelled struct {
	text     string
	evidence []int
}

// logSample logs a conversation, and returns its questions of categories 1 to 4
// that name one of its turns as evidence.
func logSample(f fixture, sample locomoSample) []labelled {
	logged := map[string]int{}
	for n := 1; sample.Conversation[fmt.Sprint("session_", n)] != nil; n++ {
		var when string
		var turns []struct {
			Speaker, Text string
			ID            string `json:"dia_id"`
		}
		must(f, json.Unmarshal(sample.Conversation[fmt.Sprint("session_", n)], &turns))
		must(f, json.Unmarshal(sample.Conversation[fmt.Sprint("session_", n, "_date_time")], &when))
		date, err := time.ParseInLocation("3:04 pm on 2 January, 2006", when, time.Local)
		must(f, err)
		for _, turn := range turns {
			logged[turn.ID] = f.log(chat.Message{Kind: chat.User, Text: turn.Speaker + ": " + turn.Text, Date: date})
		}
	}
	var questions []labelled
	for _, qa := range sample.QA {
		q := labelled{text: qa.Question}
		for _, turn := range strings.FieldsFunc(strings.Join(qa.Evidence, " "), func(r rune) bool { return r == ' ' || r == ';' }) {
			if id, valid := logged[turn]; valid {
				q.evidence = append(q.evidence, id)
			}
		}
		if qa.Category <= 4 && len(q.evidence) > 0 {
			questions = append(questions, q)
		}
	}
	return questions
}

// BenchmarkRanking puts all the conversations in one chat, and reports how often
// a turn that answers a question is among its first ten hits.
func BenchmarkRanking(b *testing.B) {
	if *locomoPath == "" {
		b.Skip("needs -args -locomo FILE")
	}
	data, err := os.ReadFile(*locomoPath)
	must(b, err)
	var samples []locomoSample
	must(b, json.Unmarshal(data, &samples))
	f := open(b, b.TempDir())
	var conversations [][]labelled
	for _, sample := range samples {
		conversations = append(conversations, logSample(f, sample))
	}
	must(b, f.index.CatchUp(b.Context(), nil))
	answered := make([]int, len(conversations))
	for b.Loop() {
		for i, questions := range conversations {
			answered[i] = f.answered(questions)
		}
	}
	var all, asked int
	for i, questions := range conversations {
		b.Logf("conversation %d: %d of %d", i+1, answered[i], len(questions))
		all, asked = all+answered[i], asked+len(questions)
	}
	b.ReportMetric(float64(asked), "questions")
	b.ReportMetric(100*float64(all)/float64(asked), "%hit-in-10")
}

func (f fixture) answered(questions []labelled) (n int) {
	for _, q := range questions {
		hits := f.search(search.Query{Text: q.text, Limit: 10})
		if slices.ContainsFunc(hits, func(h search.Hit) bool { return slices.Contains(q.evidence, h.ID) }) {
			n++
		}
	}
	return n
}
