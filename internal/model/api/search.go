package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// openSearches holds the searches that have no result yet, by id. The service
// puts a search off to the next response if the model calls our tools beside it.
type openSearches map[string]model.ToolCall

// finish takes the block with a search's result.
func (open openSearches) finish(result anthropic.ContentBlockUnion) model.Searched {
	call := open[result.ToolUseID]
	delete(open, result.ToolUseID)
	call.Name = cmp.Or(call.Name, "web_search")
	return model.Searched{Call: call, Result: searchResult(result.Content)}
}

func searchResult(content anthropic.WebSearchToolResultBlockContentUnion) model.ToolResult {
	if content.ErrorCode != "" {
		return model.ToolResult{Text: string(content.ErrorCode), Failed: true}
	}
	var lines []string
	for _, page := range content.OfWebSearchResultBlockArray {
		lines = append(lines, page.Title+" "+page.URL)
	}
	return model.ToolResult{Text: strings.Join(lines, "\n")}
}

// withSources returns text, followed by a list of the pages that it cites.
func withSources(text string, citations []anthropic.TextCitationUnion) string {
	var urls, lines []string
	for _, c := range citations {
		if c.URL != "" && !slices.Contains(urls, c.URL) {
			urls = append(urls, c.URL)
			lines = append(lines, "- "+strings.TrimSpace(chat.Flatten(c.Title+" "+c.URL)))
		}
	}
	if len(lines) == 0 {
		return text
	}
	return strings.TrimRight(text, " \n") + "\n\nSources:\n" + strings.Join(lines, "\n")
}
