package pay

import (
	"io"

	"github.com/xuri/excelize/v2"

	"parascope/internal/dataset/export"
)

var columns = []string{
	"worker", "assignment", "condition", "finished", "paraphrases", "rewarded", "pay", "bonus", "total",
}

func (p Payee) texts() []string {
	return []string{p.Worker, p.Assignment, p.Condition, map[bool]string{true: "yes", false: "no"}[p.Finished]}
}

func (p Payee) amounts() []int { return []int{p.PayCents, p.BonusCents, p.TotalCents()} }

// WriteCSV writes a row for each worker. An id that a spreadsheet would take for a formula gets an apostrophe.
func WriteCSV(w io.Writer, payees []Payee) error {
	table := export.NewTable(w, export.CSV, columns...)
	for _, payee := range payees {
		var row []any
		for _, text := range payee.texts() {
			row = append(row, text)
		}
		row = append(row, payee.Paraphrases, payee.Rewarded)
		for _, cents := range payee.amounts() {
			row = append(row, Decimal(cents))
		}
		table.Row(row...)
	}
	return table.Close()
}

// WriteWorkbook writes the same rows as an xlsx file. Its cells have types, so a spreadsheet shows every id
// exactly, where from a CSV file it would turn 007 into 7.
func WriteWorkbook(w io.Writer, payees []Payee) error {
	const sheet, twoDecimals, asText = "Sheet1", 2, 49
	book := excelize.NewFile()
	defer book.Close()
	money, err := book.NewStyle(&excelize.Style{NumFmt: twoDecimals})
	if err != nil {
		return err
	}
	text, err := book.NewStyle(&excelize.Style{NumFmt: asText})
	if err != nil {
		return err
	}
	out, err := book.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	if err := out.SetColWidth(1, 3, 30); err != nil {
		return err
	}
	cells := func(texts []string) (row []any) {
		for _, value := range texts {
			row = append(row, excelize.Cell{StyleID: text, Value: value})
		}
		return row
	}
	rows := [][]any{cells(columns)}
	for _, payee := range payees {
		row := append(cells(payee.texts()), payee.Paraphrases, payee.Rewarded)
		for _, cents := range payee.amounts() {
			row = append(row, excelize.Cell{StyleID: money, Value: float64(cents) / 100})
		}
		rows = append(rows, row)
	}
	for i, row := range rows {
		start, err := excelize.CoordinatesToCellName(1, i+1)
		if err != nil {
			return err
		}
		if err := out.SetRow(start, row); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}
