package mcplink

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// longNumber has more digits than the SDK's float64 is sure to have kept.
var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[:,\[])-?\d{16}`) })

// structuredText returns an answer's structured content as JSON, or nothing if
// its content says the same. Most servers send one thing in both forms.
func structuredText(answer *mcp.CallToolResult) string {
	if answer.StructuredContent == nil || isAmong(answer.StructuredContent, readings(answer.Content)) {
		return ""
	}
	text := compactJSON(answer.StructuredContent)
	if longNumber().MatchString(text) {
		text += "\n[numbers of over 15 digits may have been rounded]"
	}
	return text
}

// readings returns the JSON values that content can stand for: each block
// itself, its text, and what that text spells.
func readings(content []mcp.Content) []any {
	var values []any
	addParsed := func(text string) {
		var value any
		if json.Unmarshal([]byte(text), &value) == nil {
			values = append(values, value)
		}
	}
	for _, block := range content {
		addParsed(compactJSON(block))
		if block, ok := block.(*mcp.TextContent); ok {
			values = append(values, block.Text)
			addParsed(block.Text)
		}
	}
	return values
}

// isAmong reports whether value is one of known, a list of such values, or one
// of these wrapped as SDKs do it, in {"result": …} or {"content": …}.
func isAmong(value any, known []any) bool {
	if slices.ContainsFunc(known, func(k any) bool { return reflect.DeepEqual(k, value) }) {
		return true
	}
	switch value := value.(type) {
	case []any:
		return len(value) > 0 && !slices.ContainsFunc(value, func(item any) bool { return !isAmong(item, known) })
	case object:
		for _, key := range []string{"result", "content"} {
			if wrapped, ok := value[key]; ok {
				return len(value) == 1 && isAmong(wrapped, known)
			}
		}
	}
	return false
}

// compactJSON spells a value that came from JSON, and so cannot fail.
func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
