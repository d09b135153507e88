package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/sys/safetext"
	"mugen/internal/ui/progress"
)

// maxListed keeps a list of findings to a screenful.
const maxListed = 20

func checkCommand(s *settings) *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify the chat's files against each other; exit 0 if they are whole",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := os.Stat(s.dir); errors.Is(err, os.ErrNotExist) {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "There is no chat in %s, so nothing was checked.\n", safetext.Clean(s.dir))
				return err
			}
			open := s.openReader
			if repair {
				open = s.openStore
			}
			st, err := open()
			if err != nil {
				return err
			}
			defer st.Close()
			bar := progress.New(os.Stderr, "Checking")
			report, err := st.Check(cmd.Context(), bar.Update)
			bar.Done()
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			printList(out, "note: ", report.Notes)
			printList(out, "fault: ", report.Faults)
			if repair {
				return repairChat(out, st, report)
			}
			if report.StandIns > 0 {
				fmt.Fprintf(out, "note: %s in the tree: mugen check --repair has them summarized again\n", chat.Counted(report.StandIns, "stand-in excerpt"))
			}
			if len(report.Faults) > 0 {
				return fmt.Errorf("found %s: quit mugen, and run mugen check --repair", chat.Counted(len(report.Faults), "fault"))
			}
			return printWhole(out, st, report)
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "rebuild what can be derived, and queue stand-in summaries to be written again")
	return cmd
}

func repairChat(out io.Writer, st *store.Store, report *store.Report) error {
	if err := st.Repair(report); err != nil {
		return err
	}
	printList(out, "", st.Warnings())
	if len(report.Faults) > 0 {
		fmt.Fprintf(out, "Repaired %s.\n", chat.Counted(len(report.Faults), "fault"))
	}
	if queued := len(st.Rewrites()); queued > 0 {
		fmt.Fprintf(out, "%s of the tree will be written while mugen next runs.\n", chat.Counted(queued, "line"))
	}
	return printWhole(out, st, report)
}

func printWhole(out io.Writer, st *store.Store, r *store.Report) error {
	_, err := fmt.Fprintf(out, "%s is whole: %s, %s in the tree, %s.\n", safetext.Clean(st.Dir()),
		chat.Counted(r.Messages, "message"), chat.Counted(r.Summaries, "line"), chat.Counted(r.AgentLogs, "agent"))
	return err
}

func printList(out io.Writer, prefix string, lines []string) {
	for _, line := range lines[:min(len(lines), maxListed)] {
		fmt.Fprintln(out, prefix+safetext.Clean(line))
	}
	if more := len(lines) - maxListed; more > 0 {
		fmt.Fprintf(out, "%sand %d more\n", prefix, more)
	}
}
