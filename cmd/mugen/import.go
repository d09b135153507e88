package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mugen/internal/history/importer"
	"mugen/internal/store"
	"mugen/internal/sys/safetext"
	"mugen/internal/tool/lookup"
	"mugen/internal/ui/progress"
)

func importCommand(s *settings) *cobra.Command {
	var yes, tools bool
	cmd := &cobra.Command{
		Use:   "import [PATH...]",
		Short: "Bring in history from Claude Code, Codex, ChatGPT and claude.ai",
		Long: "Bring in Claude Code transcripts, Codex rollouts, and ChatGPT and claude.ai exports:\n" +
			"files or folders, zipped or not. With no path, this computer's own Claude Code and\n" +
			"Codex histories. It shows what is new and what its summaries will cost, then asks.",
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if len(paths) == 0 {
				paths, err = importer.OwnHistories()
				if err != nil {
					return err
				}
			}
			st, err := s.openStore()
			if err != nil {
				return err
			}
			defer st.Close()
			err = runImport(cmd.Context(), cmd.OutOrStdout(), st, importer.Options{Paths: paths, Tools: tools, Compactor: s.compactor}, yes)
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted: nothing was imported")
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&tools, "tools", false, "bring in tool calls and their results too")
	return cmd
}

func runImport(ctx context.Context, out io.Writer, st *store.Store, o importer.Options, yes bool) error {
	bar := progress.New(os.Stderr, "Reading")
	o.Progress = bar.Update
	plan, err := importer.Scan(ctx, st, o)
	bar.Done()
	if err != nil {
		return err
	}
	defer plan.Close()
	if agreed, err := proposeImport(out, &plan.Preview, yes); !agreed {
		return err
	}
	bar = progress.New(os.Stderr, "Importing")
	_, err = plan.Run(ctx, bar.Update)
	bar.Done()
	if err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	fmt.Fprintf(out, "Imported %v.\n", plan.Total())
	if err := indexImport(ctx, st); err != nil {
		fmt.Fprintf(os.Stderr, "mugen: the search index is behind, and catches up at the next search: %v\n", err)
	} else {
		fmt.Fprintln(out, "The text can be searched now: mugen search WORDS")
	}
	_, err = fmt.Fprintln(out, "Its summaries get written in the background while mugen runs.")
	return err
}

// proposeImport shows the preview and reports whether to go ahead.
func proposeImport(out io.Writer, preview *importer.Preview, yes bool) (bool, error) {
	for _, problem := range preview.Problems {
		fmt.Fprintln(os.Stderr, "mugen:", safetext.Clean(problem.String()))
	}
	fmt.Fprint(out, safetext.Clean(preview.String()))
	if preview.Files == 0 {
		return false, errors.New("found no history to import: name a Claude Code or Codex session, a ChatGPT or claude.ai export, or a folder of them")
	}
	if preview.Total().Messages == 0 {
		fmt.Fprintln(out, "Nothing new to import.")
		return false, nil
	}
	if yes {
		return true, nil
	}
	agreed, err := progress.Confirm(fmt.Sprintf("Import %v?", preview.Total()))
	if !agreed && err == nil {
		fmt.Fprintln(out, "Nothing was imported.")
	}
	return agreed, err
}

func indexImport(ctx context.Context, st *store.Store) error {
	index := lookup.NewIndex(st)
	return errors.Join(updateIndex(ctx, index), index.Close())
}
