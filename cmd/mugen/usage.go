package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"mugen/internal/model/spend"
	"mugen/internal/store/layout"
)

const maxUsageDays = 36_500

func usageCommand(s *settings) *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show tokens and dollars by day and role",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if days < 1 || days > maxUsageDays {
				return fmt.Errorf("--days: %d is not a number from 1 to %d", days, maxUsageDays)
			}
			report, err := spend.Report(filepath.Join(s.dir, layout.Usage), days)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), report)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&days, "days", spend.DefaultDays, "how many days to go back")
	return cmd
}
