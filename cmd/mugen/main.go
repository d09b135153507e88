// Command mugen is an AI agent in the terminal, with one chat that never ends.
//
// This package reads the settings and wires the others together; each
// subcommand has a file. docs/architecture.md has the map.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mugen:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	s := new(settings)
	root := &cobra.Command{
		Use:               "mugen",
		Short:             "An AI agent with one chat that never ends",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return s.load() },
	}
	root.AddCommand(
	// subcommands
		importCommand(s), exportCommand(s),
		deviceCommand(s), mcpCommand(s),
		showCommand(s),
		searchCommand(s),
		loginCommand(s), logoutCommand(s),
	)
	return root
}
