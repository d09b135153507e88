// Command mugen is an AI agent in the terminal, with one chat that never ends.
//
// This package reads the settings and wires the others together; each
// subcommand has a file. docs/architecture.md has the map.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"mugen/internal/hub/proto"
	"mugen/internal/sys/safetext"
	"mugen/internal/sys/secret"
	"mugen/internal/sys/stdio"
	"mugen/internal/ui/plain"
)

// version is set when a release is linked.
var version string

const about = `mugen is an AI agent with one chat that never ends. Every message is logged for
good, and the model can search or zoom into any of it.

On a terminal it takes the full screen. From a pipe it takes each line as a
message, and prints what is logged. It runs on your Claude plan through Claude
Code (sign in once with mugen login), or on an API key with --api.`

// exitBrokenPipe is what a shell reports for a program that SIGPIPE has ended.
const exitBrokenPipe = 128 + int(syscall.SIGPIPE)

func main() { os.Exit(run()) }

func run() (exit int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed pipe is to fail a write, and not to kill mugen in mid-turn. To
	// ignore the signal would have every command that mugen runs ignore it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root, stdout, stderr := rootCommand(), stdio.NewWriter(ctx, os.Stdout), stdio.NewWriter(ctx, os.Stderr)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	err = cmp.Or(err, stdout.Err())

	interrupted := ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, proto.ErrClosed))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE) && errors.Is(err, stdout.Err()):
		return exitBrokenPipe
	case !interrupted && !errors.Is(err, plain.ErrReported):
		warn(stderr, err.Error())
	}
	return 1
}

func warn(w io.Writer, text string) { fmt.Fprintln(w, "mugen:", safetext.Clean(secret.Redact(text))) }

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
