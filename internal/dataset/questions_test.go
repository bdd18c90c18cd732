package dataset

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// withLabels makes a file with a row for each of the labels, which "|" separates.
func withLabels(labels string) string {
	file := "sentence1\tsentence2\tlabel\n"
	for i, label := range strings.Split(labels, "|") {
		file += fmt.Sprintf("First %d.\tSecond %d.\t%s\n", i, i, label)
	}
	return file
}

// labelsByRow gives 1, 0, ? for unlabelled, or x for skipped, for each row under the header.
func labelsByRow(d *Dataset) string {
	var marks []byte
	for _, pair := range d.Pairs {
		marks = append(marks, "?01"[pair.Label+1])
	}
	for _, skip := range d.Skipped {
		marks = slices.Insert(marks, skip.Line-2, 'x')
	}
	return string(marks)
}

func TestLabels(t *testing.T) {
	for _, c := range []struct {
		labels string
		opts   Options
		want   string
	}{
		{labels: "1|0|1.0|0,0|1e0|１| 0 ", want: "1010110"},
		{labels: "1|0|-1|-1.0||None|n/a|NaN|-", want: "10???????"},
		{labels: "TRUE|false|Yes|N|WAHR|faux", want: "101010"},
		{
			labels: "duplicate|not_duplicate|Not Equivalent|equivalent|non-paraphrase|not a paraphrase|same|different",
			want:   "10010010",
		},
		{labels: "-1|-1", want: "??"},
		{labels: "1|0|1|0|oops", want: "1010x"},
		{labels: "(6,6)|(4,6)|(3,6)|(2,6)|(0,6)", want: "11x00"},
		{labels: "(5, 0)|(3, 2)|(2, 3)|(1, 4)|(0, 5)", want: "11x00"},
		{labels: "(2, 3)|(1, 4)|(0, 5)", want: "x00"},
		{labels: "(2,3)|(1,3)|(3,3)", want: "101"},
		{labels: "4/5|1/5", want: "10"},
		{"1|2|3|2.0|", Options{Positive: []string{"2", "3"}}, "0111?"},
		{"1|0", Options{Positive: []string{"0"}}, "01"},
		{"1|-1", Options{Positive: []string{"1"}}, "10"},
		{"+|-|", Options{Positive: []string{"+"}}, "10?"},
		{"+|-", Options{Positive: []string{"-"}}, "01"},
		{"x||x", Options{Positive: []string{"x"}}, "101"},
		{"0||0", Options{Positive: []string{Blank}}, "010"},
		{"1||1", Options{Unlabelled: []string{Blank}}, "1?1"},
		{"1|-1|", Options{Negative: []string{"-1"}}, "10?"},
		{strings.Repeat("yes|no|", 30) + "yse", Options{Positive: []string{"yes"}, Negative: []string{"no"}},
			strings.Repeat("10", 30) + "x"},
		{"1|0|-1", Options{Negative: []string{"-1"}}, "100"},
		{"1|0|-1", Options{Positive: []string{"1", "0"}}, "110"},
		{"1|-1|", Options{PositiveFrom: new(0.0)}, "10?"},
		{"yes|no|unsure", Options{Unlabelled: []string{"unsure"}}, "10?"},
		{"paraphrase|related|none", Options{Positive: []string{"paraphrase"}}, "100"},
		{"no|no", Options{Positive: []string{"yes"}, Negative: []string{"no"}}, "00"},
		{"1|unlabelled", Options{}, "1?"},
		{"1|0|-1", Options{Positive: []string{"1"}}, "10?"},
		{"entailment|neutral|contradiction|-", Options{Positive: []string{"Entailment"}}, "100?"},
		{"(2,3)|(1,5)", Options{Positive: []string{"(2", "3)"}}, "10"},
		{"4|3,99|5.0|0|-1|oops", Options{PositiveFrom: new(4.0)}, "1010?x"},
		{"0.9|-0.2|-1", Options{PositiveFrom: new(0.5)}, "100"},
		{"(3,6)|(2,6)", Options{PositiveFrom: new(3.0)}, "10"},
	} {
		c.opts.SkipBadRows = true
		d, err := readText(t, withLabels(c.labels), c.opts)
		if err != nil {
			t.Errorf("%s: %v", c.labels, err)
		} else if got := labelsByRow(d); got != c.want {
			t.Errorf("%s: got %s, want %s", c.labels, got, c.want)
		}
	}
}

