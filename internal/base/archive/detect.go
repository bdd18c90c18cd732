package archive

import (
	"archive/zip"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path"
	"strings"
)

type format int

const (
	formatNone format = iota
	formatZip
	formatTar
	formatTarGzip
	formatCheckpoint // what torch.save writes: a zip, but one weights file to its user
)

// Is reports whether a file is a zip, tar or tar.gz archive, by its content.
// A damaged archive counts, so that Unpack can say what is wrong with it. A PyTorch checkpoint or a folder does not.
func Is(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	format, err := detect(file, info.Size())
	return format != formatNone && format != formatCheckpoint, err
}

func detect(file io.ReaderAt, size int64) (format, error) {
	head, err := Head(io.NewSectionReader(file, 0, size))
	switch TypeOf(head) {
	case ".tar":
		return formatTar, err
	case ".zip":
		if isCheckpoint(file, size, head) {
			return formatCheckpoint, err
		}
		return formatZip, err
	case ".gz":
		if content, err := gzip.NewReader(io.NewSectionReader(file, 0, size)); err == nil {
			if head, _ := Head(content); TypeOf(head) == ".tar" { // Unpack explains any damage
				return formatTarGzip, nil
			}
		}
	}
	return formatNone, err
}

func isCheckpoint(file io.ReaderAt, size int64, head []byte) bool {
	isPickle := func(name string) bool { return strings.Count(name, "/") == 1 && path.Base(name) == "data.pkl" }
	archive, err := openZip(file, size)
	if err != nil {
		return isPickle(firstZipName(head)) // A truncated checkpoint is still no archive.
	}
	names := map[string]bool{}
	for _, entry := range archive.File {
		names[entry.Name] = true
	}
	for name := range names {
		if top := path.Dir(name); isPickle(name) && (names[top+"/version"] || names[top+"/.data/version"]) {
			return true
		}
	}
	return false
}

func firstZipName(head []byte) string {
	const lengthAt, nameAt = 26, 30
	if len(head) < nameAt {
		return ""
	}
	return string(head[nameAt:min(len(head), nameAt+int(binary.LittleEndian.Uint16(head[lengthAt:])))])
}

// maxZipIndexBytes is room for some 200,000 entries. The whole index is held in memory.
const maxZipIndexBytes = 16 << 20

func openZip(file io.ReaderAt, size int64) (*zip.Reader, error) {
	index := &indexReader{file: file, left: maxZipIndexBytes}
	archive, err := zip.NewReader(index, size)
	index.done = true
	if errors.Is(err, zip.ErrInsecurePath) {
		err = nil // CleanName has the last word, and accepts backslashes.
	}
	return archive, err
}

// indexReader limits what is read of a zip file until its index is done.
type indexReader struct {
	file io.ReaderAt
	left int
	done bool
}

func (r *indexReader) ReadAt(p []byte, offset int64) (int, error) {
	if !r.done {
		if r.left -= len(p); r.left < 0 {
			return 0, tooLarge("it lists far more files than a model has: pack only the model's folder")
		}
	}
	return r.file.ReadAt(p, offset)
}
