package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"mugen/internal/history/export"
	"mugen/internal/sys/safetext"
	"mugen/internal/ui/progress"
)

func exportCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "export [PATH | -]",
		Short: "Write the whole memory as JSON, to ./" + export.DefaultFile + " unless told otherwise",
		Args:  takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st, err := s.openReader()
			if err != nil {
				return err
			}
			defer st.Close()
			path := "."
			if len(args) > 0 {
				path = args[0]
			}
			if path == "-" {
				return export.JSON(cmd.OutOrStdout(), st, nil)
			}
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, export.DefaultFile)
			}
			bar := progress.New(os.Stderr, "Exporting")
			err = export.File(st, path, bar.Update)
			bar.Done()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Wrote", safetext.Clean(path))
			return err
		},
	}
}
