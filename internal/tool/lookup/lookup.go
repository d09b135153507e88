// Package lookup holds the tools that read the chat's memory: zoom, date and search.
package lookup

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/tool"
)

var (
	//go:embed zoom.md
	zoomDescription string
	//go:embed date.md
	dateDescription string
	//go:embed search.md
	searchDescription string
)

const (
	zoomSchema = `{"type":"object","properties":{"id":{"type":["integer","string"]},"n":{"type":"integer","default":1},` +
		`"depth":{"type":"integer"},"count":{"type":"integer"},"from":{"type":"integer"},"at":{"type":"integer"}},"required":["id"]}`
	dateSchema   = `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`
	searchSchema = `{"type":"object","properties":{"query":{"type":"string"},"limit":{"type":"integer","default":10}},"required":["query"]}`
)

const (
	// pageBytes leaves room in a page for a result's notices. It counts bytes, so
	// that no script makes a page too many tokens.
	pageBytes = chat.PageChars - 1000
	maxHits   = 50 // which fit in a page
	maxImages = 20
)

// Tools returns zoom, date and search. They bring a reader's store up to date first.
func Tools(st *store.Store, index *search.Index) []tool.Tool {
	r := reader{st, index}
	define := func(name, description, schema string, run func(context.Context, tool.Call) tool.Result) tool.Tool {
		return tool.Tool{
			ToolSpec: model.ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: json.RawMessage(schema), Overlaps: true},
			ReadOnly: true, QuotesLog: true,
			Run: func(ctx context.Context, call tool.Call) tool.Result {
				if err := st.Refresh(); err != nil {
					return tool.Failf("%v", err)
				}
				return run(ctx, call)
			},
		}
	}
	return []tool.Tool{
		define("zoom", zoomDescription, zoomSchema, tool.Typed(r.zoom)),
		define("date", dateDescription, dateSchema, tool.Typed(r.date)),
		define("search", searchDescription, searchSchema, tool.Typed(r.search)),
	}
}

// NewIndex returns the search index of st, which leaves out the calls of the
// tools that only quote the log.
func NewIndex(st *store.Store) *search.Index {
	var quoting []string
	for _, t := range Tools(st, nil) { // none is run
		if t.QuotesLog {
			quoting = append(quoting, t.Name)
		}
	}
	return search.New(st, quoting)
}

// A reader runs the tools.
type reader struct {
	store *store.Store
	index *search.Index
}

type zoomInput struct {
	ID string `json:"id"`
	Zoom
}

func (r reader) zoom(_ context.Context, _ tool.Call, input zoomInput) tool.Result {
	if input.ID == "" {
		return tool.Failf("zoom needs an id: a message's number or an agent's name.")
	}
	input.Target = input.ID
	text, images, err := input.Open(r.store, pageBytes)
	if missing, ok := errors.AsType[NotFound](err); ok {
		return tool.Result{Text: string(missing)}
	} else if err != nil {
		return tool.Failf("%v", err)
	}
	result := tool.Result{Text: text}
	for _, name := range images[:min(len(images), maxImages)] {
		if image, err := r.store.Image(name); err == nil {
			result.Images = append(result.Images, image)
		}
	}
	if lost := len(images) - len(result.Images); lost > 0 {
		result.Text += fmt.Sprintf("\n[%d of its %d images cannot be shown]", lost, len(images))
	}
	return result
}

type dateInput struct {
	ID *int `json:"id"`
}

func (r reader) date(_ context.Context, _ tool.Call, input dateInput) tool.Result {
	switch {
	case input.ID == nil:
		return tool.Failf("date needs the id of a message.")
	case *input.ID < 0 || *input.ID >= r.store.Count():
		return tool.Result{Text: fmt.Sprintf("No message %d.", *input.ID)}
	}
	page, err := r.store.Page(*input.ID)
	if err != nil {
		return tool.Failf("%v", err)
	}
	return tool.Result{Text: page.Date.Local().Format(time.DateTime)}
}

type searchInput struct {
	Query string `json:"query"`
	Limit int    `json:"limit"`
}

func (r reader) search(ctx context.Context, _ tool.Call, input searchInput) tool.Result {
	if strings.TrimSpace(input.Query) == "" {
		return tool.Failf("search needs a query: a question, or words to look for.")
	}
	hits, err := r.index.Search(ctx, search.Query{Text: input.Query, Limit: min(input.Limit, maxHits)})
	incomplete, partial := errors.AsType[*search.IncompleteError](err)
	if err != nil && !partial {
		return tool.Failf("%v", err)
	}
	var lines []string
	for _, hit := range hits {
		lines = append(lines, hit.String())
	}
	if len(hits) == 0 {
		lines = append(lines, "No hits. Try other words, or fewer filters.")
	}
	if input.Limit > maxHits && len(hits) == maxHits {
		lines = append(lines, fmt.Sprintf("[the limit is at most %d: narrow the query for others]", maxHits))
	}
	if partial {
		lines = append(lines, fmt.Sprintf("[incomplete: %v]", incomplete))
	}
	return tool.Result{Text: strings.Join(lines, "\n")}
}
