package pay

import (
	"errors"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"parascope/internal/dataset/export"
)

var columns = []string{
	"worker", "assignment", "condition", "finished", "paraphrases", "rewarded", "pay", "bonus", "total",
}

// row gives the cells under the columns, with each amount as money shows it.
func (p Payee) row(money func(cents int) any) []any {
	finished := map[bool]string{true: "yes", false: "no"}[p.Finished]
	return []any{
		p.Worker, p.Assignment, p.Condition, finished, p.Paraphrases, p.Rewarded,
		money(p.PayCents), money(p.BonusCents), money(p.TotalCents()),
	}
}

// WriteCSV writes a row for each worker. An id that a spreadsheet would take for a formula gets an apostrophe.
func WriteCSV(w io.Writer, payees []Payee) error {
	table := export.NewTable(w, export.CSV, columns...)
	for _, payee := range payees {
		table.Row(payee.row(func(cents int) any { return Decimal(cents) })...)
	}
	return table.Close()
}

// WriteWorkbook writes the same rows as an xlsx file. Its cells have types, so a spreadsheet shows every id
// exactly, where from a CSV file it would turn 007 into 7.
func WriteWorkbook(w io.Writer, payees []Payee) error {
	const sheet, twoDecimals, asText = "Sheet1", 2, 49
	book := excelize.NewFile()
	defer book.Close()
	format := func(span string, code int) error {
		style, err := book.NewStyle(&excelize.Style{NumFmt: code})
		if err != nil {
			return err
		}
		return book.SetColStyle(sheet, span, style)
	}
	err := errors.Join(format("A:D", asText), format("G:I", twoDecimals), book.SetColWidth(sheet, "A", "C", 30),
		book.SetSheetRow(sheet, "A1", &columns))
	if err != nil {
		return err
	}
	for i, payee := range payees {
		row := payee.row(func(cents int) any { return float64(cents) / 100 })
		if err := book.SetSheetRow(sheet, "A"+strconv.Itoa(i+2), &row); err != nil {
			return err
		}
	}
	return book.Write(w)
}
