package postgres

import (
	"context"
	"time"
)

// Rewrite writes tables anew without their deleted rows, and so the planner's statistics, which hold samples of them.
// It gives way to a long reader, such as a backup, and then leaves traces. The names must be quoted.
func (d *Database) Rewrite(ctx context.Context, tables []string) error {
	conn, err := d.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	each := func(command string, tables []string) error {
		for _, table := range tables {
			if _, err := conn.Exec(ctx, command+" "+table); err != nil && !isLockTimeout(err) {
				return err
			}
		}
		return nil
	}
	// All other use of a table queues behind a wait for it.
	if _, err := conn.Exec(ctx, "SET lock_timeout = '1s'; SET statement_timeout = 0"); err != nil {
		return err
	}
	if err := each("ANALYZE", tables); err != nil {
		return err
	}
	// A deleted row is copied too while any transaction that is older than its deletion goes on.
	var now string
	if err := conn.QueryRow(ctx, "SELECT pg_current_xact_id()::xid::text").Scan(&now); err != nil {
		return err
	}
	const olderGoOn = `SELECT EXISTS (SELECT 1 FROM pg_stat_activity WHERE age(backend_xid) > age($1::text::xid)
		OR datname = current_database() AND age(backend_xmin) > age($1::text::xid))`
	deadline := time.Now().Add(20 * time.Second)
	for waiting := true; waiting && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err := conn.QueryRow(ctx, olderGoOn, now).Scan(&waiting); err != nil {
			return err
		}
	}
	return each("VACUUM FULL", append(tables, "pg_statistic"))
}
