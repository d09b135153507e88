package importer

import "mugen/internal/chat"

// What a summary call is taken to consume.
const (
	bytesPerToken = 3.5
	contextBytes  = 24_000 + 2000 // the summariser's view and prompt, read from the cache
	taskBytes     = 800
	summaryBytes  = 450
)

// An Estimate is what an import's summaries will take, before any thinking.
type Estimate struct {
	Pick    chat.Pick
	Calls   int
	Dollars float64 // 0 if the model has no known price

	leaves int
	roots  []int // the bytes of the lines that wait for their other half
}

// add grows the tree by the leaves of m, and by the merges that they complete.
func (e *Estimate) add(m chat.Message) {
	for _, page := range chat.Pages(m.Text) {
		size := e.line(len(m.Label()) + len(": ") + len(page))
		e.leaves++
		for n := e.leaves; n%2 == 0; n /= 2 {
			last := len(e.roots) - 1
			size, e.roots = e.line(e.roots[last]+len("\n")+size), e.roots[:last]
		}
		e.roots = append(e.roots, size)
	}
}

// line returns the size of the line that is made from a source, and counts its call if it needs one.
func (e *Estimate) line(sourceBytes int) int {
	if sourceBytes <= chat.MaxLineBytes {
		return sourceBytes
	}
	usage := chat.Usage{
		CacheRead: tokens(contextBytes),
		Write5m:   tokens(summaryBytes), // the line joins the context of later calls
		Input:     tokens(taskBytes + sourceBytes),
		Output:    tokens(summaryBytes),
		Fast:      e.Pick.Fast,
	}
	dollars, _ := e.Pick.Dollars(usage, usage.Prompt())
	e.Calls++
	e.Dollars += dollars
	return summaryBytes
}

func tokens(bytes int) int { return int(float64(bytes) / bytesPerToken) }
