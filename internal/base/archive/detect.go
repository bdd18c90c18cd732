package archive

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path"
	"strconv"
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

const tarBlock = 512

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
	head := make([]byte, tarBlock)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return formatNone, err
	}
	switch head = head[:n]; {
	case isTarHeader(head):
		return formatTar, nil
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		if isCheckpoint(file, size, head) {
			return formatCheckpoint, nil
		}
		return formatZip, nil
	case isTarHeader(gunzipHead(io.NewSectionReader(file, 0, size))):
		return formatTarGzip, nil
	}
	return formatNone, nil
}

func gunzipHead(file io.Reader) []byte {
	content, err := gzip.NewReader(file)
	if err != nil {
		return nil
	}
	head := make([]byte, tarBlock)
	n, _ := io.ReadFull(content, head)
	return head[:n]
}

// isTarHeader goes by the header's checksum, since old tar files have no magic number.
func isTarHeader(block []byte) bool {
	const from, to = 148, 156
	if len(block) < tarBlock {
		return false
	}
	want, err := strconv.ParseUint(strings.Trim(string(block[from:to]), " \x00"), 8, 32)
	var sum uint64
	for i, b := range block {
		if i >= from && i < to {
			b = ' '
		}
		sum += uint64(b)
	}
	return err == nil && sum == want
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
