package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/forget"
	"mugen/internal/sys/secret"
	"mugen/internal/ui/progress"
)

const outOfReach = `Revoke the secret all the same. These may still hold it:
  Claude Code's transcripts (~/.claude/projects) and debug logs
  files that tools wrote, in the work dirs or elsewhere; mcp.json; images
  exports, backups, the terminal's scrollback, and freed blocks of the disk
  the AI service, which was sent it`

func forgetCommand(s *settings) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Take a secret out of the chat, for good",
		Long: "Read a secret from a hidden prompt or from stdin, show where it occurs, ask, and\n" +
			"replace it with " + secret.Marker + " in everything that mugen has stored.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("an argument would stay in the shell's history: run mugen forget alone, and it asks for the secret")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := os.Stat(s.dir); err != nil {
				return fmt.Errorf("there is no chat: %w", err)
			}
			lock, err := disk.TakeLock(s.dir)
			if err != nil {
				return err
			}
			defer lock.Close()
			text, err := progress.AskHidden(cmd.Context(), "The secret (hidden):", forget.MaxBytes+1)
			if err != nil {
				return err
			}
			bar := progress.New(os.Stderr, "Searching")
			plan, err := forget.Find(cmd.Context(), s.dir, text, bar.Update)
			bar.Done()
			if err != nil {
				return err
			}
			if agreed, err := proposeForgetting(cmd.OutOrStdout(), plan, yes); !agreed {
				return err
			}
			return runForget(cmd.OutOrStdout(), s, plan, lock)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// proposeForgetting shows where the secret is and reports whether to go ahead.
func proposeForgetting(out io.Writer, plan *forget.Plan, yes bool) (bool, error) {
	if len(plan.Places) == 0 {
		fmt.Fprintln(out, "It is nowhere in the chat, so nothing was changed.")
		return false, nil
	}
	var places []string
	for _, place := range plan.Places {
		places = append(places, place.String())
	}
	printList(out, "  ", places)
	if yes {
		return true, nil
	}
	agreed, err := progress.Confirm(fmt.Sprintf("Replace it in %s? This cannot be undone.", chat.Counted(len(places), "file")))
	if !agreed && err == nil {
		fmt.Fprintln(out, "Nothing was changed.")
	}
	return agreed, err
}

func runForget(out io.Writer, s *settings, plan *forget.Plan, lock io.Closer) error {
	bar := progress.New(os.Stderr, "Rewriting")
	err := plan.Run(disk.New(nil, true), bar.Update)
	bar.Done()
	if err != nil {
		return fmt.Errorf("%w\nThe chat is intact, and some of it may still hold the secret: run mugen forget again", err)
	}
	fmt.Fprintf(out, "Replaced it with %s in %s. The search index will be built again.\n%s\n",
		secret.Marker, chat.Counted(len(plan.Places), "file"), outOfReach)
	if err := lock.Close(); err != nil {
		return err
	}
	st, err := s.openStore() // spares the next start the indexing
	if err != nil {
		return err
	}
	return st.Close()
}
