package tabular

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/htmlindex"

	"parascope/internal/testenv"
)

func readText(t testing.TB, content string, opts Options) (*Table, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "upload")
	testenv.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return readTable(path, opts)
}

// Table is a whole file.
type Table struct {
	*Reader
	Rows []Row
}

func readTable(path string, opts Options) (*Table, error) {
	r, err := Open(path, opts)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	table := &Table{Reader: r}
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return table, nil
		} else if err != nil {
			return nil, err
		}
		table.Rows = append(table.Rows, row)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// render writes a table as "header / line:cell|cell / line!", where "!" marks a row with a problem.
func render(table *Table) string {
	parts := []string{strings.Join(table.Header, "|")}
	for _, row := range table.Rows {
		if row.Problem != "" {
			parts = append(parts, fmt.Sprintf("%d!", row.Line))
		} else {
			parts = append(parts, fmt.Sprintf("%d:%s", row.Line, strings.Join(row.Cells, "|")))
		}
	}
	return strings.Join(parts, " / ")
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return packed.String()
}

func zipped(namesAndContents ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for entry := range slices.Chunk(namesAndContents, 2) {
		must(must(w.Create(entry[0])).Write([]byte(entry[1])))
	}
	must(0, w.Close())
	return packed.String()
}

func workbook(sheets ...[][]any) string {
	book := excelize.NewFile()
	defer book.Close()
	rounded := must(book.NewStyle(&excelize.Style{NumFmt: 1}))
	for i, rows := range sheets {
		name := fmt.Sprintf("Sheet%d", i+1)
		must(book.NewSheet(name))
		for r, row := range rows {
			must(0, book.SetSheetRow(name, fmt.Sprintf("A%d", r+1), &row))
		}
		must(0, book.SetCellStyle(name, "B1", "B9", rounded))
	}
	return must(book.WriteToBuffer()).String()
}

func parquetOf(texts ...string) string {
	type row struct {
		Text  string  `parquet:"text,dict"`
		Score float32 `parquet:"score"`
	}
	var rows []row
	for _, text := range texts {
		rows = append(rows, row{text, 0.1})
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows))
	return file.String()
}

func encoded(name, text string) string {
	return must(must(htmlindex.Get(name)).NewEncoder().String(text))
}

