package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"gorm.io/gorm"

	"parascope/internal/store/postgres"
	"parascope/internal/testenv/services"
)

type opener func(context.Context, string, Options) (*Store, error)

func (open opener) must(t *testing.T, dir string, options Options) *Store {
	t.Helper()
	s, err := open(t.Context(), dir, options)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func (open opener) refuses(t *testing.T, dir string, options Options, reason string) {
	t.Helper()
	s, err := open(t.Context(), dir, options)
	if err == nil {
		s.Close()
	}
	wantError(t, err, reason)
}

func wantError(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), services.Password) {
		t.Errorf("error = %v, want %q and no secret", err, reason)
	}
}

var asServer, asWorker, asCommand opener = Open, Join, Attach

func onBothDatabases(t *testing.T, test func(t *testing.T, options Options)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, Options{}) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, Options{Database: services.Postgres(t)}) })
}

func values(t *testing.T, s *Store, query string, args ...any) []string {
	t.Helper()
	found, err := column[string](t.Context(), s.readerSQL, query, args...)
	check(t, err)
	return found
}

func addModelRow(db *gorm.DB, id, name string) error {
	return db.Exec("INSERT INTO models (id, name, last_number, created_at) VALUES (?, ?, 0, ?)", id, name, Now()).Error
}

func TestWritersOfSeveralProcessesLoseNoUpdate(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, options Options) {
		dir := t.TempDir()
		stores := []*Store{asServer.must(t, dir, options), asCommand.must(t, dir, options), asCommand.must(t, dir, options)}
		var writers sync.WaitGroup
		for i := range 60 {
			writers.Go(func() {
				err := stores[i%len(stores)].Writer.Transaction(func(tx *gorm.DB) error {
					var number int
					if err := tx.Raw("SELECT last_number FROM models").Scan(&number).Error; err != nil {
						return err
					}
					time.Sleep(time.Millisecond)
					return tx.Exec("UPDATE models SET last_number = ?", number+1).Error
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		if got := values(t, stores[0], "SELECT last_number FROM models"); got[0] != "61" {
			t.Errorf("1 and 60 make %v", got)
		}
	})
}

func TestAReaderSeesOneMomentAndCannotWrite(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, options Options) {
		s := asServer.must(t, t.TempDir(), options)
		var before, after int64
		check(t, s.Reader.Transaction(func(tx *gorm.DB) error {
			return errors.Join(tx.Table("models").Count(&before).Error, addModelRow(s.Writer, "new", "new"),
				tx.Table("models").Count(&after).Error)
		}))
		if before != 1 || after != 1 || addModelRow(s.Reader, "other", "other") == nil {
			t.Errorf("it saw %d models and then %d, or it wrote", before, after)
		}
	})
}

func TestValuesAndRefusalsAreAlike(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, options Options) {
		s := asServer.must(t, t.TempDir(), options)
		// In the order of their bytes.
		names := []string{"Zoo", "_", "a\x00b", "a\x00c", "apple", "Ärger", "ärger", "\uFDD000", "\xff\xfe"}
		for i, name := range slices.Backward(names) {
			check(t, addModelRow(s.Writer, fmt.Sprint(i), name))
		}
		got := values(t, s, "SELECT name FROM models WHERE id <> 'bow' ORDER BY id")
		var found []string
		check(t, s.Reader.Raw("SELECT id FROM models WHERE name IN ?", []string{"a\x00c", "a"}).Scan(&found).Error)
		if !slices.Equal(got, names) || !slices.Equal(found, []string{"3"}) {
			t.Errorf("names = %q, found %v", got, found)
		}
		if got := values(t, s, "SELECT LOWER(name) FROM models WHERE id IN ('0', '1', '4', '5', "+
			"'6') ORDER BY name"); fmt.Sprint(got) != "[zoo _ apple Ärger ärger]" {
			t.Errorf("sorted and folded: %v", got)
		}

		now, row := Now(), struct {
			CreatedAt time.Time
			Bytes     int64
			Undefined *float64
		}{}
		check(t, s.Writer.Exec("UPDATE versions SET created_at = ?, bytes = ?", now, int64(math.MaxInt64)).Error)
		check(t, s.Reader.Raw("SELECT created_at, bytes, CAST(? AS DOUBLE PRECISION) AS undefined FROM versions", math.NaN()).
			Scan(&row).Error)
		if row.CreatedAt.String() != now.String() || row.Bytes != math.MaxInt64 || row.Undefined != nil {
			t.Errorf("read %v after storing %v", row, now)
		}
		twice, dangling := addModelRow(s.Writer, "twin", "Zoo"),
			s.Writer.Exec("INSERT INTO reports VALUES ('no such run', '{}')").Error
		if !errors.Is(twice, gorm.ErrDuplicatedKey) || !errors.Is(dangling, gorm.ErrForeignKeyViolated) {
			t.Errorf("errors = %v; %v", twice, dangling)
		}
	})
}

