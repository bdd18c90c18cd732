package importer

import (
	"errors"
	"path"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

// AllSheets is the Sheet that reads each table of a workbook or an archive as if it were a file.
const AllSheets = "*"

// sheetsOf returns a sheet for each table that is to be read from a file.
func (im *job) sheetsOf(file File) (sheets []*sheet) {
	if file.Sheet == AllSheets {
		file.Sheet = ""
		for _, table := range tablesIn(file, im.opts.Limits) {
			part := file
			part.Sheet, part.Condition = table, table
			if among(".csv .tsv .txt .json .jsonl .parquet", strings.ToLower(path.Ext(table))) { // an archive's entry
				part.Condition = tabular.Stem(path.Base(table))
			}
			sheets = append(sheets, &sheet{file: part, Reading: Reading{Name: file.Name + ", " + prose.Excerpt(table)}})
		}
	}
	if sheets == nil {
		return []*sheet{{file: file, Reading: Reading{Name: file.Name}}}
	}
	return sheets
}

// tablesIn returns nothing unless the file has several. What is wrong with it shows when it is read.
func tablesIn(file File, limits tabular.Limits) []string {
	r, err := tabular.Open(file.Path,
		tabular.Options{Name: file.Name, Encoding: file.Encoding, IsHeading: isHeading, Limits: limits})
	if err == nil {
		_ = r.Close()
	}
	if choice, ok := errors.AsType[*tabular.ChoiceError](err); ok && choice.Option == tabular.ChooseSheet &&
		len(choice.Choices) <= MaxConditions {
		return choice.Choices
	}
	return nil
}

// noteReading keeps one reading for each file. The columns are those of its last table, which any question is about.
func (im *job) noteReading(s *sheet) {
	reading := s.Reading
	if reading.Name = s.file.Name; s.place < len(im.Files) {
		earlier := im.Files[s.place]
		reading.Rows, reading.Words = earlier.Rows+reading.Rows, append(earlier.Words, reading.Words...)
		reading.Condition, reading.Like = "", earlier.Like
	}
	im.Files = append(im.Files[:s.place], reading)
}
