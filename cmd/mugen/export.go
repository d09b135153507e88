package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"mugen/internal/export"
	"mugen/internal/safetext"
	"mugen/internal/store"
)

func exportCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "export [PATH | -]",
		Short: "Write the whole memory as JSON, to ./" + export.DefaultFile + " unless told otherwise",
		Args:  takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st, err := store.OpenReader(s.dir)
			if err != nil {
				return err
			}
			defer st.Close()
			path := "."
			if len(args) > 0 {
				path = args[0]
			}
			if path == "-" {
				return export.JSON(cmd.OutOrStdout(), st)
			}
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, export.DefaultFile)
			}
			if err := export.File(st, path); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Wrote", safetext.Clean(path))
			return err
		},
	}
}