func TestOfServersThatStartTogetherOneMigratesAndServes(t *testing.T) {
	t.Parallel()
	options := Options{Database: services.Postgres(t)}
	var (
		starts  sync.WaitGroup
		refused [6]error
	)
	for i := range refused {
		starts.Go(func() {
			var s *Store
			if s, refused[i] = []opener{asServer, asCommand, asCommand}[i%3](t.Context(), t.TempDir(), options); s != nil {
				t.Cleanup(func() { s.Close() })
			}
		})
	}
	starts.Wait()
	errs := slices.DeleteFunc(refused[:], func(err error) bool { return err == nil })
	if len(errs) != 1 || !errors.Is(errs[0], ErrInUse) {
		t.Fatalf("errors = %v", errs)
	}
	wantError(t, errs[0], "another server is using postgres://parascope@127.0.0.1")
}

func TestAServerClaimsItsDatabaseAgainAfterLosingItsConnections(t *testing.T) {
	t.Parallel()
	options := Options{Database: services.Postgres(t)}
	s := asServer.must(t, t.TempDir(), options)
	ctx, stop := context.WithCancel(t.Context())
	held := make(chan error)
	go func() { held <- s.Hold(ctx) }()
	const holders = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND database = (SELECT oid FROM " +
		"pg_database WHERE datname = current_database())"
	first := values(t, s, holders)
	values(t, s, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND usename "+
		"= current_user AND pid <> pg_backend_pid()")
	for now := first; len(now) == 0 || now[0] == first[0]; now = values(t, s, holders) {
		time.Sleep(20 * time.Millisecond)
	}
	asServer.refuses(t, t.TempDir(), options, "another server")
	check(t, addModelRow(s.Writer, "new", "new"))
	stop()
	check(t, errors.Join(<-held, s.Close()))
	asServer.must(t, t.TempDir(), options)
}

func TestAServerLearnsThatAnotherHasTakenItsPlace(t *testing.T) {
	defer func(usual time.Duration) { ownSessionEnds = usual }(ownSessionEnds)
	ownSessionEnds = 100 * time.Millisecond
	options := Options{Database: services.Postgres(t)}
	first := asServer.must(t, t.TempDir(), options)
	values(t, first, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND "+
		"usename = current_user AND pid <> pg_backend_pid()")
	asServer.must(t, t.TempDir(), options)
	wantError(t, first.Hold(t.Context()), "another server is using")
}

func TestUpgradesOnPostgreSQL(t *testing.T) {
	dir, options := t.TempDir(), Options{Database: services.Postgres(t)}
	if _, err := Join(t.Context(), dir, options); !errors.Is(err, ErrNotReady) {
		t.Errorf("a worker would not wait: %v", err)
	}
	old := asServer.must(t, dir, options)
	worker := asWorker.must(t, dir, options)
	upgradeBy := func(statements string) {
		addMigration(t, "")
		migrationFiles.(fstest.MapFS)["postgres_migrations/90000_test.sql"] = &fstest.MapFile{
			Data: []byte("-- +goose Up\n" + statements),
		}
	}
	upgradeBy("UPDATE models SET name = 'half'; SELECT no_such_thing;")
	asCommand.refuses(t, dir, options, "a server of another release")
	check(t, old.Close())
	asServer.refuses(t, dir, options, "That step was undone")
	upgradeBy("UPDATE models SET name = name || ' upgraded';")
	asWorker.refuses(t, dir, options, "the server is not ready")
	check(t, asServer.must(t, dir, options).Close())
	if got := values(t, worker, "SELECT name FROM models"); got[0] != "Bag of words upgraded" {
		t.Errorf("names = %v", got)
	}
	migrationFiles = embeddedMigrations
	wantError(t, worker.CheckSchema(t.Context()), "a newer release")
	asServer.refuses(t, dir, options, "a newer release")
}

func TestAWrongDatabaseIsRefusedInWordsWithoutItsPassword(t *testing.T) {
	t.Parallel()
	good, secret := services.Postgres(t), services.Password
	for address, reason := range map[string]string{
		"mysql://me:" + secret + "@127.0.0.1/x":                              "takes a URL such as postgres://",
		"host=127.0.0.1 password=" + secret:                                  "takes a URL such as postgres://",
		strings.Replace(good, secret, secret+"%zz", 1):                       "percent-encode",
		strings.Replace(good, secret, "12/"+secret, 1):                       "percent-encode",
		strings.Replace(good, secret, "12?"+secret, 1):                       "percent-encode",
		strings.Replace(good, secret, "12#"+secret, 1):                       "percent-encode",
		strings.Replace(good, "disable", secret, 1):                          "check sslmode",
		strings.Replace(good, secret, secret+"-not", 1):                      "check the password",
		strings.Replace(good, "/test_", "/absent_", 1):                       "make it with createdb",
		good + "&search_path=absent":                                         "has no schema",
		"postgres://me@" + services.FreeAddress(t) + "/x?password=" + secret: "connection refused: check the host and the port",
		strings.Replace(good, "sslmode=disable", "sslmode=require", 1):       "TLS",
	} {
		asServer.refuses(t, t.TempDir(), Options{Database: address}, reason)
	}
}

func TestADatabaseThatIsDownIsToldFromOtherFaults(t *testing.T) {
	database, err := postgres.Parse("postgres://me@" + services.FreeAddress(t) + "/x")
	check(t, err)
	pool := database.Readers(1)
	defer pool.Close()
	if err := pool.PingContext(t.Context()); !IsDown(err) || IsDown(gorm.ErrDuplicatedKey) {
		t.Errorf("error = %v", err)
	}
}

func TestInstallationsShareADatabaseOnlyInSchemasOfTheirOwn(t *testing.T) {
	t.Parallel()
	address := services.Postgres(t)
	first := asServer.must(t, t.TempDir(), Options{Database: address})
	check(t, first.Writer.Exec("CREATE SCHEMA second; CREATE SCHEMA shop; CREATE TABLE shop.orders (id TEXT)").Error)
	asServer.refuses(t, t.TempDir(), Options{Database: address + "&search_path=shop"}, "not Parascope's, such as orders")
	second := asServer.must(t, t.TempDir(), Options{Database: address + "&search_path=second"})
	check(t, errors.Join(addModelRow(first.Writer, "new", "new"), addModelRow(second.Writer, "new", "new")))
}

func TestADataDirectoryStaysWithItsDatabase(t *testing.T) {
	t.Parallel()
	dir, options := t.TempDir(), Options{Database: services.Postgres(t)}
	sqlite := mustOpen(t, t.TempDir())
	check(t, sqlite.Close())
	asServer.refuses(t, sqlite.Dir(), options, "dashboard move")
	check(t, asServer.must(t, dir, options).Close())
	asServer.refuses(t, dir, Options{}, "name its database with --database")
	asCommand.refuses(t, dir, Options{}, "name its database with --database")
	asServer.refuses(t, dir, Options{Database: services.Postgres(t)}, "belongs to another database")
	asWorker.refuses(t, t.TempDir(), options, "the same --blobs, or the same --data-dir")
	asWorker.refuses(t, dir, Options{}, "--database")
}

func TestWipingWritesPostgreSQLsStudyTablesAnew(t *testing.T) {
	t.Parallel()
	s := asServer.must(t, t.TempDir(), Options{Database: services.Postgres(t)})
	const file = "SELECT pg_relation_filenode('paraphrases')"
	before := values(t, s, file)
	wiped, err := s.Wipe(t.Context())
	if check(t, err); wiped || slices.Equal(before, values(t, s, file)) {
		t.Errorf("wiped = %v, though the log keeps traces; or the table's file is the old one", wiped)
	}
}
