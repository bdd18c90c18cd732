package export

import (
	"bufio"
	"strconv"
	"strings"

	"parascope/internal/dataset/tabular"
)

// csvTable writes comma-separated UTF-8 with LF line ends, safe to open in a spreadsheet.
// encoding/csv would not quote semicolons and tabs, after which a spreadsheet that splits on them could find a formula.
type csvTable struct{ out *bufio.Writer }

func (t csvTable) Row(cells ...any) {
	line := t.out.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		switch value := plain(cell).(type) {
		case string:
			line = append(line, csvText(value)...)
		case float64:
			line = strconv.AppendFloat(line, value, 'g', -1, 64) // the shortest form that reads back the same
		case int:
			line = strconv.AppendInt(line, int64(value), 10)
		}
	}
	if len(cells) == 1 && len(line) == 0 {
		line = append(line, `""`...) // readers drop a blank line, and this is a row
	}
	_, _ = t.out.Write(append(line, '\n')) // Close reports a failed write
}

func (t csvTable) Close() error { return t.out.Flush() }

func csvText(text string) string {
	if text = tabular.Guard(text); strings.ContainsAny(text, ",;\t\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}
