package services

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"parascope/internal/testenv"
)

// Password is that of the database's user, and the secret key of the bucket. No message may ever show it.
const Password = "never-to-be-shown"

// PostgresProgram returns the path of one of PostgreSQL's programs, from where Debian puts them, or else from the PATH.
func PostgresProgram(t testing.TB, name string) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Join(filepath.Dir(found[len(found)-1]), name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		testenv.Unavailable(t, "PostgreSQL is not installed: %s is neither in /usr/lib/postgresql nor on the PATH", name)
	}
	return path
}

var cluster struct {
	once sync.Once
	url  string // with a verb for the database's name
	err  error
}

// Postgres returns the URL of a new, empty database. Its user owns it, and is no superuser.
func Postgres(t testing.TB) string {
	t.Helper()
	initdb, server := PostgresProgram(t, "initdb"), PostgresProgram(t, "postgres")
	cluster.once.Do(func() { cluster.err = startPostgres(initdb, server) })
	if cluster.err != nil {
		t.Fatal(cluster.err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	if err := administer(t.Context(), "CREATE DATABASE "+name+" OWNER parascope"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := administer(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	return fmt.Sprintf(cluster.url, "parascope", name)
}

func administer(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, fmt.Sprintf(cluster.url, "admin", "postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func startPostgres(initdb, server string) error {
	dir, err := os.MkdirTemp("", "parascope-postgres-")
	if err != nil {
		return err
	}
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(Password), 0o644); err != nil {
		return err
	}
	// A language's collation, as most databases have, shows up any order that depends on it.
	prepare := exec.Command(initdb, "-D", "data", "-U", "admin", "--pwfile", "password", "-A", "password", "-E", "UTF8",
		"--no-sync",
		"--locale", "C", "--locale-provider", "icu", "--icu-locale", "en")
	prepare.Dir = dir
	serve := supervise(dir, "QUIT", server, "-D", "data", "-h", "127.0.0.1", "-p", ports[0], "-k", "", "-c",
		"fsync="+fsync,
		"-c", "max_connections=300", "-c", "full_page_writes="+fsync, "-c", "shared_buffers=32MB", "-c",
		"timezone=Asia/Kolkata")
	if err := dropRoot(dir, prepare, serve); err != nil {
		return err
	}
	if output, err := prepare.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	cluster.url = "postgres://%s:" + Password + "@127.0.0.1:" + ports[0] + "/%s?sslmode=disable"
	return start(serve, func(ctx context.Context) error {
		return administer(ctx, "CREATE ROLE parascope LOGIN PASSWORD '"+Password+"'")
	})
}
