package scenario_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

// servers returns the JSON that lists one MCP server.
func (u *user) servers(name, command string, args ...string) string {
	list, err := json.Marshal(object{"mcpServers": object{name: object{"command": command, "args": args}}})
	u.must(err)
	return string(list)
}

func TestUsingTheFilesystemServer(t *testing.T) {
	onBoth(t, func(u *user) {
		shared, err := filepath.EvalSymlinks(u.TempDir())
		u.must(err)
		u.export("SHARED=" + shared)
		testkit.Needs(u, "an MCP server from npm")
		program := filepath.Join(testkit.Root(), ".tools/mcp/node_modules/.bin/mcp-server-filesystem")
		u.write(u.path("mcp.json"), u.servers("files", program, "${SHARED}"))
		mugen := u.start()
		mugen.until("the server's tools", func() bool {
			mugen.send("/status")
			return strings.Contains(mugen.printed(), " tools")
		})

		list := filepath.Join(shared, "list.txt")
		u.api.Script(fakeapi.Turn, call("mcp__files__write_file", object{"path": list, "content": "eggs"}))
		mugen.ask("note that I need eggs")
		u.api.Script(fakeapi.Turn,
			call("mcp__files__write_file", object{"path": list, "content": "ham"}),
			call("mcp__files__read_text_file", object{"path": list}))
		mugen.send("/plan")
		mugen.ask("make that ham")
		family := mugen.descendants()
		mugen.finish(0)
		u.awaitGone(family...)

		u.wantLog("user: note", "tool: mcp__files__write_file", "echo: Successfully wrote", "unii: Done.",
			"user: make", "tool: mcp__files__write_file", "echo: error: Plan mode is on", "tool: mcp__files__read_text_file", "echo: eggs", "unii: Done.")
		u.wantIn(u.lastRequest(fakeapi.Turn).News(), "eggs")
	})
}

func TestClaudeCodeReadsTheMemoryOfAnOpenChat(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		mugen := u.start()
		mugen.ask("staging is on port 8443")

		u.api.Script(fakeapi.Turn,
			call("search", object{"query": "which port is staging on?"}), call("zoom", object{"id": 0}), fakeapi.Say("8443."))
		client := u.program(testkit.Claude(u), "-p", "ask mugen about staging", "--allowedTools", "mcp__mugen",
			"--strict-mcp-config", "--mcp-config", u.servers("mugen", testkit.Binary(u), "mcp"))
		// Otherwise the model would first have to ask for the tools.
		client.Env = append(client.Env, "ENABLE_TOOL_SEARCH=false", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		answer, err := client.CombinedOutput()
		u.wantIn(string(answer), "8443.")
		u.must(err)
		requests := u.api.Requests(fakeapi.Turn)
		for _, afterCall := range requests[len(requests)-2:] {
			u.wantIn(afterCall.News(), "user: staging is on port 8443")
		}
		mugen.finish(0)
		if calls := u.logged(chat.Tool); len(calls) > 0 {
			u.Errorf("the client's calls are in the chat: %q", calls)
		}
	})
}