func TestAmbiguousFilesAskAndTheAnswerSettlesIt(t *testing.T) {
	byNumber := Options{Columns: []string{"1", "2", "3"}}
	for _, c := range []struct {
		name, content string
		opts          Options
		kind          QuestionKind
		mentions      string
		answer        Options
	}{
		{"1, 2, 3", withLabels("1|2|3"), Options{}, QuestionLabels, `--positive VALUE,... with values from: "1" (1 row), "2"`,
			Options{Positive: []string{"3"}}},
		{"1, 2", withLabels("1|2|1"), Options{}, QuestionLabels, "--positive", Options{Positive: []string{"2"}}},
		{"one late 2", withLabels(strings.Repeat("0|1|", 400) + "2"), Options{}, QuestionLabels, `"2" (1 row)`,
			Options{Positive: []string{"1"}}},
		{"1, 2, 3 without a header", "It is.\tSo it is.\t1\nIt was.\tSo it was.\t2\nIt may.\tSo it may.\t3\n", Options{},
			QuestionLabels, "column 3", Options{Positive: []string{"3"}}},
		{"nli", withLabels("entailment|neutral"), Options{}, QuestionLabels, `"neutral"`,
			Options{Positive: []string{"entailment"}}},
		{"a third class left out", withLabels("yes|no|partly"), Options{Positive: []string{"yes"}, Negative: []string{"no"}},
			QuestionLabels, `given for "partly"`, Options{Positive: []string{"yes"}}},
		{"a third class", withLabels("yes|no|partly"), Options{}, QuestionLabels, `"partly"`,
			Options{Positive: []string{"yes"}}},
		{"votes", withLabels("(2,3)|(2,3)"), Options{}, QuestionLabels, "(yes, total) or (yes, no)",
			Options{Positive: []string{"(2,3)"}}},
		{"misspelt answer", withLabels("a|b"), Options{Positive: []string{"c"}}, QuestionLabels, `No row has the label "c"`,
			Options{Positive: []string{"a"}}},
		{"grades", withLabels("0.4|5|2.2"), Options{}, QuestionCut, "--positive-from SCORE with a score between 0.4 and 5",
			Options{PositiveFrom: new(4.0)}},
		{"cut on another scale", withLabels("0.4|0.9"), Options{PositiveFrom: new(4.0)}, QuestionCut, "none reaches 4",
			Options{PositiveFrom: new(0.5)}},
		{"1 and -1", withLabels("1|-1"), Options{}, QuestionLabels, `"-1" (1 row)`, Options{Positive: []string{"1"}}},
		{"ticks", withLabels("yes||yes"), Options{}, QuestionLabels, `"(empty)" (1 row)`, Options{Unlabelled: []string{Blank}}},
		{"crosses", withLabels("0|n/a"), Options{}, QuestionLabels, "only one class", Options{Positive: []string{"n/a"}}},
		{"half an answer", withLabels("0|1"), Options{Negative: []string{"1"}}, QuestionLabels, "only one class", Options{Positive: []string{"0"}}},
		{"one of two misspelt", withLabels("a|b|c"), Options{Positive: []string{"a", "bb"}}, QuestionLabels, `"bb"`,
			Options{Positive: []string{"a", "b"}}},
		{"a chosen column with an inverted name", "s1,s2,isNotDuplicate\nA,B,1\nC,D,0\n", byNumber, QuestionLabels,
			"isNotDuplicate", Options{Positive: []string{"0"}}},
		{"an unknown name", "old,new,offensive\nIt is.,So it is.,0\nIt is.,It is not.,1\n", Options{}, QuestionColumns,
			"offensive", byNumber},
		{"marks under an unknown name", "s1,s2,seen\nA,B,✓\nC,D,✗\n", Options{}, QuestionColumns, `"seen"`,
			Options{Positive: []string{"✓"}}},
		{"notes", "text,notes,label\nIt is.,Checked by me.,1\n", Options{}, QuestionColumns, "not named as", byNumber},
		{"header or pair", "it is hot today\tit is warm today\nit is wet today\tit is dry today\n", Options{}, QuestionHeader,
			"--header", Options{Header: "no"}},
		{"long headings", "What did they ask?;What did we hear?;Seen\nIs it hot?;Is it warm?;1\nIs it wet?;Is it dry?;0\n",
			byNumber, QuestionHeader, "What did they ask?", Options{Header: "yes", Columns: byNumber.Columns}},
		{"2 rows of 199 lost", withLabels(strings.Repeat("0|1|", 98) + "1|1\tx|0\tx"), Options{}, QuestionSkips,
			"2 of its 199 rows", Options{SkipBadRows: true}},
		{"placeholders", "s1,s2,label\nNS,B,1\nC,D,0\n", Options{}, QuestionPlaceholders, `"NS"`, Options{Placeholders: "skip"}},
		{"two labels", "s1,s2,label,label\nA,B,1,0\n", Options{}, QuestionColumns, "label (column 4)",
			Options{Columns: []string{"s1", "s2", "label (column 4)"}}},
		{"two pairs", "s1,s2,q1,q2\nA,B,C,D\n", Options{}, QuestionColumns, "--columns",
			Options{Columns: []string{"q1", "q2", ""}}},
		{"a series", "s1,s2,s3\nA,B,C\n", Options{}, QuestionColumns, "--columns", Options{Columns: []string{"s1", "s3"}}},
		{"unnamed label", "s1,s2,checked\nA,B,1\nC,D,0\n", Options{}, QuestionColumns, `could be: "checked"`, byNumber},
		{"inverted name", "old,new,is_different\nIt is.,So it is.,0\nIt is.,It is not.,1\n", Options{}, QuestionLabels,
			"is_different", Options{Positive: []string{"0"}}},
		{"partner missing", "sentence1,notes,label\nIt is.,Checked by me.,1\n", Options{}, QuestionColumns,
			`goes with "sentence1"`, byNumber},
		{"two binary columns", "It is.\tSo it is.\t1\t0\nIt was.\tSo it was.\t0\t1\n", Options{}, QuestionColumns,
			`1 "It is."`, byNumber},
		{"prose", "When it rains, we stay in.\nWhen it snows, we go out.\n", Options{}, QuestionColumns, "running text",
			Options{Columns: []string{"1", "2"}}},
		{"no such column", withLabels("1"), Options{Columns: []string{"sentence1", "9"}}, QuestionColumns,
			`no column "9"`, byNumber},
		{"one column twice", withLabels("1"), Options{Columns: []string{"sentence1", "1"}}, QuestionColumns,
			"chosen twice", byNumber},
		{"splits", `{"train": [{"s1": "A", "s2": "B"}], "test": [{"s1": "C", "s2": "D"}]}`, Options{}, QuestionSheet,
			`--sheet with one of "train", "test"`, Options{Sheet: "test"}},
		{
			"a long table of unknown names",
			`{"mine": [` + strings.Repeat(`{"x": "A", "y": "B"}, `, 6) + `{}], "test": [{"s1": "C", "s2": "D"}]}`,
			Options{}, QuestionSheet, `--sheet with one of "mine", "test"`, Options{Sheet: "test"},
		},
		{"cyrillic", "s1,s2\n\xea\xee\xf2,\xea\xee\xf8\xea\xe0\n", Options{}, QuestionEncoding, "--encoding",
			Options{Encoding: "cp1251"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.opts.Name = "mine.csv"
			_, err := readText(t, c.content, c.opts)
			var q *Question
			if !errors.As(err, &q) || q.Kind != c.kind || !strings.Contains(q.Error(), c.mentions) {
				t.Fatalf("got %v, want a question of kind %q that mentions %s", err, c.kind, c.mentions)
			}
			if !strings.HasPrefix(q.Text, "mine.csv: ") || strings.Contains(q.Text, "--") {
				t.Errorf("the text should name the file and no flag: %s", q.Text)
			}
			mustRead(t, c.content, c.answer)
		})
	}
}

func TestAQuestionCarriesAPreview(t *testing.T) {
	_, err := readText(t, withLabels("3|1|3.0|"), Options{})
	var got *Question
	if !errors.As(err, &got) {
		t.Fatalf("got %v", err)
	}
	columns := []string{"sentence1", "sentence2", "label"}
	want := &Question{
		Kind: QuestionLabels, Text: got.Text, Flag: got.Flag, Columns: columns, Suggested: columns,
		Rows: [][]string{
			{"First 0.", "Second 0.", "3"}, {"First 1.", "Second 1.", "1"}, {"First 2.", "Second 2.", "3.0"},
			{"First 3.", "Second 3.", ""},
		},
		Values: []ValueCount{{"1", 1, ""}, {"3", 2, ""}, {Blank, 1, "unlabelled"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestOneRowInAHundredMayBeLost(t *testing.T) {
	if d := mustRead(t, withLabels(strings.Repeat("0|1|", 49)+"1|0\tx"), Options{}); len(d.Skipped) != 1 {
		t.Errorf("got %+v", d.Counts())
	}
}
