package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

func readText(t testing.TB, content string, opts Options) (*Dataset, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "upload")
	testenv.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return ReadFile(path, opts)
}

func mustRead(t testing.TB, content string, opts Options) *Dataset {
	t.Helper()
	d, err := readText(t, content, opts)
	testenv.Check(t, err)
	return d
}

// render writes a dataset as "first|second|label / … / skip 3".
func render(d *Dataset) string {
	var parts []string
	for _, pair := range d.Pairs {
		parts = append(parts, fmt.Sprintf("%s|%s|%d", d.Sentences[pair.A], d.Sentences[pair.B], pair.Label))
	}
	for _, skip := range d.Skipped {
		parts = append(parts, fmt.Sprintf("skip %d", skip.Line))
	}
	return strings.Join(parts, " / ")
}

// reference/table_fixtures.py writes the files.
func TestEveryWayOfSavingGivesTheSamePairs(t *testing.T) {
	const want = "How do I, a cook, make café?|What’s the way to brew coffee?|1 / " +
		`"Cold" is the word; I think.|He said "hot"|0 / ` +
		"The bus is late\ntoday.|The bus is delayed.|1 / " + `Is C:\ full?|Is it 5 € or £5?|-1`
	paths, _ := filepath.Glob("testdata/saved/*")
	if len(paths) < 25 {
		t.Fatalf("only %d files", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content, err := os.ReadFile(path)
			testenv.Check(t, err)
			encodings := map[string]string{"german-excel.csv": "windows-1252", "utf-16-be-no-mark.csv": "utf-16be"}
			if got := render(mustRead(t, string(content), Options{Encoding: encodings[filepath.Base(path)]})); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

const twoPairs = "It is hot.|It is warm.|1 / It is wet.|It is dry.|0"

var layoutCases = []struct{ name, content, want string }{
	{"any case and order", "LABEL;Text B;Text A\n1;It is warm.;It is hot.\n0;It is dry.;It is wet.\n", twoPairs},
	{"first and second", "first_sentence,second_sentence,gold_label\nIt is hot.,It is warm.,1\nIt is wet.,It is dry.,0\n",
		twoPairs},
	{"paraphrase names a sentence",
		"original,paraphrase,label\nIt is hot.,It is warm.,1\nIt is wet.,It is dry.,0\n", twoPairs},
	{"paraphrase names the label", "s1,s2,paraphrase\nIt is hot.,It is warm.,1\nIt is wet.,It is dry.,0\n", twoPairs},
	{"label before score", "s1,s2,score,label\nIt is hot.,It is warm.,0.1,1\nIt is wet.,It is dry.,0.9,0\n", twoPairs},
	{"unknown names", "Ursprung,Umformung,Urteil\nIt is hot.,It is warm.,ja\nIt is wet.,It is dry.,nein\n", twoPairs},
	{"title", "Pairs, checked\nBy,me,today\n\nq1,q2,label\nIt is hot.,It is warm.,1\n,,\nIt is wet.,It is dry.,0\n",
		twoPairs},
	{"no header, label first", "1\t701\t702\tIt is hot.\tIt is warm.\n0\t703\t704\tIt is wet.\tIt is dry.\n", twoPairs},
	{"no header, word labels", "It is hot.,It is warm.,paraphrase\nIt is wet.,It is dry.,not paraphrase\n", twoPairs},
	{"no header, words that could be names", "It is a match or a class|\"\"\"So\"\" \"\"it\"\" is\"|1\n",
		`It is a match or a class|"So" "it" is|1`},
	{
		"no header, a link", "It is hot.\tIt is warm.\t(5,6)\thttps://example.com/a\n" +
			"It is wet.\tIt is dry.\t(1,6)\thttps://example.com/a\n", twoPairs,
	},
	{"no header, one row", "It is hot.\tIt is warm.\t1", "It is hot.|It is warm.|1"},
	{"no header, no labels", "It is hot.\tIt is warm.\nIt is wet.\tIt is dry.\n",
		"It is hot.|It is warm.|-1 / It is wet.|It is dry.|-1"},
	{"no header, chinese", "今天很热\t今天天气热\t1\n我喜欢猫\t我讨厌狗\t0\n", "今天很热|今天天气热|1 / 我喜欢猫|我讨厌狗|0"},
	{"no header, thai", "วันนี้ร้อน,อากาศร้อนมาก,1\nฉันชอบแมว,ฉันไม่ชอบหมา,0\n",
		"วันนี้ร้อน|อากาศร้อนมาก|1 / ฉันชอบแมว|ฉันไม่ชอบหมา|0"},
	{"no header, hindi", "आज गर्मी है,आज मौसम गरम है,1\n", "आज गर्मी है|आज मौसम गरम है|1"},
	{"chinese header", "句子1,句子2,标签\n热,很热,是\n猫,狗,否\n", "热|很热|1 / 猫|狗|0"},
	{
		"pit-2015", "17\tThe Weather\tIt is hot.\tIt is warm.\t(3, 2)\tIt/O is/O\tIt/O is/O\n" +
			"17\tThe Weather\tIt is wet.\tIt is dry.\t(1, 4)\tIt/O is/O\tIt/O is/O\n", twoPairs,
	},
	{"list of two", `{"texts": ["It is hot.", "It is warm."], "label": 1}` + "\n" +
		`{"texts": ["It is wet.", "It is dry."], "label": 0}`, twoPairs},
	{"text that looks like JSON", `[{"s1": "[1]", "s2": "B"}, {"s1": "C", "s2": "D"}, {"s1": ["E"], "s2": "F"},
		{"s1": "G", "s2": "H"}, {"s1": "I", "s2": "J"}]`, "[1]|B|-1 / C|D|-1 / G|H|-1 / I|J|-1 / skip 1"},
	{"one record", `{"sentence1": "It is hot.", "sentence2": "It is warm.", "label": true}`, "It is hot.|It is warm.|1"},
	{"bytes literals", "s1\ts2\tlabel\nb'caf\\xc3\\xa9 \\'x\\''\tb\"it 's\"\t1\nb'x'\tb y\t0\nb'\\xff'\tb'y'\t1\n",
		"café 'x'|it 's|1 / b'x'|b y|0 / skip 4"},
	{"trimmed only", "s1,s2\n\u00a0 A  b\u00a0c ,D\x00\n", "A  b\u00a0c|D|-1"},
	{"a label that no row has", "id\ts1\ts2\tlabel\n1\tA\tB\n2\tC\tD\n", "A|B|-1 / C|D|-1"},
	{"optional notes", "s1,s2,label,notes\nIt is hot.,It is warm.,1,sure\nIt is wet.,It is dry.,0\n", twoPairs},
	{"notes are no label", "s1,s2,notes\nA,B,ok\nC,D,ok\n", "A|B|-1 / C|D|-1"},
}

func TestLayouts(t *testing.T) {
	for _, c := range layoutCases {
		t.Run(c.name, func(t *testing.T) {
			if got := render(mustRead(t, c.content, Options{SkipBadRows: true})); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestEverySkippedLineHasItsReason(t *testing.T) {
	d := mustRead(t, "id,s1,s2,label\n"+
		"1,A,B,1\n2,only,gone,#REF!\n3,A,,0\n4,A,B 0\n5,A, B,C,0\nid,s1,s2,label\n"+strings.Repeat("6,C,A,0\n", 5),
		Options{Name: "mine.csv", SkipBadRows: true})
	want := []Skip{
		{"mine.csv", 3, `has the label "#REF!", which is unlike the others`, "only | gone"},
		{"mine.csv", 4, `has no sentence in "s2"`, "3 | A |  | 0"},
		{"mine.csv", 5, "has 3 fields where 4 are expected", "4 | A | B 0"},
		{"mine.csv", 6, "has 5 fields where 4 are expected; text that holds the separator needs quotation marks around it",
			"5,A, B,C,0"},
		{"mine.csv", 7, "repeats the header", "id | s1 | s2 | label"},
	}
	if !slices.Equal(d.Skipped, want) {
		t.Errorf("got  %+v\nwant %+v", d.Skipped, want)
	}
	if !slices.Equal(d.Sentences, []string{"A", "B", "C"}) || d.Extra[0].Value(1) != "6" {
		t.Errorf("a skipped row left something behind: %q, id %q", d.Sentences, d.Extra[0].Value(1))
	}
	if want := (Counts{Pairs: 6, Positives: 1, Sentences: 3, Skipped: 5}); d.Counts() != want {
		t.Errorf("got %+v, want %+v", d.Counts(), want)
	}
}

func TestARowThatLostASeparatorIsNotShifted(t *testing.T) {
	d := mustRead(t, "label\ts1\ts2\tsource\n"+strings.Repeat("1\tA\tB\tweb\n", 5)+"0\tC D\tweb\n",
		Options{SkipBadRows: true})
	if len(d.Pairs) != 5 || len(d.Skipped) != 1 {
		t.Errorf("got %s", render(d))
	}
}

func TestFilesThatAreNoDataset(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"0.25\n0.5\n0.75\n", "only one column"},
		{"x,y\n1,2\n3,4\n", "fewer than two of its columns"},
		{"sentence1,label\nIt is hot.,1\n", "no column of sentences to pair them with"},
		{"sentence1,sentence2,label\n", "no rows"},
		{"sentence1,sentence2,label\nIt is hot.,,1\n", `line 2, for one, has no sentence in "sentence2"`},
		{`{"s1": ["It is."], "s2": "It is."}` + "\n" + `{"s1": ["It is.", "So.", "No."], "s2": "It is."}`, "a list or an object"},
		{`{"model_type": "bert", "activation": "gelu", "layers": 2}`, "settings file"},
	} {
		_, err := readText(t, c.content, Options{Name: "mine.csv"})
		if err == nil || !strings.HasPrefix(err.Error(), "mine.csv") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want the file's name and %q", c.content, err, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ rows, want string }{
		{"A,B,1\nC,D,0\nA,B,1\nB,A,\n", ""},
		{"A,NS,1\nN/A,D,0\n", `A placeholder ("NS", "N/A") stands for a sentence in 2 pairs`},
		{"A,B,1\nC,D,1\n", "every labelled pair is a paraphrase"},
		{"A,B,0\n", "no labelled pair is a paraphrase"},
		{"A,B,1\nB,A,0\nA,B,0\n",
			`Conflicting labels on 1 pair, listed both as a paraphrase and as not one, such as "A" with "B"`},
		{"A,B,1\nC,D,0\nE,,0\n", "1 row of 3 gave no pair"},
	} {
		got := strings.Join(
			mustRead(t, "s1,s2,label\n"+c.rows, Options{SkipBadRows: true, Placeholders: KeepPlaceholders}).Warnings, "\n")
		if !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
			t.Errorf("%q: got %q, want %q", c.rows, got, c.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for content, want := range map[string]string{
		"s1;s2;label\nA;B;yes\nC;D;no\n": `Read as semicolon-separated text (UTF-8), ` +
			`with sentences in "s1" and "s2" and labels in "label", where "yes" means a paraphrase and "no" does not.`,
		"It is hot.\tIt is warm.\n": "Read as tab-separated text (UTF-8, no header), " +
			"with sentences in column 1 and column 2 and no labels.",
	} {
		if got := mustRead(t, content, Options{}).Layout.Describe(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzReadFile(f *testing.F) {
	for _, c := range layoutCases {
		f.Add(c.content, "", "")
	}
	f.Add("a,b,c\nx,y,(1,2)\n", "1,2,3", "(1,2)")
	f.Fuzz(func(t *testing.T, content, columns, positive string) {
		list := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) }
		d, err := readText(t, content, Options{Columns: list(columns), Positive: list(positive)})
		if err == nil {
			checkInvariants(t, d)
		}
	})
}
