package mcplink

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/tool"
)

const (
	// The API allows 64, and Claude Code puts mcp__mugen__ in front.
	maxNameLength    = 52
	descriptionChars = 4000 // Claude Code cuts a description at 4096
	schemaBytes      = 24 << 10
)

// An offer is a server's tool, described so that no request is rejected for it.
type offer struct {
	name string         // as the server knows it
	spec model.ToolSpec // with no name yet: that depends on the other tools
	run  func(context.Context, tool.Call) tool.Result
}

func (o offer) size() int { return maxNameLength + len(o.spec.Description) + len(o.spec.Schema) }

// makeOffer leaves run to its caller.
func makeOffer(t *mcp.Tool) offer {
	schema := compactJSON(inputSchema(t.InputSchema))
	if len(schema) > schemaBytes {
		excerpt := chat.Clip(compactJSON(t.InputSchema), descriptionChars)
		schema = compactJSON(object{"type": "object", "description": "Follows this schema: " + excerpt})
	}
	return offer{name: t.Name, spec: model.ToolSpec{
		Description: chat.Clip(cmp.Or(strings.TrimSpace(t.Description), t.Title, t.Name), descriptionChars),
		Schema:      json.RawMessage(schema),
		Overlaps:    t.Annotations != nil && t.Annotations.ReadOnlyHint,
	}}
}

// A toolbox gathers the offers of all servers as tools.
type toolbox struct {
	tools []tool.Tool
	taken map[string]bool // names
	room  int             // in bytes
}

// add takes a server's offers while there is room, and returns how many it took.
func (b *toolbox) add(server string, offers ...offer) int {
	for i, o := range offers {
		b.room -= o.size()
		if b.room < 0 {
			return i
		}
		o.spec.Name = uniqueName(server, o.name, b.taken)
		b.tools = append(b.tools, tool.Tool{ToolSpec: o.spec, ReadOnly: o.spec.Overlaps, Run: o.run})
	}
	return len(offers)
}

// uniqueName returns mcp__server__tool as the API allows it, and marks it taken.
// A name that is too long or taken ends in a checksum, the same at every start.
func uniqueName(server, toolName string, taken map[string]bool) string {
	full := strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, "mcp__"+server+"__"+toolName)
	name := full
	sum := crc32.ChecksumIEEE([]byte(server + "\x00" + toolName))
	for len(name) > maxNameLength || taken[name] {
		name = fmt.Sprintf("%.*s_%06x", maxNameLength-7, full, sum&0xFFFFFF)
		sum++
	}
	taken[name] = true
	return name
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}
