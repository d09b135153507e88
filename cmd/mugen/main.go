// Command mugen is an AI agent in the terminal, with one chat that never ends.
//
// This package reads the settings and wires the others together; each
// subcommand has a file. docs/architecture.md has the map.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"mugen/internal/sys/safetext"
	"mugen/internal/sys/secret"
	"mugen/internal/ui/plain"
)

// version is set when a release is linked.
var version string

const about = `mugen is an AI agent with one chat that never ends. Every message is logged for
good, and the model can search or zoom into any of it.

On a terminal it takes the full screen. From a pipe it takes each line as a
message, and prints what is logged. It runs on your Claude plan through Claude
Code (sign in once with mugen login), or on an API key with --api.`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err == nil {
		return
	}
	if !errors.Is(err, plain.ErrReported) {
		fmt.Fprintln(os.Stderr, "mugen:", safetext.Clean(secret.Redact(err.Error())))
	}
	os.Exit(1)
}

func rootCommand() *cobra.Command {
	s := new(settings)
	var useAPI bool
	root := &cobra.Command{
		Use:           "mugen",
		Short:         "An AI agent with one chat that never ends",
		Long:          about,
		Version:       buildVersion(),
		Args:          chatArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			err := s.load()
			s.api = s.api || useAPI
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return runChat(cmd, s) },
	}
	root.SetFlagErrorFunc(pointToHelp)
	root.PersistentFlags().BoolVar(&useAPI, "api", false, "use the Messages API and ANTHROPIC_API_KEY, not Claude Code")
	root.Flags().StringP("print", "p", "", "send one `message`, with piped input after it, and print the reply")
	root.AddCommand(
		loginCommand(s), logoutCommand(s), doctorCommand(s), usageCommand(s), manCommand(s),
		searchCommand(s), showCommand(s), importCommand(s), exportCommand(s), checkCommand(s), forgetCommand(s),
		deviceCommand(s), mcpCommand(s),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
