package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

// item is an archive entry. A link's content is its target.
type item struct {
	name, content string
	mode          fs.FileMode
}

func plain(name, content string) item { return item{name: name, content: content} }

var packers = map[string]func(testing.TB, ...item) []byte{
	"zip":    packZip,
	"tar":    packTar,
	"tar.gz": func(t testing.TB, items ...item) []byte { return gzipped(t, packTar(t, items...)) },
}

var must = testenv.Check

func packZip(t testing.TB, items ...item) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, item := range items {
		header := &zip.FileHeader{Name: item.name, Method: zip.Deflate}
		header.SetMode(item.mode | 0o755)
		entry, err := w.CreateHeader(header)
		must(t, err)
		_, err = io.WriteString(entry, item.content)
		must(t, err)
	}
	must(t, w.Close())
	return packed.Bytes()
}

// rawZip packs one entry whose header need not be true.
func rawZip(t testing.TB, header zip.FileHeader, content string) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	header.CompressedSize64 = uint64(len(content))
	entry, err := w.CreateRaw(&header)
	must(t, err)
	_, err = io.WriteString(entry, content)
	must(t, err)
	must(t, w.Close())
	return packed.Bytes()
}

// hardLink stands for tar's hard link, which has no file mode of its own.
const hardLink = fs.ModeIrregular

func packTar(t testing.TB, items ...item) []byte {
	types := map[fs.FileMode]byte{
		0: tar.TypeReg, fs.ModeDir: tar.TypeDir, fs.ModeSymlink: tar.TypeSymlink, fs.ModeDevice: tar.TypeBlock,
		hardLink: tar.TypeLink,
	}
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, item := range items {
		header := &tar.Header{Name: item.name, Typeflag: types[item.mode], Mode: 0o4755, Format: tar.FormatGNU}
		if item.mode != 0 {
			header.Linkname, item.content = item.content, ""
		}
		header.Size = int64(len(item.content))
		must(t, w.WriteHeader(header))
		_, err := io.WriteString(w, item.content)
		must(t, err)
	}
	must(t, w.Close())
	return packed.Bytes()
}

func gzipped(t testing.TB, content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	must(t, err)
	must(t, w.Close())
	return packed.Bytes()
}

func save(t testing.TB, content []byte) string {
	path := filepath.Join(t.TempDir(), "upload")
	must(t, os.WriteFile(path, content, 0o644))
	return path
}

// unpack returns the files that Unpack wrote, having checked what must hold for any archive.
func unpack(t testing.TB, packed []byte, limits Limits) (map[string]string, error) {
	t.Helper()
	path := save(t, packed)
	parent := filepath.Dir(path)
	unpackErr := Unpack(t.Context(), path, filepath.Join(parent, "out"), limits)

	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(parent), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." || path == "upload" || path == "out" {
			return err
		}
		name, inside := strings.CutPrefix(path, "out/")
		if !inside || unpackErr != nil {
			t.Errorf("%s was left, after %v", path, unpackErr)
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return err
		}
		if info.Mode()&^0o666 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		content, err := os.ReadFile(filepath.Join(parent, path))
		files[name] = string(content)
		return err
	}))
	return files, unpackErr
}

func wantRefusal(t *testing.T, packed []byte, limits Limits, phrase string) {
	t.Helper()
	_, err := unpack(t, packed, limits)
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want an error with %q", err, phrase)
	}
}
