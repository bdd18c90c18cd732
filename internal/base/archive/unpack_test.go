package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func TestUnpackKeepsTheModelAndNothingElse(t *testing.T) {
	for format, pack := range packers {
		got, err := unpack(t, pack(t,
			item{name: "./", mode: fs.ModeDir},
			plain("./model/config.json", "{}"),
			plain(`model\1_Pooling\config.json`, "pool"),
			plain("model/.gitattributes", ""),
			plain("model/.DS_Store", "x"),
			plain("model/._model.safetensors", "x"),
			plain("model/Icon\r", ""),
			plain("__MACOSX/model/config.json", "x"),
			item{"model/.git/HEAD", "refs/main", fs.ModeSymlink},
		), Limits{})
		want := map[string]string{
			"model/config.json": "{}", "model/1_Pooling/config.json": "pool", "model/.gitattributes": "",
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", format, got, err)
		}
	}
}

func TestAnyFolderSurvivesPacking(t *testing.T) {
	folders := rapid.MapOfN(rapid.StringMatching(`([a-cé日 ]{1,60}d/){0,4}[a-z]{1,8}\.json`),
		rapid.StringN(0, 700, -1), 1, 8)
	for seed := range 25 {
		want := folders.Example(seed)
		var items []item
		for _, name := range slices.Sorted(maps.Keys(want)) {
			items = append(items, plain(name, want[name]))
		}
		for format, pack := range packers {
			if got, err := unpack(t, pack(t, items...), Limits{}); err != nil || !maps.Equal(got, want) {
				t.Errorf("seed %d, %s: got %v, %v", seed, format, got, err)
			}
		}
	}
}

func TestUnpackRefusesBadEntries(t *testing.T) {
	for format, pack := range packers {
		for phrase, bad := range map[string]item{
			`holds ".."`:             plain("../escape", "x"),
			"absolute path":          plain(filepath.Join(t.TempDir(), "escape"), "x"),
			"tar -h":                 {"model/link", "..", fs.ModeSymlink},
			"special file":           {name: "model/disk", mode: fs.ModeDevice},
			`"model/a" occurs twice`: plain(`model\a`, "x"),
			"occurs twice":           plain("model/a/b", "x"),
		} {
			t.Run(format+" "+phrase, func(t *testing.T) {
				wantRefusal(t, pack(t, plain("model/a", "x"), bad), Limits{}, phrase)
			})
		}
		wantRefusal(t, pack(t, plain(".DS_Store", "x")), Limits{}, "holds no files")
	}
}

func TestHardLinksBecomeCopies(t *testing.T) {
	packed := packTar(t, plain("./a", "text"), item{"b", "./a", hardLink}, item{"a", "a", hardLink})
	if got, err := unpack(t, packed, Limits{}); err != nil ||
		!maps.Equal(got, map[string]string{"a": "text", "b": "text"}) {
		t.Errorf("got %v, %v", got, err)
	}
	wantRefusal(t, packed, Limits{Bytes: 7}, "--max-unpacked")
	wantRefusal(t, packTar(t, item{"b", "../upload", hardLink}), Limits{}, "not one of its files")
}

func TestLimits(t *testing.T) {
	for format, pack := range packers {
		packed := pack(t, plain("m/a", "12345"), plain("m/b", "12345"), plain(".git/big", "12345"))
		if _, err := unpack(t, packed, Limits{Bytes: 10, Files: 3}); err != nil {
			t.Errorf("%s at its limits: %v", format, err)
		}
		for phrase, limits := range map[string]Limits{"raise --max-unpacked": {Bytes: 9}, "more than 2 files": {Files: 2}} {
			if _, err := unpack(t, packed, limits); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), phrase) {
				t.Errorf("%s: got %v, want ErrTooLarge with %q", format, err, phrase)
			}
		}
	}
}

