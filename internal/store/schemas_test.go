package store

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv/services"
)

// Each pair of queries describes one table in the same words, from SQLite's catalog and from PostgreSQL's.
var descriptions = [][2]string{
	{
		`SELECT 'column ' || name || ' ' || CASE type WHEN 'TEXT' THEN 'text C' WHEN 'INTEGER' THEN 'bigint' WHEN 'REAL' THEN 'double precision'
			WHEN 'DATETIME' THEN 'timestamp with time zone' WHEN 'BLOB' THEN 'bytea' ELSE lower(type) END ||
			CASE WHEN "notnull" OR pk > 0 THEN ' not null' ELSE '' END || COALESCE(' default ' || lower(dflt_value), '') || ' at ' || (cid + 1)
		FROM pragma_table_info($1)`,
		`SELECT 'column ' || column_name || ' ' || data_type || COALESCE(' ' || collation_name, '') ||
			CASE is_nullable WHEN 'NO' THEN ' not null' ELSE '' END || COALESCE(' default ' || replace(column_default, '::text', ''), '') || ' at ' ||
			ROW_NUMBER() OVER (ORDER BY ordinal_position)
		FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = $1`,
	},
	{
		`SELECT CASE WHEN "unique" THEN 'unique ' ELSE 'index ' END || (SELECT group_concat(name, ', ' ORDER BY seqno) FROM pragma_index_info(list.name) WHERE name <> 'search')
		FROM pragma_index_list($1) list`,
		`SELECT CASE WHEN indexdef LIKE 'CREATE UNIQUE%' THEN 'unique ' ELSE 'index ' END || substring(indexdef FROM '\((.*)\)')
		FROM pg_indexes WHERE schemaname = current_schema() AND tablename = $1`,
	},
	{
		`SELECT 'FOREIGN KEY (' || group_concat("from", ', ' ORDER BY seq) || ') REFERENCES ' || "table" || '(' || group_concat("to", ', ' ORDER BY seq) || ')' ||
			CASE on_delete WHEN 'NO ACTION' THEN '' ELSE ' ON DELETE ' || on_delete END
		FROM pragma_foreign_key_list($1) GROUP BY id`,
		`SELECT replace(pg_get_constraintdef(oid), ' DEFERRABLE', ` +
			`'') FROM pg_constraint WHERE contype = 'f' AND conrelid = $1::text::regclass`,
	},
}

var (
	allowedValues = regexp.MustCompile(`CHECK \(+(\w+) (?:IN|= ANY) \(([^)]*)\)`)
	quotedWord    = regexp.MustCompile(`'\w+'`)
	checkQueries  = [2]string{
		"SELECT sql FROM sqlite_schema WHERE name = $1",
		"SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'c' AND conrelid = $1::text::regclass",
	}
)

func describeSchema(t *testing.T, s *Store, side int) (facts []string) {
	for _, table := range values(t, s, s.dialect().tables) {
		if strings.HasPrefix(table, "river_") || strings.HasPrefix(table, "sqlite_") || table == gooseTable {
			continue
		}
		for _, queries := range descriptions {
			for _, fact := range values(t, s, queries[side], table) {
				facts = append(facts, table+": "+strings.ReplaceAll(fact, `"`, ""))
			}
		}
		for _, match := range allowedValues.FindAllStringSubmatch(strings.Join(values(t, s, checkQueries[side], table), "\n"),
			-1) {
			facts = append(facts, fmt.Sprint(table, ": ", match[1], " in ", quotedWord.FindAllString(match[2], -1)))
		}
	}
	return facts
}

func TestBothDatabasesHaveTheSameTables(t *testing.T) {
	t.Parallel()
	sides := [2][]string{
		describeSchema(t, mustOpen(t, t.TempDir()), 0),
		describeSchema(t, asServer.must(t, t.TempDir(), Options{Database: services.Postgres(t)}), 1),
	}
	for side, facts := range sides {
		for _, fact := range facts {
			if !slices.Contains(sides[1-side], fact) {
				t.Errorf("only %s has %s", []string{"SQLite", "PostgreSQL"}[side], fact)
			}
		}
	}
	for _, known := range []string{
		"runs: column threshold double precision not null at 4", "versions: unique model_id, number",
		"accounts: role in ['viewer' 'member' 'admin']",
	} {
		if !slices.Contains(sides[0], known) {
			t.Errorf("the description lacks %s", known)
		}
	}
}

func TestEveryLaterMigrationHasATwin(t *testing.T) {
	later := func(d dialect) (names []string) {
		all, err := fs.Glob(embeddedMigrations, d.folder+"/*")
		check(t, err)
		for _, name := range all {
			if name = path.Base(name); name >= "00010" {
				names = append(names, name)
			}
		}
		return names
	}
	if ours, twins := later(sqliteDialect), later(postgresDialect); len(ours) == 0 || !slices.Equal(ours, twins) {
		t.Errorf("SQLite has %v, and PostgreSQL %v", ours, twins)
	}
}
