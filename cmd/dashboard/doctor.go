package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"parascope/internal/ops/doctor"
)

func doctorCommand() *cobra.Command {
	var (
		f       intakeFlags
		storage storageFlags
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the runtime, the GPU, the disk and the database",
		Long: "Doctor changes nothing and downloads nothing, and works while the server runs. " +
			"It exits with 2 if a check fails.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := doctor.Examine(cmd.Context(), storage.dataDir, storage.options(nil), f.intake().Scoring)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			var failed []string
			for _, check := range checks {
				if check.Status == doctor.Failed {
					failed = append(failed, check.Name)
				}
				if !asJSON {
					fmt.Fprintf(cmd.OutOrStdout(), "%-9s %-8s %s\n", check.Name, check.Status, check.Detail)
				}
			}
			if asJSON {
				if err := printJSON(cmd.OutOrStdout(), map[string]any{"ok": len(failed) == 0, "checks": checks}); err != nil {
					return err
				}
			}
			if len(failed) > 0 {
				return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	storage.addStorage(flags)
	flags.BoolVar(&asJSON, "json", false, "print the checks as JSON")
	f.addScoring(flags)
	return cmd
}
