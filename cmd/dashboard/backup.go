package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"parascope/internal/base/prose"
	"parascope/internal/base/version"
	"parascope/internal/ops/backup"
	"parascope/internal/store"
)

func backupCommand() *cobra.Command {
	var (
		f       storageFlags
		replace bool
	)
	cmd := &cobra.Command{
		Use:   "backup [FILE | FOLDER]",
		Short: "Write the data directory to one archive, even while the server runs",
		Long: "Backup writes the database, the datasets and the models, as they are at one moment, to a tar.gz archive, " +
			"and prints its path.\n" +
			"In a folder, or by default in the current one, the archive is named by the time. " +
			"A name that ends in .tar is not compressed.\n" +
			"With --blobs, it first fetches what only the bucket has. It is for SQLite: on PostgreSQL, use pg_dump.",
		Example: "  dashboard backup --data-dir ~/parascope-data /mnt/backups",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := backupPath(append(args, ".")[0], replace)
			if err != nil {
				return err
			}
			if err := store.Gather(cmd.Context(), f.dataDir, f.options(nil)); err != nil {
				return err
			}
			manifest, err := backup.Write(cmd.Context(), f.dataDir, path, version.Program())
			if store.IsFull(err) {
				return fmt.Errorf("there is no room for the backup in %s, and nothing was left there: %w", filepath.Dir(path), err)
			}
			if err != nil {
				return err
			}
			describeBackup(cmd.ErrOrStderr(), "Backed up", &manifest)
			fmt.Fprintln(cmd.OutOrStdout(), path)
			return nil
		},
	}
	f.addStorage(cmd.Flags())
	cmd.Flags().BoolVar(&replace, "replace", false, "overwrite FILE if it exists, once the new backup is whole")
	return cmd
}

func backupPath(path string, replace bool) (string, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() || strings.HasSuffix(path, "/") {
		path = filepath.Join(path, "parascope-"+store.Now().Format("20060102-150405")+".tar.gz")
	}
	info, err := os.Stat(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == "" || path == "-" || extension == ".zip" || extension == ".db":
		return "", fmt.Errorf("cannot write %q: a backup is a tar archive in a file, so name one such as backup.tar.gz", path)
	case err == nil && !info.Mode().IsRegular():
		return "", fmt.Errorf("cannot write %s: it is not a plain file", path)
	case err == nil && !replace:
		return "", fmt.Errorf("%s exists: name another file, or overwrite it with --replace", path)
	}
	return path, checkOutput(path, nil)
}

func describeBackup(w io.Writer, verb string, manifest *backup.Manifest) {
	if manifest == nil {
		fmt.Fprintln(w, verb, "a database alone, without datasets or models.")
		return
	}
	var bytes int64
	for _, file := range manifest.Files {
		bytes += file.Bytes
	}
	fmt.Fprintf(w, "%s %s (%s), as of %s.\n",
		verb, prose.Plural(len(manifest.Files), "file"), humanize.Bytes(uint64(bytes)),
		manifest.CreatedAt.Format("2006-01-02 15:04:05 MST"))
	for _, name := range manifest.Missing {
		fmt.Fprintf(w, "Warning: the backup lacks %s, which the data directory had already lost.\n", name)
	}
}
