package backup

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/base/checksum"
	"parascope/internal/dataset"
	"parascope/internal/runs"
	"parascope/internal/store"
	"parascope/internal/testenv"
)

var check = testenv.Check

// dataDir makes a data directory with one dataset, and runs the statements on it.
func dataDir(t *testing.T, name string, statements ...string) string {
	s, err := store.Open(t.Context(), t.TempDir(), store.Options{})
	check(t, err)
	data := &dataset.Dataset{
		Sentences: []string{name, "b"}, Pairs: []dataset.Pair{{A: 0, B: 1}}, Parts: []dataset.Part{{Name: name, Pairs: 1}},
	}
	_, err = runs.NewCatalog(s).CreateDataset(t.Context(), runs.DatasetDetails{Name: name}, "test", data)
	check(t, err)
	for _, statement := range statements {
		check(t, s.Writer.Exec(statement).Error)
	}
	check(t, s.Close())
	return s.Dir()
}

func datasetIn(t *testing.T, dir string) string {
	s, err := store.Open(t.Context(), dir, store.Options{})
	check(t, err)
	defer s.Close()
	catalog := runs.NewCatalog(s)
	records, err := catalog.FindDatasets(t.Context())
	check(t, err)
	data, err := catalog.LoadDataset(&records[0])
	check(t, err)
	return data.Sentences[0]
}

type contents map[string]string

func readTree(t *testing.T, dir string) contents {
	all := contents{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "lock" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		all[name] = string(text)
		return err
	}))
	return all
}

// pack makes an archive by hand, whose manifest is true of signed.
func pack(t *testing.T, files, signed contents, extra ...*tar.Header) []byte {
	manifest := Manifest{Format: format, Files: map[string]checksum.File{}}
	for name, text := range signed {
		manifest.Files[name] = checksum.File{Bytes: int64(len(text)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}
	}
	text, err := json.Marshal(manifest)
	check(t, err)
	all := contents{manifestFile: string(text)}
	maps.Copy(all, files)
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		check(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(all[name]))}))
		_, err := io.WriteString(archive, all[name])
		check(t, err)
	}
	for _, header := range extra {
		check(t, archive.WriteHeader(header))
	}
	_ = archive.Close() // an extra header may promise what never comes
	return packed.Bytes()
}

func (c contents) with(name, text string) contents {
	changed := maps.Clone(c)
	if changed[name] = text; text == "" {
		delete(changed, name)
	}
	return changed
}

func write(t *testing.T, dir, name string) string {
	path := filepath.Join(t.TempDir(), name)
	_, err := Write(t.Context(), dir, path, "test")
	check(t, err)
	return path
}

func TestRestoreKeepsWhatItReplaces(t *testing.T) {
	for _, name := range []string{"backup.tar", "backup.tar.gz"} {
		path, dir := write(t, dataDir(t, "new"), name), dataDir(t, "old")
		if beside, _ := os.ReadDir(filepath.Dir(path)); len(beside) != 1 {
			t.Errorf("the backup left %v", beside)
		}
		if _, err := Restore(t.Context(), path, dir, false); !errors.Is(err, store.ErrHasData) {
			t.Errorf("error = %v", err)
		}
		restored, err := Restore(t.Context(), path, dir, true)
		check(t, err)
		if now, kept := datasetIn(t, dir), datasetIn(t, restored.Kept); now != "new" || kept != "old" {
			t.Errorf("the directory holds %q, and %q was kept", now, kept)
		}
	}
}

