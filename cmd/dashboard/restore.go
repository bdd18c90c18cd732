package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"parascope/internal/ops/backup"
	"parascope/internal/store"
)

func restoreCommand() *cobra.Command {
	var (
		f               storageFlags
		replace, dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Verify a backup, and make it the data directory",
		Long: "Restore checks a backup's file names, checksums, database and schema before it touches anything. " +
			"The server must be stopped.\n" +
			"FILE may also be a database that an upgrade kept in the data directory's backups folder.\n" +
			"It is for SQLite, and writes nothing to a bucket: the server's next start copies there what that lacks.",
		Example: "  dashboard restore parascope-20260301-020000.tar.gz --data-dir ~/parascope-data",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name the one backup to restore; see 'dashboard restore --help'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			out := cmd.OutOrStdout()
			if dryRun {
				manifest, err := backup.Verify(cmd.Context(), args[0])
				if err == nil {
					describeBackup(out, "Verified", manifest)
				}
				return err
			}
			if f.database != "" {
				return store.ErrOperatorsBackup
			}
			restored, err := backup.Restore(cmd.Context(), args[0], f.dataDir, replace)
			if errors.Is(err, store.ErrHasData) {
				return fmt.Errorf("%w: choose an empty folder with --data-dir, or add --replace, "+
					"which keeps the old data in its backups folder", err)
			}
			if err != nil {
				return err
			}
			describeBackup(out, "Restored", restored.Manifest)
			if restored.Kept != "" {
				fmt.Fprintf(out, "What it replaced is in %s: delete that when you no longer need it.\n", restored.Kept)
			}
			return nil
		},
	}
	f.addStorage(cmd.Flags())
	cmd.Flags().BoolVar(&replace, "replace", false, "restore into a data directory that already holds data")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only verify the backup, in the system's temporary folder")
	return cmd
}
