package tabular

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"parascope/internal/base/archive"
)

var (
	errEmpty   = errors.New("the file is empty; check the export or download that made it")
	errNoTable = errors.New("the file holds no table; " + formatAdvice)
)

const formatAdvice = "save the data as CSV, TSV, JSON, JSON Lines, Parquet, xlsx or XML"

// foreignTypes are the types of file that people mistake for a table we read.
var foreignTypes = map[string]string{
	".xz":     "compressed with xz; unpack it first, or use gzip",
	".zst":    "compressed with Zstandard; unpack it first, or use gzip",
	".7z":     "a 7-Zip archive; unpack it first",
	".rar":    "a RAR archive; unpack it first",
	".tar":    "a tar archive; unpack it first",
	".sqlite": "an SQLite database; export the table as CSV",
}

// foreignMarks are the first bytes of more such files, which archive.TypeOf does not name.
var foreignMarks = []struct{ mark, complaint string }{
	{"\xd0\xcf\x11\xe0", "an old Excel workbook (.xls), or one with a password; save it as xlsx without a password"},
	{"ARROW1", "an Arrow or Feather file; save it with to_parquet"},
	{"\xff\xff\xff\xff", "an Arrow stream, as save_to_disk writes; save the dataset with to_parquet"},
	{"\x80\x04\x95", "a Python pickle, which is never loaded; save the data with to_csv or to_parquet"},
	{"\x80\x05\x95", "a Python pickle, which is never loaded; save the data with to_csv or to_parquet"},
	{"%PDF-", "a PDF document, not a table; " + formatAdvice},
	{`{\rtf`, "a rich-text document; save it as plain text"},
	{"version https://git-lfs", "a Git LFS pointer, not the data; run git lfs pull, or download the raw file"},
	{"/annex/objects/", "a git-annex pointer, not the data; run git annex get"},
}

func (r *Reader) openFile(path string) (*io.SectionReader, error) {
	file, err := os.Open(path)
	if err != nil {
		// Without the path, since that of an upload is not the user's business.
		return nil, fmt.Errorf("cannot open the file: %w", errors.Unwrap(err))
	}
	r.cleanups = append(r.cleanups, file.Close)
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder; name a file in it")
	case !info.Mode().IsRegular():
		return r.spool(file, "stream")
	case info.Size() > r.opts.Limits.UnpackedBytes:
		return nil, r.opts.Limits.unpackedError()
	}
	return io.NewSectionReader(file, 0, info.Size()), nil
}

// spool copies a stream to a temporary file, since every format is read more than once or out of order.
func (r *Reader) spool(stream io.Reader, kind string) (*io.SectionReader, error) {
	file, err := os.CreateTemp("", "parascope-table-")
	if err != nil {
		return nil, fmt.Errorf("making room to unpack the file: %w", err)
	}
	r.cleanups = append(r.cleanups, func() error { return errors.Join(file.Close(), os.Remove(file.Name())) })
	size, err := io.Copy(file, io.LimitReader(stream, r.opts.Limits.UnpackedBytes))
	if err == nil {
		if _, err = io.CopyN(io.Discard, stream, 1); err == nil {
			return nil, r.opts.Limits.unpackedError()
		}
	}
	var pathErr *fs.PathError
	switch {
	case errors.As(err, &pathErr):
		return nil, fmt.Errorf("unpacking the file: %w", err)
	case !errors.Is(err, io.EOF):
		return nil, damagedError(kind, err)
	}
	return io.NewSectionReader(file, 0, size), nil
}

func damagedError(kind string, cause any) error {
	return fmt.Errorf("the %s data is damaged or cut short (%v); download or export the file again", kind, cause)
}

// fromStart returns a new reader of all the content.
func fromStart(content *io.SectionReader) io.Reader {
	return io.NewSectionReader(content, 0, content.Size())
}

// openContent unpacks the content as far as needed, and hands it to the reader of its format.
func (r *Reader) openContent(content *io.SectionReader) error {
	const maxLayers = 3 // a server may gzip a gzipped file, but an archive can also hold itself
	for range maxLayers + 1 {
		head, err := archive.Head(fromStart(content))
		if err != nil {
			return err
		}
		switch fileType := archive.TypeOf(head); fileType {
		case ".gz":
			content, err = r.gunzip(content)
		case ".bz2":
			r.Source.Compression = "bzip2"
			content, err = r.spool(bzip2.NewReader(fromStart(content)), "bzip2")
		case ".zip":
			packed, zipErr := zip.NewReader(content, content.Size())
			if zipErr != nil {
				return damagedError("xlsx or zip", zipErr)
			}
			if holds(packed, "xl/workbook.xml") {
				return r.openWorkbook(content, packed)
			}
			content, err = r.unzip(packed)
		case ".parquet":
			return r.openParquet(content)
		default:
			if complaint := foreignComplaint(fileType, head); complaint != "" {
				return errors.New("the file is " + complaint)
			}
			return r.openText(content)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("the file is packed many times over; unpack it first")
}

func foreignComplaint(fileType string, head []byte) string {
	for _, format := range foreignMarks {
		if bytes.HasPrefix(head, []byte(format.mark)) {
			return format.complaint
		}
	}
	return foreignTypes[fileType]
}

func (r *Reader) gunzip(content *io.SectionReader) (*io.SectionReader, error) {
	r.Source.Compression = "gzip"
	stream, err := gzip.NewReader(fromStart(content))
	if err != nil {
		return nil, damagedError("gzip", err)
	}
	return r.spool(stream, "gzip")
}

func holds(packed *zip.Reader, name string) bool {
	return slices.ContainsFunc(packed.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name)
	})
}

// unzip unpacks the table in an archive. Entry names are only shown, never used as paths.
func (r *Reader) unzip(packed *zip.Reader) (*io.SectionReader, error) {
	if holds(packed, "[Content_Types].xml") || holds(packed, "mimetype") || holds(packed, "Index/Document.iwa") {
		return nil, errors.New("the file is an office document, but not an xlsx workbook; save it as xlsx or CSV")
	}
	var entries []*zip.File
	var names []string
	for _, entry := range packed.File {
		if !entry.FileInfo().IsDir() && !strings.HasPrefix(path.Base(entry.Name), ".") {
			entries, names = append(entries, entry), append(names, validText(entry.Name))
		}
	}
	chosen, err := chooseSheet(names, r.opts.Sheet, func(i int) (int, error) { return rateEntry(names[i]), nil })
	if err != nil {
		return nil, err
	}
	entry := entries[chosen]
	r.Source.Compression, r.Source.Sheet, r.opts.Sheet = "zip", names[chosen], ""
	if entry.Flags&1 != 0 {
		return nil, errors.New("the archive has a password; unpack it first")
	}
	if entry.UncompressedSize64 > uint64(r.opts.Limits.UnpackedBytes) {
		return nil, r.opts.Limits.unpackedError()
	}
	stream, err := entry.Open()
	if err != nil {
		return nil, damagedError("zip", err)
	}
	defer stream.Close()
	return r.spool(stream, "zip")
}

func rateEntry(name string) int {
	base := strings.ToLower(path.Base(name))
	isTable := slices.Contains([]string{
		".csv", ".tsv", ".tab", ".txt", ".data", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xml", ".gz",
	}, path.Ext(base))
	if !isTable || strings.HasPrefix(base, "readme") || strings.HasPrefix(base, "licen") {
		return 0
	}
	return 1
}
