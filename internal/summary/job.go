package summary

import (
	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/store"
)

// The line of a message that came with piped data keeps the user's words as they
// are up to maxAskedBytes. If they are longer, they get the summary, and the data
// an excerpt.
const (
	maxAskedBytes     = 256
	pipedExcerptBytes = 100
)

// prepare returns what the format makes a node from, and the job that shortens it.
func prepare(st *store.Store, tree *store.Tree, span chat.Span) (source string, job Job, err error) {
	if span.N > 1 {
		l, r := span.Halves()
		left, _ := tree.Node(l)
		right, _ := tree.Node(r)
		if left.Text == store.LostLine && right.Text == store.LostLine {
			return store.LostLine, Job{}, nil // there is nothing to pay for
		}
		source = memory.ParentSource(left.Text, right.Text)
		if len(source) > chat.MaxLineBytes {
			job = Job{Span: span, Source: memory.Explain(st, left).OneLine() + "\n" + memory.Explain(st, right).OneLine()}
		}
		return source, job, nil
	}
	page, err := st.Page(span.ID)
	if err != nil {
		return "", Job{}, err
	}
	source = memory.LeafSource(page)
	if len(source) > chat.MaxLineBytes {
		job = leafJob(st, page)
	}
	return source, job, nil
}

// leafJob gives the model one author's text only, and writes the labels itself,
// so that no summary can put piped data in the user's mouth.
func leafJob(st *store.Store, page chat.Message) Job {
	jobFor := func(part chat.Message) Job {
		return Job{Span: chat.Leaf(page.ID), Source: memory.LeafSource(part), Head: part.Label() + ": "}
	}
	parts := page.Parts()
	job := jobFor(parts[0])
	if call, found := chat.CallOf(st, page); found {
		job.Call = call.Text
	}
	if len(parts) == 1 {
		return job
	}
	asked, piped := parts[0], parts[1]
	if len(job.Source) > maxAskedBytes {
		job.Tail = " " + cut(chat.Flatten(piped.Attributed()), pipedExcerptBytes)
		return job
	}
	job = jobFor(piped)
	job.Head = chat.Flatten(asked.Attributed()) + " " + job.Head
	job.Asked = asked.Text
	return job
}
