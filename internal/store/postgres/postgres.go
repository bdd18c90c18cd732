// Package postgres connects to PostgreSQL in a way that keeps the promises which the program has from SQLite: one
// writer at a time, reads of one moment, times in UTC, and text that may hold any bytes.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	connectTimeout = 10 * time.Second
	// idleLife lets a quiet worker give its connections back, of which a server has only so many.
	idleLife = time.Minute
	example  = "postgres://user:password@host:5432/database"
)

// sessionSettings end the session of a machine that has vanished, and so free its locks, within half a minute.
// Compiling a query costs more than any of ours takes.
const sessionSettings = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; " +
	"SET tcp_keepalives_count = 3; SET tcp_user_timeout = 25000; SET jit = off; SET client_encoding = 'UTF8'"

// Database is where a database is, and how to sign in. It holds no connection.
type Database struct {
	config *pgxpool.Config
}

// Parse reads a URL. What that leaves out comes from PGPASSWORD, ~/.pgpass and libpq's other settings.
// Its errors quote nothing, since a mistake can put the password in any part.
func Parse(address string) (*Database, error) {
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return nil, errors.New("--database takes a URL such as " + example + "; leave it out for SQLite")
	}
	parsed, err := url.Parse(address)
	if err != nil || strings.Contains(parsed.Path+parsed.Fragment, "@") ||
		parsed.User == nil && strings.Contains(parsed.RawQuery, "@") && parsed.Path == "" {
		return nil, errors.New("--database is not a URL such as " + example +
			": percent-encode any / ? # % or @ in the password, or give it in PGPASSWORD")
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, errors.New("--database has a port or an option that cannot be used: check sslmode, " +
			"the certificate files and connect_timeout")
	}
	settings := config.ConnConfig
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, connectTimeout)
	settings.RuntimeParams["application_name"] = cmp.Or(settings.RuntimeParams["application_name"], "parascope")
	return &Database{config}, nil
}

// String names the database without its password or options.
func (d *Database) String() string {
	c := d.config.ConnConfig
	return fmt.Sprintf("postgres://%s@%s/%s",
		c.User, net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))), cmp.Or(c.Database, c.User))
}

// Check connects once, and says what keeps the database from being used.
func (d *Database) Check(ctx context.Context) error {
	conn, err := d.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var (
		encoding string
		standby  bool
		schema   *string
	)
	switch err := conn.QueryRow(ctx, "SELECT current_setting('server_encoding'), pg_is_in_recovery(), current_schema()").
		Scan(&encoding, &standby, &schema); {
	case err != nil:
		return fmt.Errorf("%s: %w", d, err)
	case encoding != "UTF8":
		return fmt.Errorf("%s has the encoding %s, which cannot hold every language: "+
			"make one with createdb --encoding UTF8 --template template0", d, encoding)
	case standby:
		return fmt.Errorf("%s is a standby, which takes no writes: name the primary", d)
	case schema == nil:
		return fmt.Errorf("%s has no schema that this user may use: make the one that search_path names, or grant its use", d)
	}
	return nil
}

func (d *Database) connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, d.config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", d, explainRefusal(err))
	}
	if err := prepare(ctx, conn); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", d, err), conn.Close(ctx))
	}
	return conn, nil
}

func explainRefusal(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errors.New(refusal.Message + map[string]string{
			"28P01": ": check the password in the URL, or in PGPASSWORD",
			"3D000": ": make it with createdb, and the server will make the tables",
			"53300": ": raise max_connections, or run fewer workers",
		}[refusal.Code])
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%w: check the host and the port, and that PostgreSQL is running", cause.Err)
	}
	if pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it did not answer in time: check the host and the port")
	}
	return cmp.Or(errors.Unwrap(err), err)
}

func prepare(ctx context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
	_, err := conn.Exec(ctx, sessionSettings)
	return err
}

// Writer returns one connection, each of whose transactions waits until no other Writer, on any machine, has one.
func (d *Database) Writer() *sql.DB { return limit(sql.OpenDB(connector{d.connector(), true}), 1) }

// Readers returns connections that cannot write, each of whose transactions sees one moment.
func (d *Database) Readers(most int) *sql.DB {
	return limit(sql.OpenDB(connector{d.connector(), false}), most)
}

// Plain returns connections that behave as PostgreSQL does, for libraries that were written for it.
func (d *Database) Plain(most int) *sql.DB { return limit(sql.OpenDB(d.connector()), most) }

// Listeners returns the pool from which River takes a connection to hear of new jobs.
func (d *Database) Listeners(ctx context.Context) (*pgxpool.Pool, error) {
	config := d.config.Copy()
	config.MinConns, config.MaxConns, config.AfterConnect = 0, 1, prepare
	return pgxpool.NewWithConfig(ctx, config)
}

func (d *Database) connector() driver.Connector {
	return stdlib.GetConnector(*d.config.ConnConfig, stdlib.OptionAfterConnect(prepare))
}

func limit(pool *sql.DB, connections int) *sql.DB {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(idleLife)
	return pool
}

// IsDown says whether a statement failed for lack of a connection.
func IsDown(err error) bool {
	_, ok := errors.AsType[*pgconn.ConnectError](err)
	return ok
}

// IsFull says whether a statement failed because the database's disk is full.
func IsFull(err error) bool {
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == "53100"
}
