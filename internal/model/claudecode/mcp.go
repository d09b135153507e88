package claudecode

import (
	"encoding/json"
	"strings"

	"mugen/internal/model"
)

const (
	serverName = "mugen"
	toolPrefix = "mcp__" + serverName + "__" // how permissions, and older versions, name our tools
	webSearch  = "WebSearch"
	mcpConfig  = `{"mcpServers":{"mugen":{"type":"sdk","name":"mugen","alwaysLoad":true}}}`

	// maxResultChars is the most that Claude Code lets a tool ask for. Above its
	// default it would save a result to a file, and show the model a preview.
	maxResultChars = 500_000
)

// An object is JSON on its way to Claude Code.
type object = map[string]any

// An mcpMessage is a JSON-RPC request or notification for mugen's MCP server.
type mcpMessage struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Version   string          `json:"protocolVersion"`
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
		RequestID json.RawMessage `json:"requestId"` // of a cancellation
		Meta      struct {
			ToolUseID string `json:"claudecode/toolUseId"`
		} `json:"_meta"`
	} `json:"params"`
}

// answer responds to a control request, unless that takes a conversation. It
// reports whether e is dealt with.
func (p *process) answer(e event) bool {
	if e.Type != "control_request" {
		return false
	}
	if e.Request.Subtype != "mcp_message" {
		p.respond(object{"subtype": "error", "request_id": e.RequestID, "error": "mugen does not support " + e.Request.Subtype})
		return true
	}
	switch m := e.Request.Message; m.Method {
	case "tools/call":
		return false
	case "initialize":
		p.reply(e, object{
			"protocolVersion": m.Params.Version,
			"capabilities":    object{"tools": object{}},
			"serverInfo":      object{"name": serverName, "version": "1"},
		})
	case "tools/list":
		p.reply(e, object{"tools": toolList(p.setup.Tools)})
	default:
		p.reply(e, object{})
		return m.Method != "notifications/cancelled"
	}
	return true
}

// reply sends the result for an MCP message. A notification needs one too.
func (p *process) reply(to event, result object) {
	id := to.Request.Message.ID
	if id == nil {
		id = json.RawMessage("0")
	}
	p.respond(object{
		"subtype":    "success",
		"request_id": to.RequestID,
		"response":   object{"mcp_response": object{"jsonrpc": "2.0", "id": id, "result": result}},
	})
}

func (p *process) respond(response object) {
	p.send(object{"type": "control_response", "response": response})
}

func toolList(tools []model.ToolSpec) []object {
	list := make([]object, len(tools))
	for i, tool := range tools {
		list[i] = object{
			"name":        tool.Name,
			"description": tool.Description,
			"inputSchema": tool.Schema,
			"annotations": object{"readOnlyHint": tool.Overlaps}, // lets calls overlap
			"_meta":       object{"anthropic/maxResultSizeChars": maxResultChars},
		}
	}
	return list
}

func toolResult(result model.ToolResult) object {
	content := []object{}
	if strings.TrimSpace(result.Text) != "" {
		content = append(content, object{"type": "text", "text": result.Text})
	}
	for _, image := range result.Images {
		content = append(content, object{"type": "image", "mimeType": image.MediaType, "data": image.Data})
	}
	return object{"content": content, "isError": result.Failed}
}
