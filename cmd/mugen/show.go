package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mugen/internal/sys/safetext"
	"mugen/internal/tool/lookup"
)

// showBytes is enough for the longest message: a shell has pagers of its own.
const showBytes = 64 << 20

func showCommand(s *settings) *cobra.Command {
	var zoom lookup.Zoom
	cmd := &cobra.Command{
		Use:   "show ID[+N] | AGENT",
		Short: "Print a message, the lines under a line of the tree, or an agent's log",
		Example: `  mugen show 42              # message 42, whole
  mugen show 42 --count 10   # and the nine after it
  mugen show 0+64 --depth 3  # the eight lines three levels under 0+64
  mugen show BraveOtter      # that agent's log`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st, err := s.openReader()
			if err != nil {
				return err
			}
			defer st.Close()
			zoom.Target = args[0]
			text, _, err := zoom.Open(st, showBytes)
			if err != nil {
				return err
			}
			return printStored(cmd.OutOrStdout(), text)
		},
	}
	cmd.Flags().IntVar(&zoom.Depth, "depth", 1, "how many levels of a line to open")
	cmd.Flags().IntVar(&zoom.Count, "count", 0, "how many messages in a row to print")
	cmd.Flags().IntVar(&zoom.From, "from", 0, "the first record of an agent's log")
	cmd.Flags().IntVar(&zoom.At, "at", 0, "how many characters to skip")
	return cmd
}

// printStored prints text from the log: harmless on a terminal, exact elsewhere.
func printStored(w io.Writer, text string) error {
	if writesToTerminal(w) {
		text = safetext.Clean(text)
	}
	_, err := fmt.Fprintln(w, text)
	return err
}

func writesToTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
