package tabular

import (
	"archive/zip"
	"io"

	"github.com/xuri/excelize/v2"
)

func (r *Reader) openWorkbook(content *io.SectionReader, archive *zip.Reader) (err error) {
	defer recoverDamage("xlsx", &err)
	r.Source.Format = XLSX
	if err := r.checkArchive(archive); err != nil {
		return err
	}
	// Raw values, because a number format would round 0.96 to 1. Shared strings are far quicker from memory.
	limit := r.opts.Limits.UnpackedBytes
	book, err := excelize.OpenReader(fromStart(content),
		excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: min(limit, 128<<20)})
	if book != nil {
		r.cleanups = append(r.cleanups, book.Close)
	}
	if err != nil {
		return damagedError("xlsx", err)
	}
	names := book.GetSheetList()
	chosen, err := chooseSheet(names, r.opts.Sheet, func(i int) (int, error) {
		if visible, _ := book.GetSheetVisible(names[i]); !visible {
			return 0, nil
		}
		rows, err := firstRows(r.sheetRows(book, names[i]))
		return rateRows(rows, r.opts), err
	})
	if err != nil {
		return err
	}
	r.Source.Sheet, r.next = names[chosen], r.sheetRows(book, names[chosen])
	return nil
}

// checkArchive verifies sizes and checksums, because excelize takes a damaged sheet for a shorter one.
func (r *Reader) checkArchive(archive *zip.Reader) error {
	room := uint64(r.opts.Limits.UnpackedBytes)
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > room {
			return r.opts.Limits.unpackedError()
		}
		room -= entry.UncompressedSize64
	}
	for _, entry := range archive.File {
		stream, err := entry.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, stream)
			_ = stream.Close()
		}
		if err != nil {
			return damagedError("xlsx", err)
		}
	}
	return nil
}

func (r *Reader) sheetRows(book *excelize.File, sheet string) nextRow {
	rows, err := book.Rows(sheet)
	if err != nil {
		return func() (Row, error) { return Row{}, damagedError("xlsx", err) }
	}
	r.cleanups = append(r.cleanups, rows.Close)
	number := 0
	return func() (_ Row, err error) {
		defer recoverDamage("xlsx", &err)
		if !rows.Next() {
			if rows.Error() != nil {
				return Row{}, damagedError("xlsx", rows.Error())
			}
			return Row{}, io.EOF
		}
		number++
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return Row{}, damagedError("xlsx", err)
		}
		return Row{Line: number, Cells: cells}, nil
	}
}

// recoverDamage turns a library's panic on a malformed file into an error.
func recoverDamage(kind string, err *error) {
	if cause := recover(); cause != nil {
		*err = damagedError(kind, cause)
	}
}
