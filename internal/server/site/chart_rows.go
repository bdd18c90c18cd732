package site

import (
	"html"
	"html/template"
	"strings"

	"parascope/internal/charts"
)

// chartRows writes a chart's numbers as rows of a table. Curves have thousands, on which a template would spend much
// of the page's time.
func chartRows(root string, chart charts.Chart) template.HTML {
	var rows strings.Builder
	for _, row := range chart.Rows {
		rows.WriteString("<tr>")
		open := "<td>"
		for _, cell := range row {
			text := html.EscapeString(cell.Text)
			if cell.Link != "" {
				text = `<a href="` + html.EscapeString(Rooted(root, cell.Link)) + `">` + text + "</a>"
			}
			rows.WriteString(open + text + "</td>")
			open = `<td class="number">`
		}
		rows.WriteString("</tr>")
	}
	return template.HTML(rows.String())
}
