package main

import (
	"log/slog"

	"github.com/spf13/pflag"

	"parascope/internal/store"
)

// storageFlags say where an installation keeps its rows and its files.
type storageFlags struct {
	dataDir, database, blobs string
}

func (f *storageFlags) addStorage(flags *pflag.FlagSet) {
	flags.StringVar(&f.dataDir, "data-dir", "parascope-data", "the `folder` that holds the database and the uploads")
	flags.StringVar(&f.database, "database", "", "use the PostgreSQL database at this `URL` in place of SQLite: "+
		"postgres://user@host:5432/name, with the password in it or in PGPASSWORD")
	flags.StringVar(&f.blobs, "blobs", "",
		"keep datasets and models at this `URL`, and only a cache in the data directory: "+
			"s3://bucket[/prefix][?region=R][&endpoint=URL][&create=true], with keys from AWS_ACCESS_KEY_ID and the like, "+
			"or file:///folder")
}

func (f *storageFlags) options(log *slog.Logger) store.Options {
	return store.Options{Log: log, Database: f.database, Blobs: f.blobs}
}
