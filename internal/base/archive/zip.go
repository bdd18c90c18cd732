package archive

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"strings"
)

const zipEncrypted = 0x1

// unpackZip checks the whole index before it writes anything.
func unpackZip(ctx context.Context, file io.ReaderAt, size int64, out *output) error {
	archive, err := openZip(file, size)
	if err != nil {
		return err
	}
	var wanted []*zip.File
	preview := out.budget
	for _, entry := range archive.File {
		if Ignored(entry.Name) || entry.Mode().IsDir() || strings.HasSuffix(entry.Name, `\`) {
			continue
		}
		if entry.Name, err = CleanName(entry.Name); err != nil {
			return err
		}
		switch {
		case !entry.Mode().IsRegular():
			return notPlainFile(entry.Name, entry.Mode())
		case entry.Flags&zipEncrypted != 0:
			return fmt.Errorf("%q in the archive is encrypted: pack the model again without a password", entry.Name)
		case entry.Method != zip.Store && entry.Method != zip.Deflate:
			return fmt.Errorf("%q in the archive is compressed by a method other than Deflate (number %d; Windows picks one "+
				"for very large files): pack the model as tar.gz, or as zip with Deflate", entry.Name, entry.Method)
		}
		if err := preview.addFile(int64(entry.UncompressedSize64)); err != nil {
			return err
		}
		wanted = append(wanted, entry)
	}

	for _, entry := range wanted {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		err = out.write(ctx, entry.Name, int64(entry.UncompressedSize64), content)
		content.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
