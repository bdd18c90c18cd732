package store_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mattn/go-sqlite3"

	"parascope/internal/dataset"
	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/store"
	"parascope/internal/testenv"
)

var check = testenv.Check

type event struct{ call, path string }

// watchedDisk records the calls that reach the disk, and can fail one of them.
type watchedDisk struct {
	store.OS
	events []event
	failAt int // the number of the event, from 1
}

func (d *watchedDisk) do(call, path string, work func() error) error {
	if d.events = append(d.events, event{call, path}); len(d.events) == d.failAt {
		return &fs.PathError{Op: call, Path: path, Err: syscall.ENOSPC}
	}
	return work()
}

type watchedFile struct {
	io.WriteCloser
	disk *watchedDisk
	path string
}

func (f watchedFile) Write(data []byte) (n int, err error) {
	err = f.disk.do("write", f.path, func() error { n, err = f.WriteCloser.Write(data); return err })
	return n, err
}

func (d *watchedDisk) Create(path string) (file io.WriteCloser, err error) {
	err = d.do("create", path, func() error { file, err = d.OS.Create(path); return err })
	return watchedFile{file, d, path}, err
}

func (d *watchedDisk) Link(from, to string) error {
	return d.do("write", to, func() error { return d.OS.Link(from, to) })
}

func (d *watchedDisk) Sync(path string) error {
	return d.do("sync", path, func() error { return d.OS.Sync(path) })
}

func (d *watchedDisk) Rename(from, to string) error {
	return d.do("rename", from, func() error { return d.OS.Rename(from, to) })
}

// openWatched returns a catalog whose commits are recorded among the calls to its disk.
func openWatched(t *testing.T) (*runs.Catalog, *watchedDisk) {
	disk := &watchedDisk{}
	s, err := store.Open(t.Context(), t.TempDir(), store.Options{Files: disk})
	check(t, err)
	t.Cleanup(func() { s.Close() })
	conn, err := s.WriterSQL.Conn(t.Context())
	check(t, err)
	defer conn.Close()
	check(t, conn.Raw(func(raw any) error {
		raw.(*sqlite3.SQLiteConn).RegisterCommitHook(func() int {
			disk.events = append(disk.events, event{call: "commit"})
			return 0
		})
		return nil
	}))
	disk.events = nil
	return runs.NewCatalog(s), disk
}

// uploads store something and return where it lies.
var uploads = map[string]func(*testing.T, *runs.Catalog) (string, error){
	"dataset": func(t *testing.T, catalog *runs.Catalog) (string, error) {
		data := &dataset.Dataset{
			Sentences: []string{"a", "b"}, Pairs: []dataset.Pair{{A: 0, B: 1}}, Parts: []dataset.Part{{Name: "p", Pairs: 1}},
		}
		record, err := catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "pairs"}, "test", data)
		if err != nil {
			return "", err
		}
		return catalog.Store().Path(store.DatasetFiles, record.ID), nil
	},
	"model from elsewhere": func(t *testing.T, catalog *runs.Catalog) (string, error) {
		return addModel(t, catalog, modeltest.Tiny(t, "bert-bi"))
	},
	"uploaded model": func(t *testing.T, catalog *runs.Catalog) (string, error) {
		temp, err := catalog.Store().TempDir()
		check(t, err)
		defer os.RemoveAll(temp)
		check(t, os.CopyFS(temp, os.DirFS(modeltest.Tiny(t, "bert-bi"))))
		return addModel(t, catalog, temp)
	},
}

func addModel(t *testing.T, catalog *runs.Catalog, dir string) (string, error) {
	opened, err := model.Open(dir, model.Options{})
	check(t, err)
	version, err := catalog.CreateVersion(t.Context(), runs.NewVersion{Name: "tiny"}, opened, nil)
	if err != nil {
		return "", err
	}
	return catalog.Store().Path(store.ModelFiles, version.Hash), nil
}

func TestFilesAreWrittenSyncedRenamedAndSyncedBeforeTheirRowCommits(t *testing.T) {
	for name, upload := range uploads {
		t.Run(name, func(t *testing.T) {
			catalog, disk := openWatched(t)
			stored, err := upload(t, catalog)
			check(t, err)

			renamed := slices.IndexFunc(disk.events, func(e event) bool { return e.call == "rename" })
			staged, before := disk.events[renamed].path, disk.events[:renamed]
			want := []event{{"sync", filepath.Dir(stored)}, {"sync", catalog.Store().Dir()}, {call: "commit"}}
			if got := disk.events[renamed+1:]; !slices.Equal(got, want) || slices.Contains(before, event{call: "commit"}) {
				t.Errorf("after the rename came %v, want %v and no earlier commit", got, want)
			}
			check(t, filepath.WalkDir(stored, func(path string, entry fs.DirEntry, err error) error {
				path = staged + strings.TrimPrefix(path, stored)
				synced := slices.Index(before, event{"sync", path})
				written := func(e event) bool { return e.call != "sync" && (e.path == path || filepath.Dir(e.path) == path) }
				if synced < 0 || slices.ContainsFunc(before[synced:], written) ||
					!entry.IsDir() && !slices.ContainsFunc(before, written) {
					t.Errorf("%s was not written and then synced before the rename: %v", path, before)
				}
				return err
			}))
		})
	}
}