func TestABadBackupReplacesNothing(t *testing.T) {
	good := readTree(t, dataDir(t, "new"))
	database, pairs := good[store.DatabaseFile], slices.Sorted(maps.Keys(good))[0]
	resigned := func(files contents) []byte { return pack(t, files, files) }
	page := len(database) / 4096 / 2 * 4096
	dir := dataDir(t, "old")
	before := readTree(t, dir)

	for _, c := range []struct {
		want    string
		archive []byte
	}{
		{"this is not a backup", nil},
		{"this is not a backup", []byte("sentence1,sentence2\n")},
		{"cut short", resigned(good)[:5000]},
		{"does not match its checksum", pack(t, good.with(pairs, good[pairs]+"x"), good)},
		{"it lacks " + pairs, pack(t, good.with(pairs, ""), good)},
		{"it lacks parascope.db", resigned(good.with(store.DatabaseFile, ""))},
		{"its manifest does not list", pack(t, good.with("datasets/more", "x"), good)},
		{"its database needs " + pairs, resigned(good.with(pairs, ""))},
		{"the database is damaged",
			resigned(good.with(store.DatabaseFile, database[:page]+strings.Repeat("x", 4096)+database[page+4096:]))},
		{"not a database", resigned(good.with(store.DatabaseFile, strings.Repeat("x", 4096)))},
		{"refer to rows that are not there",
			resigned(readTree(t, dataDir(t, "new", "PRAGMA foreign_keys = off", "DELETE FROM models")))},
		{"not one of Parascope's", resigned(readTree(t, dataDir(t, "new", "DROP TABLE goose_db_version")))},
		{"a newer release wrote this database",
			resigned(readTree(t, dataDir(t, "new", "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)")))},
		{"a newer release wrote this backup", pack(t, good.with(manifestFile, `{"format": 2}`), good)},
		{"no file of a data directory", resigned(good.with("datasets/../../escaped", "x"))},
		{"no file of a data directory", resigned(good.with(`datasets/..\..\escaped`, "x"))},
		{"no file of a data directory", resigned(good.with(filepath.Join(dir, "escaped"), "x"))},
		{"no file of a data directory", resigned(good.with("parascope.db-wal", "x"))},
		{"no file of a data directory",
			pack(t, good, good, &tar.Header{Name: "models/link", Typeflag: tar.TypeSymlink, Linkname: dir})},
		{"twice", pack(t, good, good, &tar.Header{Name: pairs})},
		{"and the disk has", pack(t, good, good, &tar.Header{Name: "models/huge", Size: 1 << 60})},
	} {
		path := filepath.Join(t.TempDir(), "backup")
		check(t, os.WriteFile(path, c.archive, 0o600))
		if _, err := Restore(t.Context(), path, dir, true); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v, want %q", err, c.want)
		}
		if !maps.Equal(readTree(t, dir), before) {
			t.Fatalf("%s: the data directory changed", c.want)
		}
	}
}

func TestNoDamageToABackupChangesWhatIsRestored(t *testing.T) {
	path := write(t, dataDir(t, "new"), "backup.tar.gz")
	whole, err := os.ReadFile(path)
	check(t, err)
	want, err := Verify(t.Context(), path)
	check(t, err)
	rapid.Check(t, func(r *rapid.T) {
		at, damaged := rapid.IntRange(0, len(whole)-1).Draw(r, "at"), slices.Clone(whole)
		if damaged[at] ^= 1 << rapid.IntRange(0, 7).Draw(r, "bit"); rapid.Bool().Draw(r, "cut") {
			damaged = whole[:at]
		}
		check(t, os.WriteFile(path, damaged, 0o600))
		if got, err := Verify(t.Context(), path); err == nil &&
			(len(damaged) < len(whole) || !maps.Equal(got.Files, want.Files)) {
			r.Fatalf("verified %+v", got)
		}
	})
}

func TestRestoreWaitsForTheServerToStop(t *testing.T) {
	dir := dataDir(t, "old")
	s, err := store.Open(t.Context(), dir, store.Options{})
	check(t, err)
	defer s.Close()
	if _, err := Restore(t.Context(), write(t, dir, "backup.tar"), dir, true); !errors.Is(err, store.ErrInUse) {
		t.Errorf("error = %v", err)
	}
}

func TestADatabaseAloneIsRestoredAmongItsFiles(t *testing.T) {
	dir, path := dataDir(t, "pairs"), filepath.Join(t.TempDir(), "before-upgrade.db")
	check(t, os.WriteFile(path, []byte(readTree(t, dir)[store.DatabaseFile]), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, store.DatabaseFile), []byte("ruined"), 0o600))
	if _, err := Restore(t.Context(), path, t.TempDir(), false); err == nil ||
		!strings.Contains(err.Error(), "without its datasets") {
		t.Errorf("error = %v", err)
	}
	_, err := Restore(t.Context(), path, dir, true)
	if check(t, err); datasetIn(t, dir) != "pairs" {
		t.Error("the dataset is another")
	}
}

func TestALostFileDoesNotCostTheRestItsBackup(t *testing.T) {
	dir := dataDir(t, "pairs")
	check(t, os.RemoveAll(filepath.Join(dir, store.DatasetFiles)))
	restored, err := Restore(t.Context(), write(t, dir, "backup.tar"), t.TempDir(), false)
	if check(t, err); len(restored.Manifest.Missing) != 1 {
		t.Errorf("missing = %v", restored.Manifest.Missing)
	}
}
