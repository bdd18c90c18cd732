package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// backupFolder holds what an upgrade or a restore would otherwise have overwritten.
const backupFolder = "backups"

// migrate brings our tables and River's up to date, having first copied a database that holds anything.
func (s *Store) migrate(ctx context.Context) error {
	schema, err := sqliteDialect.knownSchema(ctx, s.WriterSQL)
	if err != nil || schema.Pending == 0 {
		return err
	}
	if schema.Stored == 0 {
		return sqliteDialect.applyMigrations(ctx, s.WriterSQL)
	}
	name := filepath.Join(backupFolder, fmt.Sprintf("before-upgrade-from-schema-%d.db", schema.Stored))
	if err := s.keepCopy(ctx, name); err != nil {
		return fmt.Errorf("the database needs an upgrade, which was not begun because its backup failed: %w", err)
	}
	kept := filepath.Join(s.dir, name)
	s.log.Info("upgrading the database", "from", schema.Stored, "to", schema.Known, "backup", kept)
	if err := sqliteDialect.applyMigrations(ctx, s.WriterSQL); err != nil {
		return fmt.Errorf("%w. That step was undone, and the database from before the upgrade is kept as %s", err, kept)
	}
	return nil
}

func (s *Store) keepCopy(ctx context.Context, name string) error {
	temp, err := s.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	staged := filepath.Join(temp, name)
	if err := os.Mkdir(filepath.Dir(staged), 0o700); err != nil {
		return err
	}
	if err := copyDatabase(ctx, s.WriterSQL, staged); err != nil {
		return err
	}
	if err := s.files.Sync(staged); err != nil {
		return err
	}
	return errors.Join(s.move(name, temp, s.dir), s.files.Sync(s.dir))
}
