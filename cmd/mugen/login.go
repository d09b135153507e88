package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mugen/internal/model/claudecode"
	"mugen/internal/sys/safetext"
)

func loginCommand(s *settings) *cobra.Command {
	return authCommand(s, "login", "Sign Claude Code in to your Claude plan", (*claudecode.Backend).Login)
}

func logoutCommand(s *settings) *cobra.Command {
	return authCommand(s, "logout", "Sign Claude Code out", (*claudecode.Backend).Logout)
}

type authStep func(b *claudecode.Backend, ctx context.Context, in io.Reader, out, errOut io.Writer) error

// authCommand returns a command that runs step and then says who is signed in.
func authCommand(s *settings, name, short string, step authStep) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			backend := claudecode.New(claudecode.Config{Program: s.claude})
			defer backend.Close()
			// Claude Code gets the terminal itself, and not our writers to it.
			if err := step(backend, cmd.Context(), cmd.InOrStdin(), os.Stdout, os.Stderr); err != nil {
				return err
			}
			signIn, err := backend.SignIn(cmd.Context())
			if err != nil {
				return err
			}
			now := "Claude Code is not signed in."
			if signIn.SignedIn {
				now = "Claude Code is signed in: " + safetext.Clean(signIn.String())
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), now)
			return err
		},
	}
}
