package mcplink

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/model"
)

const (
	// The API allows 64, and Claude Code puts mcp__mugen__ in front.
	maxNameLength    = 52
	descriptionChars = 4000
	schemaBytes      = 24 << 10
)

// An offer is a server's tool, described so that no request is rejected for it.
type offer struct {
	name string         // as the server knows it
	spec model.ToolSpec // with no name yet: that depends on the other tools
}

func (o offer) size() int { return maxNameLength + len(o.spec.Description) + len(o.spec.Schema) }

func makeOffers(listed []*mcp.Tool) []offer {
	var offers []offer
	for _, t := range listed {
		if t != nil && t.Name != "" {
			offers = append(offers, makeOffer(t))
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(offers, func(a, b offer) bool { return a.name == b.name })
}

func makeOffer(t *mcp.Tool) offer {
	description := chat.Clip(cmp.Or(strings.TrimSpace(t.Description), t.Name), descriptionChars)
	kept, whole := inputSchema(t.InputSchema)
	schema, _ := json.Marshal(kept) // it came from JSON
	if len(schema) > schemaBytes {
		schema, whole = []byte(`{"type":"object"}`), false
	}
	if !whole {
		original, _ := json.Marshal(t.InputSchema)
		description += "\n\nIts input follows this schema: " + chat.Clip(string(original), descriptionChars)
	}
	return offer{t.Name, model.ToolSpec{
		Description: description,
		Schema:      schema,
		Overlaps:    t.Annotations != nil && t.Annotations.ReadOnlyHint,
	}}
}

// uniqueName returns mcp__server__tool as the API allows it, and marks it taken.
// A name that is too long or taken ends in a checksum, the same at every start.
func uniqueName(server, tool string, taken map[string]bool) string {
	full := strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, "mcp__"+server+"__"+tool)
	name := full
	for sum := crc32.ChecksumIEEE([]byte(server + "\x00" + tool)); len(name) > maxNameLength || taken[name]; sum++ {
		name = fmt.Sprintf("%.*s_%06x", maxNameLength-7, full, sum&0xFFFFFF)
	}
	taken[name] = true
	return name
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}
