package tabular

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

// awkwardText has no digits: with them, the lines of one field can be whole rows, and are then read as such.
var awkwardText = rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{"word", " ", ",", ";", "\t", `"`, "\n", `\`, "|", "é", "天"}), 0, 8),
	func(pieces []string) string { return "x" + strings.Join(pieces, "") })

func TestWhatEncodingCSVWritesReadsBack(t *testing.T) {
	opts := Options{IsHeading: func(cell string) bool { return cell == "id" || cell == "first" }}
	rapid.Check(t, func(rt *rapid.T) {
		var want [][]string
		for i := range rapid.IntRange(1, 6).Draw(rt, "rows") {
			first := rapid.SampledFrom([]string{"", `"`, `"y" `}).Draw(rt, "start") + awkwardText.Draw(rt, "first")
			want = append(want, []string{strconv.Itoa(i), first, awkwardText.Draw(rt, "second"), "1"})
		}
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(rt, "separator"), rapid.Bool().Draw(rt, "crlf")
		must(0, w.WriteAll(append([][]string{{"id", "first", "second", "n"}}, want...)))

		table, err := readText(t, file.String(), opts)
		testenv.Check(rt, err)
		if !slices.EqualFunc(table.Rows, want, func(row Row, cells []string) bool { return slices.Equal(row.Cells, cells) }) {
			rt.Fatalf("%q read as %q", file.String(), render(table))
		}
	})
}

// chunkedText makes a lineReader meet a block's end at the given offset of the text.
func chunkedText(text string, offset int) io.Reader {
	return strings.NewReader(strings.Repeat("x", firstBlockBytes-offset-1) + "\n" + text)
}

func TestLinesDoNotDependOnWhereBlocksEnd(t *testing.T) {
	const text = "a\r\nbb\rc\n\r\nd"
	for offset := range len(text) + 1 {
		lines := &lineReader{text: chunkedText(text, offset), limits: DefaultLimits(), crEndsLines: true}
		must(lines.next())
		var got []string
		for next, err := lines.next(); !errors.Is(err, io.EOF); next, err = lines.next() {
			got = append(got, next.text)
		}
		if want := []string{"a", "bb", "c", "", "d"}; !slices.Equal(got, want) {
			t.Errorf("offset %d: got %q, want %q", offset, got, want)
		}
	}
}

func FuzzReadTable(f *testing.F) {
	for _, c := range readCases {
		if !strings.HasPrefix(c.name, "xlsx") && !strings.HasPrefix(c.name, "parquet") {
			f.Add(c.content)
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		table, err := readText(t, content, Options{
			IsHeading: func(cell string) bool { return cell == "id" || cell == "n" },
			Limits:    Limits{UnpackedBytes: 1 << 20, FieldBytes: 1 << 10},
		})
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			tooWide := table.Header != nil && row.Problem == "" && len(row.Cells) > len(table.Header)
			if row.Line < 1 || tooWide || !utf8.ValidString(strings.Join(row.Cells, " ")) {
				t.Fatalf("bad row %+v under %q", row, table.Header)
			}
		}
	})
}

func FuzzJSONAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`"a\u00e9\n\ud83d"`, `{"a": [1e9, -0.5, null], "b": {}}`, `[1,]`, `/**/ NaN`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		j := &jsonText{text: text, firstLine: 1, limits: DefaultLimits()}
		value, err := j.scan(j.skipSpace(0), 0, nil)
		var want any
		if json.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || errors.Is(err, ErrTooLarge) {
			return
		}
		if err != nil || j.skipSpace(value.end) != len(text) {
			t.Fatalf("valid JSON was refused or cut: %v", err)
		}
		if want, isString := want.(string); isString && j.cell(value) != want {
			t.Fatalf("got %q, want %q", j.cell(value), want)
		}
	})
}
