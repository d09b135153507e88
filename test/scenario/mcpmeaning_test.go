package scenario_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"mugen/internal/testkit/fakeapi"
)

func TestWhatAnMCPServerMeansReachesTheModel(t *testing.T) {
	const schema = `{"type":"object","anyOf":[{"required":["from"]},{"required":["to"]}],"properties":{` +
		`"from":{"type":"array","prefixItems":[{"type":"number"},{"type":"number"}],"items":false},"to":{"$ref":"#/properties/from"}}}`
	server := mcp.NewServer(&mcp.Implementation{Name: "maps"}, &mcp.ServerOptions{Instructions: "Latitude comes first."})
	server.AddTool(&mcp.Tool{Name: "route", InputSchema: json.RawMessage(schema)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Found one."}}, StructuredContent: object{"km": 4711}}, nil
	})

	onBoth(t, func(u *user) {
		web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
		defer web.Close()
		defer web.CloseClientConnections()
		u.write(u.path("mcp.json"), fmt.Sprintf(`{"mcpServers": {"maps": {"url": %q}}}`, web.URL))
		mugen := u.start()
		mugen.until("the server's tool", func() bool {
			mugen.send("/status")
			return strings.Contains(mugen.printed(), "1 tool")
		})
		offered := func() string { return gjson.Get(u.lastRequest(fakeapi.Turn).Body, "tools").Raw }

		u.api.Script(fakeapi.Turn, call("mcp__maps__route", object{"from": []int{1, 2}}))
		mugen.ask("how far is it?")
		first := offered()
		u.wantIn(u.lastRequest(fakeapi.Turn).News(), "Found one.", "4711")
		u.wantIn(first, "Latitude comes first.", `"prefixItems"`, `"$ref":"#/properties/from"`, `Also: {\"anyOf\"`)

		mugen.ask("thanks")
		if offered() != first {
			u.Error("the tools changed between turns")
		}
		mugen.finish(0)
	})
}
