package main

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mugen/internal/store"
	"mugen/internal/tool/lookup"
	"mugen/internal/tool/mcplink"
)

//go:embed mcp.md
var mcpInstructions string

func mcpCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve this chat's memory to other agents, read-only, over MCP",
		Example: "  claude mcp add --scope user mugen -- mugen mcp",
		Args:    takes(0, 0),
		RunE:    s.serveMemory,
	}
}

func (s *settings) serveMemory(cmd *cobra.Command, _ []string) error {
	if in, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		return errors.New("mugen mcp is for another agent to run. To give it to Claude Code:\n" + cmd.Example)
	}
	st, err := store.OpenReader(s.dir, nil)
	if err != nil {
		return err
	}
	defer st.Close()
	index := lookup.NewIndex(st)
	defer index.Close()

	// Each call catches up by itself, but a search waits only so long for that.
	var indexing sync.WaitGroup
	defer indexing.Wait()
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	indexing.Go(func() { index.Follow(ctx) })

	return mcplink.Service{
		Identity:     mcplink.Identity{Name: "mugen", Title: "mugen's memory", Version: "1"},
		Instructions: mcpInstructions,
		Tools:        lookup.Tools(st, index),
	}.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
}
