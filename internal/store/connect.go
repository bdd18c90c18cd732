package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/mattn/go-sqlite3"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

const (
	driverName = "parascope-sqlite"
	maxReaders = 8
	// busyMillis is how long a connection waits for another process's transaction.
	busyMillis = "10000"

	// FULL syncs the log at every commit, where SQLite's usual setting for WAL may lose the last ones to a power cut.
	writerSettings = "_txlock=immediate&_auto_vacuum=incremental&_journal_mode=WAL&_synchronous=FULL"
	// Pages ask the same few queries again and again, so each connection keeps the last ones prepared.
	readerSettings = "_query_only=true&_stmt_cache_size=64"
)

func init() {
	// These two have no key in a connection string. A plain fsync on macOS stops at the drive's cache, and the log
	// would otherwise keep the size that it reached during a long backup.
	sql.Register(driverName, &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		_, err := conn.Exec("PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 67108864", nil)
		return err
	}})
}

func gormConfig() *gorm.Config {
	return &gorm.Config{Logger: logger.Discard, TranslateError: true, NowFunc: Now}
}

func connect(path, settings string, connections int) (*gorm.DB, *sql.DB, error) {
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	source := "file:" + escaped + "?_busy_timeout=" + busyMillis + "&_foreign_keys=on&" + settings
	db, err := gorm.Open(sqlite.New(sqlite.Config{DriverName: driverName, DSN: source}), gormConfig())
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	pool, err := db.DB()
	if err != nil {
		return nil, nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return db, pool, nil
}

// peek opens the database of a data directory to read it as it is.
func peek(dir string) (*sql.DB, error) {
	path := filepath.Join(dir, DatabaseFile)
	if !exists(path) {
		return nil, fmt.Errorf("%s %w", dir, ErrNoDatabase)
	}
	settings := "mode=ro"
	if !exists(path + "-wal") { // nobody has it open, and a reader would leave a log behind
		settings = "immutable=1"
	}
	_, db, err := connect(path, settings, 1)
	return db, err
}

// copyDatabase writes a database, page for page, to a new file that it does not sync.
func copyDatabase(ctx context.Context, db *sql.DB, path string) error {
	source, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer source.Close()
	return copyPages(ctx, source, path)
}

// copyPages is copyDatabase for the moment that one connection sees.
func copyPages(ctx context.Context, source *sql.Conn, path string) (err error) {
	if err := createEmpty(path); err != nil {
		return err
	}
	_, db, err := connect(path, "_journal_mode=OFF&_synchronous=OFF", 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	target, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer target.Close()
	return target.Raw(func(to any) error {
		return source.Raw(func(from any) error {
			backup, err := to.(*sqlite3.SQLiteConn).Backup("main", from.(*sqlite3.SQLiteConn), "main")
			if err != nil {
				return err
			}
			const pagesAtOnce = 4096
			for done := false; !done && err == nil; {
				if err = ctx.Err(); err == nil {
					done, err = backup.Step(pagesAtOnce)
				}
			}
			return errors.Join(err, backup.Finish())
		})
	})
}

// createEmpty makes a database that only this user can read, where SQLite would let everyone.
func createEmpty(path string) error {
	file, err := OS{}.Create(path)
	if err != nil {
		return err
	}
	return file.Close()
}

// column returns the values of a query that selects one column.
func column[Value any](ctx context.Context, db querier, query string, args ...any) (values []Value, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value Value
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}
