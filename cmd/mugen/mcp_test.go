package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/store"
)

func TestMCPFollowsAChatThatIsOpen(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	t.Setenv("MUGEN_DIR", dir)
	holder, err := store.Open(dir, store.Options{})
	must(err)
	defer holder.Close()

	in, requests := io.Pipe()
	answers, out := io.Pipe()
	root := rootCommand()
	root.SetArgs([]string{"mcp"})
	root.SetIn(in)
	root.SetOut(out)
	served := make(chan error)
	go func() { served <- root.ExecuteContext(t.Context()) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: answers, Writer: requests}, nil)
	must(err)

	var offered []string
	for tool, err := range session.Tools(t.Context(), nil) {
		must(err)
		offered = append(offered, fmt.Sprint(tool.Name, " ", tool.Annotations.ReadOnlyHint))
	}
	if got := strings.Join(offered, ", "); got != "date true, search true, zoom true" {
		t.Errorf("offered: %s", got)
	}

	for id, text := range []string{"staging is on port 8443", "the backup runs on Sundays"} {
		_, err := holder.Append(chat.Message{Kind: chat.User, Text: text})
		must(err)
		for name, input := range map[string]any{"search": map[string]string{"query": text}, "zoom": map[string]int{"id": id}} {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: input})
			must(err)
			if got := result.Content[0].(*mcp.TextContent).Text; result.IsError || !strings.Contains(got, "user: "+text) {
				t.Errorf("%s gave %q", name, got)
			}
		}
	}
	must(session.Close())
	must(<-served)
}