func TestEveryWritingConnectionSyncsItsCommits(t *testing.T) {
	catalog, _ := openWatched(t)
	beside, err := store.Attach(t.Context(), catalog.Store().Dir(), store.Options{})
	check(t, err)
	defer beside.Close()
	for _, s := range []*store.Store{catalog.Store(), beside} {
		s.WriterSQL.SetMaxIdleConns(0) // so that each pragma is asked of a new connection
		for pragma, want := range map[string]string{"synchronous": "2", "journal_mode": "wal", "fullfsync": "1"} {
			var got string
			if check(t, s.WriterSQL.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got)); got != want {
				t.Errorf("%s = %s, want %s", pragma, got, want)
			}
		}
	}
}

func checkEmpty(t *testing.T, catalog *runs.Catalog) {
	t.Helper()
	left, _ := filepath.Glob(filepath.Join(catalog.Store().Dir(), "*", "*"))
	var rows int
	check(t,
		catalog.Store().
			Reader.Raw("SELECT (SELECT COUNT(*) FROM datasets) + (SELECT COUNT(*) FROM versions WHERE id <> 'bow')").
			Scan(&rows).Error)
	if len(left) > 0 || rows > 0 {
		t.Fatalf("%d rows and these files are left: %v", rows, left)
	}
}

func TestADiskThatFillsAtAnyCallFailsOnlyThatUpload(t *testing.T) {
	for _, name := range []string{"dataset", "model from elsewhere"} {
		catalog, disk := openWatched(t)
		for disk.failAt = 1; ; disk.failAt++ {
			disk.events = nil
			_, err := uploads[name](t, catalog)
			if err == nil {
				break
			}
			if !store.IsFull(err) {
				t.Fatalf("%s, at %v: %v", name, disk.events[disk.failAt-1], err)
			}
			checkEmpty(t, catalog)
		}
		if last := disk.events[len(disk.events)-1]; disk.failAt != len(disk.events) || last.call != "commit" {
			t.Errorf("%s succeeded although call %d of %v failed", name, disk.failAt, disk.events)
		}
	}
}

func TestAFullDatabaseIsKnownAsFullAndWorksOnceThereIsRoom(t *testing.T) {
	catalog, _ := openWatched(t)
	writer := catalog.Store().Writer
	check(t, writer.Exec("PRAGMA max_page_count = 1").Error) // which SQLite raises to the present size
	grow := func() error { return writer.Exec("UPDATE versions SET notes = ?", strings.Repeat("x", 1<<20)).Error }
	if err := grow(); !store.IsFull(err) {
		t.Errorf("error = %v", err)
	}
	check(t, writer.Exec("PRAGMA max_page_count = 100000").Error)
	check(t, grow())
	if err := writer.Exec("no such statement").Error; store.IsFull(err) || store.IsFull(errors.New("other")) {
		t.Error("another error passes for a full disk")
	}
}

// Each call of a restore fails in turn, which stops it where a crash could. The next start must find
// one whole set of data.
func TestARestoreThatStopsAnywhereLeavesTheOldDataOrTheNew(t *testing.T) {
	fill := func(dir, mark string) error {
		s, err := store.Open(t.Context(), dir, store.Options{})
		check(t, err)
		return errors.Join(
			s.PutFile(store.DatasetFiles, "mark", func(w io.Writer) error { _, err := io.WriteString(w, mark); return err }),
			s.Writer.Exec("UPDATE versions SET notes = ?", mark).Error, s.Close(),
			os.Remove(filepath.Join(dir, "lock")), os.Remove(filepath.Join(dir, "tmp")))
	}
	read := func(dir string) (mark string) {
		s, err := store.Open(t.Context(), dir, store.Options{})
		check(t, err)
		defer s.Close()
		check(t, s.Reader.Raw("SELECT notes FROM versions").Scan(&mark).Error)
		if file, err := os.ReadFile(s.Path(store.DatasetFiles, "mark")); string(file) != mark {
			t.Fatalf("the database is %q, and the files are %q (%v)", mark, file, err)
		}
		return mark
	}
	old, fresh := t.TempDir(), t.TempDir()
	check(t, errors.Join(fill(old, "old"), fill(fresh, "new")))

	outcomes := map[string]int{}
	for failAt, failed := 1, true; failed; failAt++ {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(old)))
		_, err := store.Restore(t.Context(), dir, true, store.Options{Files: &watchedDisk{failAt: failAt}},
			func(staged string) error { return os.CopyFS(staged, os.DirFS(fresh)) })
		mark := read(dir)
		outcomes[mark]++
		kept, _ := filepath.Glob(filepath.Join(dir, "backups", "before-restore-*"))
		if failed = err != nil; mark == "old" && !failed || mark == "new" && (len(kept) != 1 || read(kept[0]) != "old") {
			t.Errorf("failing call %d gave %v, the %s data, and kept %v", failAt, err, mark, kept)
		}
	}
	if outcomes["old"] < 3 || outcomes["new"] < 10 {
		t.Errorf("outcomes = %v", outcomes)
	}
}
