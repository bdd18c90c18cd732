package main

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

var plainFileName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]*\.\w+$`)

func checkHeaders(t *testing.T, link string, header http.Header) {
	if header.Get("Zq") != "" || header.Get("X-Content-Type-Options") != "nosniff" ||
		!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("%s has the headers %v", link, header)
	}
}

// attachmentName is empty for an answer that is no download.
func attachmentName(t *testing.T, link string, header http.Header) string {
	disposition := header.Get("Content-Disposition")
	if disposition == "" {
		return ""
	}
	kind, parameters, err := mime.ParseMediaType(disposition)
	if err != nil || kind != "attachment" || len(parameters) != 1 || !plainFileName.MatchString(parameters["filename"]) {
		t.Errorf("%s is sent as %s", link, disposition)
	}
	return parameters["filename"]
}

// What would be markup, a link or a command in each kind of document.
var liveMarkup = map[string]*regexp.Regexp{
	".md":  regexp.MustCompile(`(^|[^\\])(<zq|__f__|\{a\|)|\nZq:`),
	".tex": regexp.MustCompile(`\\zq|[^\\]_f|[^\\]\{a|\n\nZq:`),
}

// checkExport says whether a download holds a planted text.
func checkExport(t *testing.T, link, format, body string) (holds bool) {
	cells, err := exportCells(format, body)
	if err != nil {
		t.Errorf("%s cannot be read: %v", link, err)
	}
	for _, cell := range cells {
		_, notNumber := strconv.ParseFloat(cell, 64)
		if format == ".csv" && notNumber != nil && cell != "" && strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
			t.Errorf("%s has the formula %q", link, cell)
		}
		if plantedMarker.MatchString(cell) {
			if holds = true; !strings.Contains(oneLine(cell), oneLine(awkward)) {
				t.Errorf("%s has %q", link, cell)
			}
		}
	}
	if live := liveMarkup[format]; live != nil {
		if holds = plantedMarker.MatchString(body); live.MatchString(body) {
			t.Errorf("%s has the live markup %q:\n%s", link, live.FindString(body), body)
		}
	}
	return holds
}

func exportCells(format, body string) (cells []string, err error) {
	switch format {
	case ".csv":
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(body, "\ufeff"))).ReadAll()
		for _, row := range rows {
			cells = append(cells, row...)
		}
		return cells, err
	case ".json", ".jsonl":
		for tokens := json.NewDecoder(strings.NewReader(body)); err == nil; {
			var token json.Token
			token, err = tokens.Token()
			if text, ok := token.(string); ok {
				cells = append(cells, text)
			}
		}
	case ".parquet":
		rows := make([]parquet.Row, 1)
		for reader := parquet.NewReader(strings.NewReader(body)); err == nil; {
			var read int
			if read, err = reader.ReadRows(rows); read > 0 {
				for _, value := range rows[0] {
					cells = append(cells, value.String())
				}
			}
		}
	}
	if err == io.EOF { //nolint:errorlint // a wrapped one means that the file was cut short
		err = nil
	}
	return cells, err
}
