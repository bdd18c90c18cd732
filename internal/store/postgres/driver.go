package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// A process that freezes within a transaction must not hold up all the others for good.
var lockForWriting = "SET LOCAL idle_in_transaction_session_timeout = '60s'; SELECT pg_advisory_xact_lock(" +
	writing.key() + ")"

type connector struct {
	driver.Connector
	writes bool
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	made := conn{opened.(*stdlib.Conn), c.writes}
	if !c.writes {
		if _, err := made.pgx().Exec(ctx, "SET default_transaction_read_only = on"); err != nil {
			return nil, errors.Join(err, opened.Close())
		}
	}
	return made, nil
}

type conn struct {
	*stdlib.Conn
	writes bool
}

func (c conn) pgx() *pgx.Conn { return c.Conn.Conn() }

func (c conn) BeginTx(ctx context.Context, _ driver.TxOptions) (driver.Tx, error) {
	if !c.writes {
		return c.Conn.BeginTx(ctx,
			driver.TxOptions{Isolation: driver.IsolationLevel(sql.LevelRepeatableRead), ReadOnly: true})
	}
	// At any higher level, the transaction would see the moment before it waited for its turn.
	tx, err := c.Conn.BeginTx(ctx, driver.TxOptions{Isolation: driver.IsolationLevel(sql.LevelReadCommitted)})
	if err != nil {
		return nil, err
	}
	if _, err := c.pgx().Exec(ctx, lockForWriting); err != nil {
		_ = tx.Rollback() // if this fails too, the pool drops the connection
		return nil, err
	}
	return tx, nil
}

// CheckNamedValue converts an argument as database/sql does for SQLite, and leaves to pgx what that cannot take.
func (conn) CheckNamedValue(argument *driver.NamedValue) error {
	if plain, err := driver.DefaultParameterConverter.ConvertValue(argument.Value); err == nil {
		argument.Value = storable(plain)
	}
	return nil
}

func storable(value any) any {
	switch value := value.(type) {
	case string:
		return escape(value)
	case float64:
		if math.IsNaN(value) { // as SQLite has it; PostgreSQL would sort it above every number
			return nil
		}
	}
	return value
}

func (c conn) QueryContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Rows, error) {
	found, err := c.Conn.QueryContext(ctx, query, arguments)
	if err != nil {
		return nil, err
	}
	return rows{found.(*stdlib.Rows)}, nil
}

type rows struct{ *stdlib.Rows }

func (r rows) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return err
	}
	for i, value := range values {
		if text, ok := value.(string); ok && hasEscapes(text) {
			values[i] = unescape(text)
		}
	}
	return nil
}

// Copy adds rows to a table in bulk, within any transaction that a Writer's connection has open. next
// returns nil at the end.
func Copy(ctx context.Context, writer *sql.Conn, table string, columns []string, next func() ([]any, error)) error {
	return writer.Raw(func(raw any) error {
		_, err := raw.(conn).pgx().CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
			row, err := next()
			for i := range row {
				row[i] = storable(row[i])
			}
			return row, err
		}))
		return err
	})
}

// PostgreSQL's text holds neither NUL nor broken UTF-8, which users' files and URLs do. Each such byte is stored as
// mark and two hex digits, as are the bytes of mark itself. Unicode sets it aside for a program's own use.
const mark = "\uFDD0"

func hasEscapes(text string) bool { return strings.Contains(text, mark) }

func escape(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") && !hasEscapes(text) {
		return text
	}
	var out []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 || text[:size] == mark {
			for i := range size {
				out = hex.AppendEncode(append(out, mark...), []byte{text[i]})
			}
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}

// escapedByte leaves alone a mark that something else wrote, without the digits.
var escapedByte = regexp.MustCompile(mark + "[[:xdigit:]]{2}")

func unescape(text string) string {
	return escapedByte.ReplaceAllStringFunc(text, func(escaped string) string {
		value, _ := hex.DecodeString(escaped[len(mark):]) // which matched as hex
		return string(value)
	})
}
