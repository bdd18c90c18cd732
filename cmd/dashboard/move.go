package main

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"parascope/internal/base/prose"
	"parascope/internal/store"
)

func moveCommand() *cobra.Command {
	var f storageFlags
	cmd := &cobra.Command{
		Use:   "move",
		Short: "Copy a SQLite installation to PostgreSQL, and its files to a bucket",
		Long: "Move copies the data directory's rows to an empty PostgreSQL database and, with --blobs, " +
			"its datasets and models to a bucket.\n" +
			"It reads everything back before it commits, and changes nothing in the data directory. " +
			"The server must be stopped.\n" +
			"Then start the server with the same flags. Unfinished runs go on from their last shard.",
		Example: "  dashboard move --data-dir ~/parascope-data --database postgres://parascope@db/parascope --blobs " +
			"s3://parascope",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			moved, err := store.Move(cmd.Context(), f.dataDir, f.options(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))))
			if err == nil {
				describeMove(cmd.OutOrStdout(), f.dataDir, moved)
			}
			return err
		},
	}
	f.addStorage(cmd.Flags())
	return cmd
}

func describeMove(w io.Writer, dataDir string, moved store.Moved) {
	fmt.Fprintf(w, "Copied and verified %s in %s.\n", prose.Plural(int(moved.Rows), "row"), moved.Database)
	for _, name := range moved.Missing {
		fmt.Fprintf(w, "Warning: %s was not copied, since it had already been lost.\n", name)
	}
	if moved.Bucket == "" {
		fmt.Fprintf(w, "Datasets and models stay in %s, so start the server with the same --data-dir and --database.\n",
			dataDir)
		return
	}
	fmt.Fprintf(w, "Copied and verified %s (%s) in %s.\n",
		prose.Plural(moved.Files, "stored file"), humanize.Bytes(uint64(moved.Bytes)), moved.Bucket)
	fmt.Fprintf(w, "Start the server with the same --database and --blobs. With a new --data-dir, %s stays as it is, "+
		"as a way back.\n", dataDir)
}
