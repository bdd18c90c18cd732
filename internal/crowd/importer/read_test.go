package importer

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func TestOwnFile(t *testing.T) {
	result := mustRead(t, written(t, "a.csv",
		`condition,original,prompt,paraphrase,worker,submission,submitted_at,correct,grammatical,depth,answer,pay,bonus
Plain,,Who is it?,Who is that?,w1,1,2026-03-04T10:00:00+01:00,1,1,,Ann,$0.10,0.05
Plain,,Who is it?,Who came?,w1,1,2026-03-04T10:00:00+01:00,0,1,,Ann,$0.10,0.05
plain ,,Who is it?,It is who?,w2,1,soon,,,,,$0.10,
Chain,Who is it?,Who can that be?,Who might it be?,w1,1,,1,0,,,,
Chain,Who is it?,Who is it?,Who can that be?,w3,1,,1,0,,,,
Chain,Who is it?,Lost prompt,Whose is it?,w3,2,,1,0,,,,
Chain,,Who is it?,,w3,3,,,,,,,
,,Who is it?,Who?,w3,3,,,,,,,
Chain,,,Who?,w3,3,,,,,,,
condition,original,prompt,paraphrase,worker,submission,submitted_at,correct,grammatical,depth,answer,pay,bonus
`), Options{SkipBadRows: true})
	equal(t, fmt.Sprint(result.Study.Conditions), "[{Plain    0} {Chain    0}]")
	equal(t, each(result, verdicts), "yy|ny|--|yn|yn|yn")
	equal(t, each(result, clock), "2026-03-04 09:00:00|2026-03-04 09:00:00|-|-|-|-")
	equal(t, each(result, submission), "1|1|1-2|1-3|1-4|2")
	equal(t, each(result, func(p studydata.Paraphrase) any { return fmt.Sprint(p.Depth, "<", p.Parent) }),
		"1<0|1<0|1<0|2<5|1<0|0<0")
	equal(t, stints(result), "w1 -s 10+5|w2 -s 10+-")
	equal(t, skips(result), "8 has no paraphrase|9 has no condition|10 has no prompt|11 repeats the header")
	equal(t, strings.Join(result.Remarks, "|"),
		`a.csv: "submitted_at" has no usable value in 1 row, kept without it (line 4)|a.csv: `+
			`"plain" counts as the condition "Plain"|a.csv: the cost leaves out 3 submissions without pay`)
}

func TestAsPeopleTypeIt(t *testing.T) {
	result := mustRead(t, written(t, "a.csv", "condition,prompt,paraphrase,correct,seconds\n"+
		"Plain,Who is it?,Cafe\u0301?,Ｙｅｓ,１２\nＰｌａｉｎ.,Who is it?,'=who,no.,3\nTotal,,,4,15\n"), Options{})
	equal(t, each(result, func(p studydata.Paraphrase) any {
		return fmt.Sprint(p.Condition, " ", p.Text, " ", verdicts(p), " ", seconds(p))
	}), "Plain Café? y- 12|Plain =who n- 3")
	equal(t, skips(result), "4 has no paraphrase")
}

func withColumn(t *testing.T, name string, cells ...string) []File {
	content := "prompt\tparaphrase\t" + name + "\n"
	for _, cell := range cells {
		content += "Who is it?\tWho is that?\t" + cell + "\n"
	}
	return written(t, "a.tsv", content)
}

func TestTimes(t *testing.T) {
	for _, cell := range []string{
		"2026-03-14T15:09:26Z", "2026-03-14 15:09:26", "2026-03-14T15:09:26", "2026-03-14 15:09:26 UTC",
		"2026-03-14 16:09:26+0100", "2026/03/14 15:09:26",
		"2026-03-14 10:09:26 -05", "Sat Mar 14 08:09:26 PDT 2026", "Sat, 14 Mar 2026 15:09:26 GMT",
		"March 14th, 2026 3:09:26 p.m.", "14-Mar-26 15:09:26",
		"3/14/2026 3:09:26\u202fPM", "14/03/2026 15:09:26", "14.03.26 15:09:26", "1773500966", "1773500966000",
		"46095.63155092593",
		"Sat Mar 14 2026 16:09:26 GMT+0100 (Central European Standard Time)",
	} {
		t.Run(cell, func(t *testing.T) {
			equal(t, each(mustRead(t, withColumn(t, "submitted_at", cell), Options{}), clock), "2026-03-14 15:09:26")
		})
	}
	equal(t, each(mustRead(t, withColumn(t, "submitted_at", "2026-02-30 10:00:00", "25:61", "12", "2026-03-04 12:30 AM"),
		Options{}), clock), "-|-|-|2026-03-04 00:30:00")
	equal(t, each(mustRead(t, withColumn(t, "submitted_at", "2026-03-04", "2026-03-05"), Options{}), clock), "-|-")
}