var readCases = []struct{ name, content, want string }{
	{"csv", "id,score\n1,0.5\n\n2,0.25", "id|score / 2:1|0.5 / 4:2|0.25"},
	{"no header", "1,0.5\n2,0.25\n", " / 1:1|0.5 / 2:2|0.25"},
	{"first ids are 0 and 1", "0,1\n1,0\n", " / 1:0|1 / 2:1|0"},
	{"decimal commas", "id;score\r\n1;0,5\r\n2;0,25\r\n", "id|score / 2:1|0,5 / 3:2|0,25"},
	{"decimal commas, no header", "1;0,5\n2;0,25\n", " / 1:1|0,5 / 2:2|0,25"},
	{"bare decimal commas in csv", "id,score\n1,0,5\n2,0,25\n", "id|score / 2! / 3!"},
	{"old mac line ends", "id,score\r1,2\r3,4\r", "id|score / 2:1|2 / 3:3|4"},
	{"doubled carriage returns", "id,score\r\r\n1,2\r\r\n3,4\r\r\n", "id|score / 2:1|2 / 3:3|4"},
	{"carriage return in text", "id\ttext\n1\ta\rb\n2\tc\n", "id|text / 2:1|a\rb / 3:2|c"},
	{"title", "My scores\n\nid,score,n\n1,2,3\n4,5,6\n,,\n", "id|score|n / 4:1|2|3 / 5:4|5|6"},
	{"separator line", "sep=;\nid;score\n1;2\n", "id|score / 3:1|2"},
	{"markdown", "```\n| id | n |\n|---|--:|\n|1|2|\n```\n", "|id|n| / 4:|1|2|"},
	{"triple bars", "It is. ||| So it is. ||| 1\nNo. ||| Yes. ||| 0\n", " / 1:It is. | So it is. | 1 / 2:No. | Yes. | 0"},
	{"row names from R", "text\tn\n1\tIt is so.\t5\n2\tIt is not.\t6\n", "|text|n / 2:1|It is so.|5 / 3:2|It is not.|6"},
	{"header wider than rows", "id,n,approve\n1,2\n3,4\n", "id|n|approve / 2:1|2 / 3:3|4"},
	{"doubled tab", "a\t1\tu\nb\t2\t\tv\nc\t3\tw\n", " / 1:a|1|u / 2:b|2|v / 3:c|3|w"},
	{"quoted after a space", "id, text\n1, \"a, b\"\n", "id|text / 2:1|a, b"},
	{"field of several lines", "id,text\r\n1,\"a\r\n\r\nb\"\r\n2,c\r\n", "id|text / 2:1|a\n\nb / 5:2|c"},
	{"lines of a field look like rows", "text,other,n\n\"a, b, c\nd\",e,1\nf,g,2\n",
		"text|other|n / 2:a, b, c\nd|e|1 / 4:f|g|2"},
	{"stray quote", "id,text,n\n1,\"a,0\n2,b,1\n3,\"c, d\",0\n", `id|text|n / 2:1|"a|0 / 3:2|b|1 / 4:3|c, d|0`},
	{"two stray quotes", "id,text,n\n1,\"a,0\n2,b,1\n3,c\",0\n4,d,1\n",
		`id|text|n / 2:1|"a|0 / 3:2|b|1 / 4:3|c"|0 / 5:4|d|1`},
	{"cut short in a quote", "id,text,n\n1,a,0\n2,b,1\n3,\"c, d", "id|text|n / 2:1|a|0 / 3:2|b|1 / 4!"},
	{"quotes as text", "n\ta\tb\n1\t\"Go,\" he said\t\"Go.\"\n0\t\"It is\tnot\"\n",
		`n|a|b / 2:1|"Go," he said|"Go." / 3:0|"It is|not"`},
	{"quotes as quoting", "n\ta\tb\n1\t\"a \"\"b\"\"\"\t\"Go.\"\n", `n|a|b / 2:1|a "b"|Go.`},
	{"backslash escapes", "n,a\n1,\"say \\\"hi\\\", then go\"\n", `n|a / 2:1|say "hi", then go`},
	{"backslash before a closing quote", "n,a\n1,\"a, C:\\\"\n2,\"b \"\"c\"\"\"\n", `n|a / 2:1|a, C:\ / 3:2|b "c"`},
	{"guarded formulas", "n,a\n1,'-5\n2,''=x\n3,'tis\n", "n|a / 2:1|-5 / 3:2|'=x / 4:3|'tis"},
	{"a field's own line ends", "n,a\n1,\"x\r\ny\"\n", "n|a / 2:1|x\r\ny"},
	{"xml", "<r><about><by>me</by></about>\n<p id='1'><a>x &amp; y</a><v name='n'>2</v></p>\n<p id='2'><a/></p></r>",
		"id|a|n / 2:1|x & y|2 / 3:2||"},
	{"xml that names its encoding", "<?xml version='1.0' encoding='windows-1250'?><r><p><a>\xe8</a><b>2</b></p></r>",
		"a|b / 1:č|2"},
	{"json, by id under a key", `{"about": "x", "data": {"k": {"a": 1, "b": 2}, "l": {"a": 3, "b": 4}}}`,
		"a|b|id / 1:1|2|k / 1:3|4|l"},
	{"utf-16", "\xff\xfe" + encoded("utf-16le", "n\ta\n1\t天气\n"), "n|a / 2:1|天气"},
	{"text that starts with a bracket", "[Help] It is.\t1\n[Help] It is not.\t0\n",
		" / 1:[Help] It is.|1 / 2:[Help] It is not.|0"},

	{
		"json", "[\n{\"a\": \"\\u00e9\\ud83d\\ude42\", \"n\": NaN},\n// note\n{\"n\": 2, \"l\": [1, 2], \"o\": " +
			"{\"k\": true}},\n]", "a|n|l|o.k / 2:é🙂||| / 4:|2|[1,2]|true",
	},
	{"json, one after another", "{\n\"a\": 1\n}\n{\n\"a\": 2\n}\n", "a / 1:1 / 4:2"},
	{"json, a record on each line", "{\"data\": [\n{\"a\": 1},\n{\"a\": 2}\n]}\n", "a / 2:1 / 3:2"},
	{"json, columns with a gap", `{"a": {"0": "x", "1": "y"}, "b": {"1": 2}}`, "a|b / 1:x| / 2:y|2"},
	{"json lines", "{\"a\": 1}\n\n{\"a\": \n7\n{\"a\": 3}\n", "a / 1:1 / 3! / 4! / 5:3"},
	{"json lines, first damaged", "{\"a\": \"x\n{\"a\": 2}\n", "a / 1! / 2:2"},
	{"json lines of arrays", "[\"id\", \"n\"]\n[1, 2]\n", "id|n / 2:1|2"},

	{"gzip twice", gzipped(gzipped("id,n\n1,2\n")), "id|n / 2:1|2"},
	{"zip", zipped("README.txt", "Hello", "__MACOSX/._a.csv", "x", "a.csv", "id,n\n1,2\n"), "id|n / 2:1|2"},
	{"xlsx, unrounded", gzipped(workbook([][]any{{"Notes"}}, [][]any{{"id", "score"}, {}, {1, 0.96}})),
		"id|score / 3:1|0.96"},
	{"parquet", gzipped(parquetOf("x", "y")), "text|score / 1:x|0.1 / 2:y|0.1"},
}