// The first bombs have headers and no content, so they can only be refused by name before any of it is read.
func TestBombsAreRefused(t *testing.T) {
	claim := func(size uint64) []byte { return rawZip(t, zip.FileHeader{Name: "a", UncompressedSize64: size}, "") }
	wantRefusal(t, claim(1<<50), Limits{}, "raise --max-unpacked")
	wantRefusal(t, claim(1<<63), Limits{}, "raise --max-unpacked")
	wantRefusal(t, claim(1<<30), Limits{}, "100 times its size")

	header := func(name string) []byte {
		var packed bytes.Buffer
		must(t, tar.NewWriter(&packed).WriteHeader(&tar.Header{Name: name, Size: 1 << 30}))
		return gzipped(t, packed.Bytes())
	}
	wantRefusal(t, header("a"), Limits{}, "100 times its size")
	zeros := bytes.Repeat(gzipped(t, make([]byte, 1<<20)), 300)
	wantRefusal(t, append(header(".git/ignored"), zeros...), Limits{}, "100 times its size")

	wantRefusal(t, rawZip(t, zip.FileHeader{Name: "a", UncompressedSize64: 1}, "more than it said"), Limits{}, "damaged")
	var longNames []item
	for i := range 300 {
		longNames = append(longNames, item{name: fmt.Sprint(i, strings.Repeat("a", 60_000), "/"), mode: fs.ModeDir})
	}
	wantRefusal(t, packZip(t, longNames...), Limits{}, "far more files")
}

func TestUnreadableArchivesAreExplained(t *testing.T) {
	wantRefusal(t, rawZip(t, zip.FileHeader{Name: "a", Flags: zipEncrypted}, "x"), Limits{}, "without a password")
	wantRefusal(t, rawZip(t, zip.FileHeader{Name: "a", Method: 9}, "x"), Limits{}, "other than Deflate")
	wantRefusal(t, rawZip(t, zip.FileHeader{Name: "a", UncompressedSize64: 1, CRC32: 1}, "x"), Limits{}, "damaged")

	packed := packers["tar.gz"](t, plain("a", "x"))
	if _, err := unpack(t, append(slices.Clone(packed), make([]byte, 100)...), Limits{}); err != nil {
		t.Errorf("padding after the end: %v", err)
	}
	packed[len(packed)-8] ^= 1
	wantRefusal(t, packed, Limits{}, "damaged")
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	for format, pack := range packers {
		packed := pack(t, plain("a", strings.Repeat("weights ", 64)), plain("b", "{}"))
		step := 3
		if format == "tar" {
			step = HeadBytes / 4
		}
		for size := 0; size < len(packed); size += step {
			phrase := "not a zip"
			if is, _ := Is(save(t, packed[:size])); is {
				phrase = "truncated"
			}
			t.Run(fmt.Sprint(format, " ", size), func(t *testing.T) { wantRefusal(t, packed[:size], Limits{}, phrase) })
		}
	}
}

func TestFailureLeavesTheFolderAsItWas(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "kept"), []byte("old"), 0o644))
	must(t, os.Symlink(outside, filepath.Join(dir, "link")))
	for _, name := range []string{"kept", "link/x", "link/a/x"} {
		if err := Unpack(t.Context(), save(t, packZip(t, plain("new/a", "x"), plain(name, "new"))), dir,
			Limits{}); err == nil {
			t.Errorf("%s was written", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for format, pack := range packers {
		if err := Unpack(ctx, save(t, pack(t, plain("a", "x"))), dir, Limits{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", format, err)
		}
	}
	inside, _ := os.ReadDir(dir)
	escaped, _ := os.ReadDir(outside)
	if kept, _ := os.ReadFile(filepath.Join(dir, "kept")); string(kept) != "old" || len(inside) != 2 || len(escaped) != 0 {
		t.Errorf("kept holds %q, the folder %v, and the link's target %v", kept, inside, escaped)
	}
}

func FuzzUnpack(f *testing.F) {
	for _, pack := range packers {
		f.Add(pack(f, plain("m/a", "text"), plain(`m\b`, "")))
		f.Add(pack(f, item{"a", "..", fs.ModeSymlink}, plain("a/x", "x")))
	}
	limits := Limits{Bytes: 4096, Files: 8}
	f.Fuzz(func(t *testing.T, packed []byte) {
		files, _ := unpack(t, packed, limits)
		if size := len(strings.Join(slices.Collect(maps.Values(files)), "")); size > int(limits.Bytes) ||
			len(files) > limits.Files {
			t.Errorf("unpacked %d bytes in %d files", size, len(files))
		}
	})
}
