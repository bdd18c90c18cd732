package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// addMigration gives the program one more migration, until the test ends.
func addMigration(t *testing.T, statements string) {
	files := fstest.MapFS{"migrations/90000_test.sql": {Data: []byte("-- +goose Up\n" + statements)}}
	names, err := fs.Glob(embeddedMigrations, "*migrations/*")
	check(t, err)
	for _, name := range names {
		text, err := embeddedMigrations.ReadFile(name)
		check(t, err)
		if strings.Contains(strings.ToUpper(string(text)), "NO TRANSACTION") {
			t.Errorf("%s does not run in a transaction", name)
		}
		files[name] = &fstest.MapFile{Data: text}
	}
	migrationFiles = files
	t.Cleanup(func() { migrationFiles = embeddedMigrations })
}

func query(t *testing.T, database, statement string) string {
	t.Helper()
	_, db, err := connect(database, "mode=rw", 1)
	check(t, err)
	defer db.Close()
	values, err := column[string](t.Context(), db, statement)
	check(t, err)
	return strings.Join(values, ",")
}

func upgradeBackups(dir string) []string {
	found, _ := filepath.Glob(filepath.Join(dir, backupFolder, "before-upgrade-from-schema-*.db"))
	return found
}

func TestAnUpgradeTakesABackupFirst(t *testing.T) {
	dir := t.TempDir()
	check(t, mustOpen(t, dir).Close())
	check(t, mustOpen(t, dir).Close())
	if kept := upgradeBackups(dir); len(kept) > 0 {
		t.Fatalf("%v was kept without an upgrade", kept)
	}
	addMigration(t, "UPDATE models SET name = 'upgraded';")
	check(t, mustOpen(t, dir).Close())
	const name = "SELECT name FROM models"
	if kept := upgradeBackups(dir); len(kept) != 1 || query(t, kept[0], name) != "Bag of words" ||
		query(t, filepath.Join(dir, DatabaseFile), name) != "upgraded" {
		t.Errorf("kept %v", kept)
	}
}

func TestAFailedMigrationChangesNothing(t *testing.T) {
	dir := t.TempDir()
	check(t, mustOpen(t, dir).Close())
	addMigration(t, "UPDATE models SET name = 'upgraded';\nCREATE TABLE half (id TEXT);\nINSERT INTO nowhere VALUES (1);")
	wantRefusal(t, dir, "before-upgrade-from-schema-")
	wantRefusal(t, dir, "no such table: nowhere")
	got := query(t, filepath.Join(dir, DatabaseFile),
		"SELECT name FROM models UNION SELECT name FROM sqlite_schema WHERE name = 'half'")
	if got != "Bag of words" || len(upgradeBackups(dir)) != 1 {
		t.Errorf("found %q, and the backups %v", got, upgradeBackups(dir))
	}
	migrationFiles = embeddedMigrations
	mustOpen(t, dir)
}

func TestNoUpgradeBeginsWithoutItsBackup(t *testing.T) {
	dir := t.TempDir()
	check(t, mustOpen(t, dir).Close())
	check(t, os.WriteFile(filepath.Join(dir, backupFolder), nil, 0o600))
	addMigration(t, "UPDATE models SET name = 'upgraded';")
	wantRefusal(t, dir, "was not begun because its backup failed")
	if got := query(t, filepath.Join(dir, DatabaseFile), "SELECT name FROM models"); got != "Bag of words" {
		t.Errorf("name = %q", got)
	}
}

func TestTheQueuesMigrationsAreBackedUpAndTransactionalToo(t *testing.T) {
	dir := t.TempDir()
	database, s := filepath.Join(dir, DatabaseFile), mustOpen(t, dir)
	queue, err := rivermigrate.New(riversqlite.New(s.WriterSQL), nil)
	check(t, err)
	_, err = queue.Migrate(t.Context(), rivermigrate.DirectionDown, &rivermigrate.MigrateOpts{TargetVersion: 5})
	check(t, err)
	// The next migration then fails at its very end, when it records itself.
	check(t,
		s.Writer.Exec("CREATE TRIGGER trap BEFORE INSERT ON river_migration BEGIN SELECT RAISE(ABORT, 'trapped'); END").Error)
	check(t, s.Close())
	const tables = "SELECT COALESCE(sql, '') FROM sqlite_schema ORDER BY name"
	before := query(t, database, tables)

	wantRefusal(t, dir, "migrating the job queue")
	if kept := upgradeBackups(dir); query(t, database, tables) != before || len(kept) != 1 ||
		query(t, kept[0], tables) != before {
		t.Errorf("the tables changed, or %v does not hold them", kept)
	}
	query(t, database, "DROP TRIGGER trap")
	check(t, mustOpen(t, dir).Close())
	if query(t, database, tables) == before {
		t.Error("the migrations that were to fail change nothing")
	}

	query(t, database, "INSERT INTO river_migration (line, version) VALUES ('main', 9999)")
	wantRefusal(t, dir, "a newer release wrote this database (job queue 9999")
}
