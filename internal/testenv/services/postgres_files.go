package services

import (
	"fmt"
	"path"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
)

// PostgresFiles has PostgreSQL write out a database of these tests, and returns the paths of its tables and indexes.
func PostgresFiles(t testing.TB, database string) []string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), fmt.Sprintf(cluster.url, "admin", "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	var dir string
	if _, err = conn.Exec(t.Context(), "CHECKPOINT"); err == nil {
		err = conn.QueryRow(t.Context(),
			"SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database WHERE datname = $1",
			path.Base(database)).Scan(&dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*")) // the pattern is sound
	return files
}
