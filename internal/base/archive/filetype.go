package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"

	"github.com/gabriel-vasile/mimetype"
)

// HeadBytes is how much of a file's start TypeOf needs: one header of a tar file.
const HeadBytes = 512

// Head returns the first HeadBytes of a file, or all of a shorter one.
func Head(file io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(file, HeadBytes)) }

// TypeOf names the outermost type of a binary file by its usual extension, such as ".gz", or ".zip" for a workbook.
// Text has none, even if it starts with the letters that mark a type.
func TypeOf(head []byte) string {
	if !bytes.ContainsFunc(head, func(r rune) bool { return r < ' ' && (r < '\t' || r > '\r') }) {
		return ""
	}
	// A tar file starts with a file's name, in which mimetype could find the mark of another type.
	_, err := tar.NewReader(bytes.NewReader(head)).Next()
	if len(head) >= HeadBytes && !errors.Is(err, tar.ErrHeader) && !errors.Is(err, io.EOF) {
		return ".tar"
	}
	const markBytes = 16 // any further in, mimetype would find the mark of a PDF that is packed inside
	found := mimetype.Detect(head[:min(len(head), markBytes)])
	for found.Parent() != nil && found.Parent().Parent() != nil {
		found = found.Parent()
	}
	return found.Extension()
}
