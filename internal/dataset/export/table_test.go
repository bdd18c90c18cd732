package export

import (
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"parascope/internal/testenv"
)

func writeTable(w io.Writer, format Format, columns []string, rows ...[]any) error {
	table := NewTable(w, format, columns...)
	for _, row := range rows {
		table.Row(row...)
	}
	return table.Close()
}

var (
	sampleColumns = []string{"text", "label", "count", "score", "low", "blank"}
	sampleRows    = [][]any{
		{"=1+1", (*int)(nil), -3, 0.30000000000000004, (*float64)(nil), nil},
		{"\"米\",\n", new(1), 4, math.NaN(), new(0.25), nil},
	}
)

func TestTextFormats(t *testing.T) {
	for format, want := range map[Format]string{
		CSV: "text,label,count,score,low,blank\n'=1+1,,-3,0.30000000000000004,,\n\"\"\"米\"\",\n\",1,4,,0.25,\n",
		JSONLines: `{"text":"=1+1","label":null,"count":-3,"score":0.30000000000000004,"low":null,"blank":null}` + "\n" +
			`{"text":"\"米\",\n","label":1,"count":4,"score":null,"low":0.25,"blank":null}` + "\n",
	} {
		var got strings.Builder
		if err := writeTable(&got, format, sampleColumns, sampleRows...); err != nil || got.String() != want {
			t.Errorf("%s: error %v\n got %q\nwant %q", format, err, got.String(), want)
		}
	}
}

// throughParquet writes a table and reads back its columns, as "name TYPE", and its rows.
func throughParquet[Row any](t *testing.T, columns []string, rows ...[]any) (string, []Row) {
	t.Helper()
	var written bytes.Buffer
	testenv.Check(t, writeTable(&written, Parquet, columns, rows...))
	source := bytes.NewReader(written.Bytes())
	file, err := parquet.OpenFile(source, source.Size())
	testenv.Check(t, err)
	var fields []string
	for _, field := range file.Schema().Fields() {
		fields = append(fields, field.Name()+" "+field.Type().Kind().String())
	}
	read, err := parquet.Read[Row](source, source.Size())
	testenv.Check(t, err)
	return strings.Join(fields, ", "), read
}

type sampleRow struct {
	Text  *string  `parquet:"text"`
	Label *int64   `parquet:"label"`
	Count *int64   `parquet:"count"`
	Score *float64 `parquet:"score"`
	Low   *float64 `parquet:"low"`
	Blank *float64 `parquet:"blank"`
}

func TestParquetKeepsOrderTypesAndValues(t *testing.T) {
	fields, got := throughParquet[sampleRow](t, sampleColumns, sampleRows...)
	if fields != "text BYTE_ARRAY, label INT64, count INT64, score DOUBLE, low DOUBLE, blank DOUBLE" {
		t.Errorf("the columns are %s", fields)
	}
	want := []sampleRow{
		{Text: new("=1+1"), Count: new(int64(-3)), Score: new(0.30000000000000004)},
		{Text: new("\"米\",\n"), Label: new(int64(1)), Count: new(int64(4)), Low: new(0.25)},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestParquetOfAnyLength(t *testing.T) {
	type row struct {
		Value *float64 `parquet:"value"`
	}
	for _, length := range []int{0, batchRows, groupRows + 1} {
		rows := make([][]any, length)
		for i := range rows {
			rows[i] = []any{i}
		}
		if length > 0 {
			rows[1][0] = 1.0 // makes the column one of mixed numbers
		}
		fields, got := throughParquet[row](t, []string{"value"}, rows...)
		if fields != "value DOUBLE" || len(got) != length {
			t.Fatalf("%d rows came back as %d of %s", length, len(got), fields)
		}
		for i, r := range got {
			if *r.Value != float64(i) {
				t.Fatalf("row %d of %d holds %g", i, length, *r.Value)
			}
		}
	}
}

func TestParquetRefusesWhatItCannotHold(t *testing.T) {
	for want, err := range map[string]error{
		`two columns are named "a"`:          writeTable(io.Discard, Parquet, []string{"a", "a"}),
		"a row has 1 cells for 2 columns":    writeTable(io.Discard, Parquet, []string{"a", "b"}, []any{1}),
		"cannot take a cell of type float64": writeTable(io.Discard, Parquet, []string{"a"}, []any{"text"}, []any{0.5}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	for _, format := range []Format{CSV, JSONLines, Parquet} {
		if err := writeTable(fullDisk{}, format, sampleColumns, sampleRows...); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	if err := WriteSheets(fullDisk{}, LaTeX, Sheet{}); !errors.Is(err, errFull) {
		t.Errorf("sheets: got %v", err)
	}
}

func TestFormatsByFileName(t *testing.T) {
	for path, want := range map[string]Format{
		"a.JSONL": JSONLines, "dir/b.parquet": Parquet, "c.txt": CSV, "parquet": CSV,
	} {
		if got := FormatOf(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	for format, want := range map[Format]string{
		CSV: "/csv", JSONLines: "/jsonl", Parquet: ".parquet", Markdown: "/markdown", LaTeX: "-tex", HTML: "/html",
	} {
		if !strings.Contains(format.MediaType(), want) {
			t.Errorf("%s is served as %s", format, format.MediaType())
		}
	}
}