func TestReadTable(t *testing.T) {
	for _, c := range readCases {
		t.Run(c.name, func(t *testing.T) {
			table, err := readText(t, c.content, Options{})
			testenv.Check(t, err)
			if got := render(table); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestEvidenceLateInTheFileCounts(t *testing.T) {
	filler := strings.Repeat("1\tsome ordinary text here\n", 2*blockBytes/26)
	for _, c := range []struct{ name, content, wantLast string }{
		{"quoting", "n\ta\n" + filler + "2\t\"a \"\"b\"\"\"\n", `a "b"`},
		{"plain quotes", "n\ta\n" + filler + "2\t\"Go,\" he said\n3\t\"Go.\"\n", `"Go."`},
		{"key", strings.Repeat("{\"n\": 1}\n", 2*SampleRows) + `{"n": 2, "late": "x"}`, "x"},
	} {
		table := must(readText(t, c.content, Options{}))
		if got := table.Rows[len(table.Rows)-1].Cell(1); got != c.wantLast {
			t.Errorf("%s: the last cell is %q, want %q", c.name, got, c.wantLast)
		}
	}
}

func TestExpectedHeadingsFindTheHeader(t *testing.T) {
	opts := Options{IsHeading: func(cell string) bool { return cell == "id" || cell == "text" }}
	for content, want := range map[string]string{
		"Made by,me\nOn,Monday\nid,text\n1,a\n":              "id|text / 4:1|a",
		"\"id\" \"text\"\n\"1\" 7 \"It is so.\"\n":           "|id|text / 2:1|7|It is so.",
		"1,It is so.,0\nid,text,n\n2,It is not so.,1\n":      "id|text|n / 1! / 3:2|It is not so.|1",
		workbook([][]any{{"a", 1}}, [][]any{{"id", "text"}}): "id|text",
	} {
		if got := render(must(readText(t, content, opts))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	book, columns, packed := workbook([][]any{{"id", "n"}}), parquetOf("x"), gzipped(strings.Repeat("1,2\n", 99))
	for _, c := range []struct{ content, want string }{
		{"", "empty"},
		{"\ufeff \n\n", "empty"},
		{"[]", "empty"},
		{"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "git lfs pull"},
		{"\n<!DOCTYPE html>\n<html>a,b</html>", "web page"},
		{"%PDF-1.7", "PDF"},
		{strings.Repeat("a,b,1 ", maxColumns), "lost its line ends"},
		{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as xlsx"},
		{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00", "binary"},
		{zipped("[Content_Types].xml", "", "word/document.xml", ""), "not an xlsx"},
		{zipped("photo.png", "x", "model.bin", "y"), "no table"},
		{packed[:len(packed)-6], "cut short"},
		{book[:len(book)/2], "cut short"},
		{columns[:len(columns)-20], "cut short"},
		{"[\n{\"a\": 1},\n{\"a\": 2", "line 3 is not valid JSON: it is cut short"},
		{"[{'a': 1}]", "double quotes"},
		{`{"a": [1, 2], "b": [3]}`, `"a" has 2 values and "b" has 1`},
	} {
		_, err := readText(t, c.content, Options{Name: "mine.csv"})
		if err == nil || !strings.HasPrefix(err.Error(), "mine.csv: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want the file's name and %q", c.content, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	rows, long := strings.Repeat("1,2\n", 5000), strings.Repeat("x", 200)
	unpacked, field := Limits{UnpackedBytes: 10000}, Limits{FieldBytes: 199}
	for _, c := range []struct {
		name, content string
		limits        Limits
		want          string
	}{
		{"plain", rows, unpacked, "--max-unpacked"},
		{"gzip", gzipped(rows), unpacked, "--max-unpacked"},
		{"zip", zipped("a.csv", rows), unpacked, "--max-unpacked"},
		{"xlsx", workbook([][]any{{1, strings.Repeat(long, 100)}}), unpacked, "--max-unpacked"},
		{"parquet dictionary", parquetOf(slices.Repeat([]string{long}, 100)...), unpacked, "--max-unpacked"},
		{"csv field", rows + "3," + long, field,
			"line 5001 has a field over the limit of 199 B; shorten it or raise --max-field"},
		{"quoted field", rows + "3,\"" + strings.Repeat("x\n", 200) + `"`, field, "--max-field"},
		{"json field", `[{"a": "` + long + `"}]`, field, "--max-field"},
		{"parquet field", parquetOf(long), field, "--max-field"},
		{"json", `[{"a": [[1]]}]`, Limits{JSONDepth: 3}, "--max-json-depth"},
		{"json lines", "{\"a\": 1}\n{\"a\": 1}\n{\"a\": [[1]]}\n", Limits{JSONDepth: 2}, "line 3 nests JSON"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := readText(t, c.content, Options{Limits: c.limits}); !errors.Is(err, ErrTooLarge) ||
				!strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want ErrTooLarge and %q", err, c.want)
			}
			if _, err := readText(t, c.content, Options{}); err != nil {
				t.Errorf("within the default limits: %v", err)
			}
		})
	}
	if _, err := readText(t, strings.Repeat("[", 1<<20), Options{}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a million brackets: got %v", err)
	}
}

func TestNoTemporaryFileIsLeft(t *testing.T) {
	path, temp := filepath.Join(t.TempDir(), "a.gz"), t.TempDir()
	must(0, os.WriteFile(path, []byte(gzipped(strings.Repeat("1,2\n", 100))), 0o600))
	t.Setenv("TMPDIR", temp)
	must(readTable(path, Options{}))
	if _, err := readTable(path, Options{Limits: Limits{UnpackedBytes: 200}}); !errors.Is(err, ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
	if left := must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSeveralTablesNeedAChoice(t *testing.T) {
	for _, c := range []struct {
		content string
		choices []string
	}{
		{workbook([][]any{{"id", "n"}, {1, 2}}, [][]any{{"id", "n"}, {3, 4}}), []string{"Sheet1", "Sheet2"}},
		{workbook(slices.Repeat([][]any{{"odd", "names"}}, 6), [][]any{{"id", "n"}, {3, 4}}), []string{"Sheet1", "Sheet2"}},
		{zipped("train.csv", "id,n\n1,2", "test.csv", "id,n\n3,4"), []string{"train.csv", "test.csv"}},
		{`{"train": {"0": {"id": 1, "n": 2}, "1": {"id": 1, "n": 2}}, "test": {"0": {"id": 3, "n": 4}, "1": {"id": 3, "n": 4}}}`,
			[]string{"train", "test"}},
		{`{"train": [{"id": 1, "n": 2}], "test": [{"id": 3, "n": 4}]}`, []string{"train", "test"}},
	} {
		for _, sheet := range []string{"", "other"} {
			var choice *ChoiceError
			if _, err := readText(t, c.content, Options{Sheet: sheet}); !errors.As(err, &choice) ||
				!slices.Equal(choice.Choices, c.choices) {
				t.Errorf("sheet %q: got %v, want a choice of %q", sheet, err, c.choices)
			}
		}
		for _, sheet := range []string{c.choices[1], "2"} {
			if table := must(readText(t, c.content, Options{Sheet: sheet})); table.Rows[0].Cell(0) != "3" ||
				table.Source.Sheet != c.choices[1] {
				t.Errorf("sheet %q: got %s from %q", sheet, render(table), table.Source.Sheet)
			}
		}
	}
}

func TestAnEncodingIsAskedForAndNeverGuessed(t *testing.T) {
	for name, text := range map[string]string{
		"windows-1251": "Где мой кот?", "windows-1253": "Πού είναι η γάτα;", "windows-1250": "Gdzie był mały żółw?",
		"gb18030": "今天天气很好", "shift_jis": "今日はいい天気です", "euc-kr": "오늘 날씨가 좋다", "macintosh": "It’s a café",
		"windows-1252": "café “x”", "windows-1254": "Yarın yağmur", "utf-16le": "天气",
	} {
		content := encoded(name, "n,text\n1,"+text+"\n")
		var choice *ChoiceError
		if _, err := readText(t, content, Options{}); !errors.As(err, &choice) || choice.Option != ChooseEncoding {
			t.Errorf("%s: got %v, want a choice of encoding", name, err)
		} else if sample := choice.Samples[slices.Index(choice.Choices, name)]; !strings.Contains(sample, text) {
			t.Errorf("%s: the sample %q lacks %q", name, sample, text)
		}
		if got := must(readText(t, content, Options{Encoding: name})).Rows[0].Cell(1); got != text {
			t.Errorf("%s: got %q, want %q", name, got, text)
		}
	}
}

func TestDamagedBinaryFilesNeverPanic(t *testing.T) {
	for name, content := range map[string]string{
		"parquet": parquetOf("x", "y"), "xlsx": workbook([][]any{{"id", "n"}, {1, 2}}),
	} {
		refused := 0
		for at := 4; at < len(content); at += len(content) / 100 {
			damaged := []byte(content)
			damaged[at] ^= 0x55
			if _, err := readText(t, string(damaged), Options{}); err != nil {
				refused++
			}
		}
		if refused < 20 {
			t.Errorf("%s: only %d damaged copies were refused", name, refused)
		}
	}
}

func TestTheChosenEncoding(t *testing.T) {
	late := "n,a\n" + strings.Repeat("1,plain\n", blockBytes/4) + "2,caf\xe9\n"
	if _, err := readText(t, late, Options{}); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("an accent on the last line: got %v", err)
	}
	for _, c := range []struct{ content, encoding, want string }{
		{"n,a\n1,été\n2,caf\xc3\n", "utf-8", "n|a / 2:1|été / 3!"},
		{"n,a\n1,été\n", "windows-1250", "n|a / 2:1|été"},
		{"n,a\n1,\x93\xfa\n2,\xff\n", "shift_jis", "n|a / 2:1|日 / 3!"},
	} {
		if got := render(must(readText(t, c.content, Options{Encoding: c.encoding}))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.encoding, got, c.want)
		}
	}
}

func TestListsOfEachWriter(t *testing.T) {
	for _, cell := range []string{`["it's", 1, null]`, `["it's", 1, None]`, "['it\\'s' 1.\n nan]"} {
		if got, _ := ListCells(cell); !slices.Equal(got, []string{"it's", "1", ""}) {
			t.Errorf("%s: got %q", cell, got)
		}
	}
	for _, cell := range []string{"[deleted]", "[1] See [2]", "{name} left {place}", `"quoted"`} {
		if IsNested(cell) {
			t.Errorf("%s is text", cell)
		}
	}
}

func TestAListMayBeLongerThanAField(t *testing.T) {
	content := `[{"a": [` + strings.Repeat(`"some text", `, 50) + `"x"]}]`
	if _, err := readText(t, content, Options{Limits: Limits{FieldBytes: 20}}); err != nil {
		t.Error(err)
	}
}