func TestTwoWayDates(t *testing.T) {
	files := withColumn(t, "submitted_at", "03/03/2026 10:00", "03/04/2026 10:00")
	mustAsk(t, files, Options{}, AskDates, `"03/04/2026 10:00" on line 3`)
	equal(t, each(mustRead(t, files, Options{Dates: DayFirst}), clock), "2026-03-03 10:00:00|2026-04-03 10:00:00")
	equal(t, each(mustRead(t, files, Options{Dates: MonthFirst}), clock), "2026-03-03 10:00:00|2026-03-04 10:00:00")
	equal(t, each(mustRead(t, withColumn(t, "submitted_at", "03/04/2026 10:00", "13/04/2026 10:00"), Options{}), clock),
		"2026-04-03 10:00:00|2026-04-13 10:00:00")
	mustAsk(t, withColumn(t, "submitted_at", "03/04/2026 10:00", "13/04/2026 10:00", "04/13/2026 10:00"), Options{},
		AskDates, "line 2")
}

func TestSeconds(t *testing.T) {
	equal(t,
		each(mustRead(t, withColumn(t, "seconds", "12.5", "1:05", "01:00:02", "40 s", "2m3s", "1,250", "-3", "NaN", "1e99"),
			Options{}), seconds), "12.5|65|3602|40|123|1250|-|-|-")
	equal(t, each(mustRead(t, withColumn(t, "seconds", "12,5", "1.250", "1,250"), Options{}), seconds), "12.5|1250|1.25")
	files := withColumn(t, "seconds", "12", "1,250")
	mustAsk(t, files, Options{}, AskDecimal, `"1,250" on line 3`)
	equal(t, each(mustRead(t, files, Options{Decimal: DecimalPoint}), seconds), "12|1250")
}

func TestUnknownVerdictsAreAskedAbout(t *testing.T) {
	grades := withColumn(t, "correct", "1", "3", "5.0")
	mustAsk(t, grades, Options{}, AskWords, `"1", "3", "5.0"`)
	opts, err := Answers{Correct: []string{"5"}, Incorrect: []string{"1"}, Unjudged: []string{"3"}}.Apply(grades,
		Options{}.Limits)
	testenv.Check(t, err)
	equal(t, each(mustRead(t, grades, opts), verdicts), "n-|--|y-")
	mustAsk(t, withColumn(t, "correct", "yes", "unsure"), Options{}, AskWords, `the values "unsure"`)
	mustAsk(t, withColumn(t, "votes", `["yes", "unsure"]`), Options{}, AskWords, `the values "unsure"`)
}

func TestUnclearColumnsAreAskedAbout(t *testing.T) {
	row := "Who is it?,Who is that?,Who came here?\n"
	files := written(t, "a.csv", "first,second,third\n"+row, "b.csv", "first,second,third\n"+row)
	mustAsk(t, files, Options{}, AskColumns, "--column paraphrase=NAME")
	mustAsk(t, files, Options{Columns: Mapping{Paraphrase: {"3"}}}, AskColumns, "--column prompt=NAME")
	files[0].Columns = Mapping{Prompt: {"FIRST"}, Paraphrase: {"second", "third"}}
	result := mustRead(t, files, Options{})
	equal(t, each(result, func(p studydata.Paraphrase) any { return p.Condition + ":" + p.Text }),
		"a:Who is that?|a:Who came here?|b:Who is that?|b:Who came here?")

	mustAsk(t, written(t, "a.csv", "sentence,question,paraphrase\n"+row), Options{}, AskColumns,
		`"sentence" and "question"`)
	mustAsk(t, written(t, "a.csv", "prompt1,prompt2,paraphrase1,paraphrase2,paraphrase3\nA b,C d,E f,G h,I j\n"),
		Options{}, AskColumns, `the number of "paraphrase3"`)
}

