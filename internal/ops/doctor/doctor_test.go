package doctor

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/store"
	"parascope/internal/testenv"
)

func TestMain(m *testing.M) {
	neural.RunChildIfAsked()
	os.Exit(m.Run())
}

var check = testenv.Check

// withoutRuntime names a library that is absent, so that no check depends on what the machine has installed.
func withoutRuntime(t *testing.T) scorer.Config {
	return scorer.Config{Device: scorer.DeviceCPU, ORTLib: filepath.Join(t.TempDir(), "absent.so")}
}

func wantCheck(t *testing.T, checks []Check, name string, status Status, phrase string) {
	t.Helper()
	at := slices.IndexFunc(checks, func(c Check) bool { return c.Name == name })
	if at < 0 {
		t.Fatalf("there is no check of the %s in %v", name, checks)
	}
	if got := checks[at]; got.Status != status || !strings.Contains(got.Detail, phrase) {
		t.Errorf("got %v, want %s with %q", got, status, phrase)
	}
}

func openStore(t *testing.T, options store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), t.TempDir(), options)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(dir, name)) // a folder has none
		files[name] = string(content)
		return err
	}))
	return files
}

func TestANewDataDirectoryIsNotMade(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	checks := Examine(t.Context(), dir, store.Options{}, withoutRuntime(t))
	var names []string
	for _, c := range checks {
		names = append(names, c.Name)
	}
	if want := []string{"program", "engine", "runtime", "gpu", "disk", "database"}; !slices.Equal(names, want) {
		t.Errorf("checked %q, want %q", names, want)
	}
	wantCheck(t, checks, "program", OK, "of memory")
	wantCheck(t, checks, "runtime", Failed, "absent.so: there is no such file")
	wantCheck(t, checks, "gpu", OK, "the CPU was asked for")
	wantCheck(t, checks, "database", Warning, "The server will make one")
	if _, err := os.Stat(filepath.Dir(dir)); err == nil {
		t.Error("the folder was made")
	}
}

func TestAFileInPlaceOfTheDataDirectory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	checks := Examine(t.Context(), filepath.Join(file, "data"), store.Options{}, withoutRuntime(t))
	wantCheck(t, checks, "disk", Failed, file+" is a file")
}

func TestDatabase(t *testing.T) {
	writing := func(name, content string) func(*testing.T, *store.Store) {
		return func(t *testing.T, s *store.Store) {
			check(t, s.Close())
			path := filepath.Join(s.Dir(), name)
			check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			check(t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	running := func(statement string) func(*testing.T, *store.Store) {
		return func(t *testing.T, s *store.Store) {
			check(t, s.Writer.Exec(statement).Error)
			check(t, s.Close())
		}
	}
	const lastMigration = "(SELECT MAX(version_id) FROM goose_db_version)"
	for name, c := range map[string]struct {
		change func(*testing.T, *store.Store)
		status Status
		phrase string
	}{
		"sound":       {running("SELECT 1"), OK, "with every file that it names"},
		"an orphan":   {writing("datasets/abcdefghijkl", "x"), OK, "will set aside 1 file"},
		"a lost file": {running("UPDATE versions SET runner = 'files', hash = 'ab'"), Failed, "has lost (models/ab)"},
		"damaged":     {writing(store.DatabaseFile, strings.Repeat("not a database", 99)), Failed, "not a database"},
		"older": {
			running("DELETE FROM goose_db_version WHERE version_id = " + lastMigration), OK, "back it up and upgrade it",
		},
		"newer": {running("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)"), Failed, "newer"},
	} {
		t.Run(name, func(t *testing.T) {
			s := openStore(t, store.Options{})
			c.change(t, s)
			before := readTree(t, s.Dir())
			wantCheck(t, Examine(t.Context(), s.Dir(), store.Options{}, withoutRuntime(t)), "database", c.status, c.phrase)
			if !maps.Equal(readTree(t, s.Dir()), before) {
				t.Error("the data directory was changed")
			}
		})
	}
}

func TestBesideAServer(t *testing.T) {
	s := openStore(t, store.Options{})
	checks := Examine(t.Context(), s.Dir(), store.Options{}, withoutRuntime(t))
	wantCheck(t, checks, "database", OK, "a server is using it")
}

func TestBucket(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these file URLs are those of Unix")
	}
	ours, absent := "file://"+t.TempDir(), "file://"+filepath.Join(t.TempDir(), "absent")
	s := openStore(t, store.Options{Blobs: ours})
	examine := func(dir, bucket string) []Check {
		return Examine(t.Context(), dir, store.Options{Blobs: bucket}, withoutRuntime(t))
	}
	wantCheck(t, examine(s.Dir(), ours), "bucket", OK, "can be listed")
	wantCheck(t, examine(s.Dir(), absent+"?create=true"), "bucket", Warning, "the server will make it")
	checks := examine(s.Dir(), absent) // which the look before must not have made
	wantCheck(t, checks, "bucket", Failed, "there is no such bucket or folder")
	wantCheck(t, checks, "database", Warning, "its files could not be looked for")
	wantCheck(t, examine(openStore(t, store.Options{}).Dir(), ours), "database", Failed, "another installation")
}

func TestWithoutAnNVIDIADriver(t *testing.T) {
	if ortlib.HasNVIDIADriver() {
		t.Skip("this machine has an NVIDIA driver")
	}
	scoring := withoutRuntime(t)
	scoring.Device = scorer.DeviceAuto
	wantCheck(t, Examine(t.Context(), t.TempDir(), store.Options{}, scoring), "gpu", OK, "models run on the CPU")
	scoring.Device = scorer.DeviceCUDA
	wantCheck(t, Examine(t.Context(), t.TempDir(), store.Options{}, scoring), "gpu", Failed, "no NVIDIA driver")
}

func TestARuntimeIsMadeToCompute(t *testing.T) {
	library, err := ortlib.Find(t.Context(), ortlib.Options{Path: os.Getenv("DASHBOARD_ORT_LIB")})
	if err != nil {
		testenv.Unavailable(t, "ONNX Runtime: %v", err)
	}
	checks := Examine(t.Context(), t.TempDir(), store.Options{},
		scorer.Config{Device: scorer.DeviceCPU, ORTLib: library.Path})
	wantCheck(t, checks, "runtime", OK, "loads and computes, from "+library.Path)
}