func TestRefusals(t *testing.T) {
	var many strings.Builder
	for i := range MaxConditions + 1 {
		fmt.Fprintf(&many, "c%d,Who is it?,Who came?\n", i)
	}
	for want, c := range map[string]struct {
		content string
		opts    Options
	}{
		"has a header and no rows":                            {content: "prompt,paraphrase\n"},
		"every row was skipped, as line 2, which has no prom": {content: "prompt,paraphrase\n,Who came?\n"},
		"over 200 conditions":                                 {content: "condition,prompt,paraphrase\n" + many.String()},
		`no file has a column named "writer"`:                 {unjudgedFile, Options{Columns: Mapping{Worker: {"writer"}}}},
		`no column can be the "colour"`: {unjudgedFile,
			Options{Columns: Mapping{"colour": {"prompt"}}}},
		"cannot be the same column": {unjudgedFile,
			Options{Columns: Mapping{Prompt: {"1"}, Paraphrase: {"1"}}}},
	} {
		if _, err := Read(written(t, "a.csv", c.content), c.opts); fault.KindOf(err) != fault.Invalid ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryRowIsImportedOrListed(t *testing.T) {
	path := written(t, "a.csv", "")[0].Path
	text := rapid.SampledFrom([]string{
		"", "Who is it?", "Who, then?", `"Nobody," she said.`, "Two\nlines", "誰ですか", "=1+1", "[1, 2",
	})
	rapid.Check(t, func(t *rapid.T) {
		var content bytes.Buffer
		var want []string
		out := csv.NewWriter(&content)
		_ = out.Write([]string{"worker", "original", "prompt", "paraphrase", "depth"})
		rows := rapid.IntRange(1, 20).Draw(t, "rows")
		for i := range rows {
			original, prompt, paraphrase := "Why wait?", text.Draw(t, "prompt"), text.Draw(t, "paraphrase")
			if i == 0 {
				paraphrase = "Why not go?"
			}
			if _ = out.Write([]string{"w", original, prompt, paraphrase, ""}); paraphrase != "" {
				want = append(want, original+">"+paraphrase)
			}
		}
		out.Flush()
		_ = os.WriteFile(path, content.Bytes(), 0o600)
		result, err := Read([]File{{Path: path}}, Options{})
		testenv.Check(t, err)
		if got := each(result, pairs); got != strings.Join(want, "|") || len(want)+len(result.Skipped) != rows {
			t.Fatalf("read %s, and skipped %s", got, skips(result))
		}
		for _, p := range result.Study.Paraphrases {
			if p.Depth < 0 || p.Parent == p.Number || (p.Parent > 0 && result.Study.Paraphrases[p.Parent-1].Text != p.Prompt) {
				t.Fatalf("%+v", p)
			}
		}
	})
}

// BenchmarkRead reads 100 times the rows of the paper's study.
func BenchmarkRead(b *testing.B) {
	var content strings.Builder
	content.WriteString(
		"condition,original,prompt,paraphrase,worker,submission,submitted_at,correct,grammatical,correct_ann,correct_bo\n")
	for i := range 260_000 {
		prompt, at := fmt.Sprintf("Which of the courses in term %d have a lab?", i/2%2000),
			time.Unix(1_770_000_000+int64(i/2)*31, 0).UTC()
		fmt.Fprintf(&content, "c%d,%s,%[2]s,What courses come with lab work in term number %d?,w%d,s%d,%s,%d,1,1,0\n",
			i/20_000, prompt, i, i/20, i/2, at.Format(time.RFC3339), i%2)
	}
	files := written(b, "large.csv", content.String())
	b.ReportAllocs()
	for b.Loop() {
		if read := len(mustRead(b, files, Options{}).Study.Paraphrases); read != 260_000 {
			b.Fatal(read)
		}
	}
}
