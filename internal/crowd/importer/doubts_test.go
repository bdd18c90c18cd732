package importer

import (
	"bytes"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"parascope/internal/testenv"
)

func answered(t *testing.T, files []File, answers Answers) Options {
	opts, err := answers.Apply(files, Options{}.Limits)
	testenv.Check(t, err)
	return opts
}

func TestNegatedColumns(t *testing.T) {
	for columns, want := range map[string]string{
		"is_incorrect\tungrammatical": "ny|yn", "notCorrect\tis_grammatical": "nn|yy",
		"correct_ann\tincorrect_bo": "-- ann:y- bo:y-|-- ann:n- bo:n-",
	} {
		equal(t, each(mustRead(t, withColumn(t, columns, "1\t0", "no\tyes"), Options{}), verdicts), want)
	}
	equal(t, each(mustRead(t, withColumn(t, "incorrect", "[1, 0]"), Options{}), verdicts), "-- :n- :y-")
	files := withColumn(t, "is_incorrect", "1", "0")
	named := answered(t, files, Answers{Correct: []string{"0"}, Incorrect: []string{"1"}})
	equal(t, each(mustRead(t, files, named), verdicts), "n-|y-")
	mustAsk(t, withColumn(t, "grammar_error", "1", "0"), Options{}, AskWords, `"grammar_error"`)
}

func TestAColumnIsNotLeftWithOneVerdict(t *testing.T) {
	for mark, cell := range map[string]string{"-": "-", "none": "none", "(empty)": ""} {
		files := withColumn(t, "correct", "1", cell)
		mustAsk(t, files, Options{}, AskWords, `"`+mark+`"`)
		equal(t, each(mustRead(t, files, answered(t, files, Answers{Incorrect: []string{mark}})), verdicts), "y-|n-")
		equal(t, each(mustRead(t, files, answered(t, files, Answers{Unjudged: []string{mark}})), verdicts), "y-|--")
		equal(t, each(mustRead(t, withColumn(t, "correct", "1", "0", cell), Options{}), verdicts), "y-|n-|--")
	}
}

func TestAnEmptyVerdictInOurOwnExportIsUnjudged(t *testing.T) {
	files := withColumn(t, "correct\tworker_seconds\tpay_cents\tsimulated", "1\t\t\t0", "\t\t\t0")
	equal(t, each(mustRead(t, files, Options{}), verdicts), "y-|--")
}

func TestRadioButtonsOverColumns(t *testing.T) {
	for _, answers := range [][3]string{
		{"Answer.correct.no,Answer.correct.yes", "false,true", "true,false"},
		{"Answer.q.Different,Answer.q.Same", "FALSE,TRUE", "TRUE,FALSE"},
		{"Answer.correct.0,Answer.correct.1", "false,true", "true,false"},
		{"Answer.no.on,Answer.yes.on", "false,true", "true,false"},
		{"Answer.correct_no,Answer.correct_yes", ",1", "1,"},
		{"Answer.taskAnswers", `"[{""correct"":{""no"":false,""yes"":true}}]"`, `"[{""correct"":{""no"":true,""yes"":false}}]"`},
	} {
		files := written(t, "a.csv", "HITId,AssignmentId,WorkerId,Input.original,Input.paraphrase,"+answers[0]+
			"\nH1,A1,W1,Who is it?,Who is that?,"+answers[1]+"\nH2,A2,W1,Who is it?,Who left?,"+answers[2]+"\n")
		t.Run(answers[0], func(t *testing.T) {
			equal(t, each(mustRead(t, files, Options{}), verdicts), "-- W1:y-|-- W1:n-")
		})
	}
}

func TestQualtricsWithNumericValuesAndTwoHeaders(t *testing.T) {
	files := written(t, "a.csv", "Status,Finished,ResponseId,prompt,paraphrase\n"+
		"Response Type,Finished,Response ID,prompt,Say it again\n1,1,R1,Who is it?,trying it\n"+
		"0,0,R2,Who is it?,Who is\n8,1,R3,Who is it?,Buy it\n0,1,R4,Who is it?,Who is that?\n")
	equal(t, each(mustRead(t, files, Options{}), pairs), "Who is it?>Who is that?")
	equal(t, len(mustRead(t, files, Options{KeepRejected: true}).Study.Paraphrases), 3)
}

func TestARivalForThePromptIsAskedAbout(t *testing.T) {
	for _, content := range []string{
		"question,statement,paraphrase\nWho came by?,Ann came by today.,Ann visited.\nWho left us?,Bo left at noon.,Bo went.\n",
		"prompt,statement,paraphrase\nSay it again.,Ann came by today.,Ann visited.\nSay it again.,Bo left at noon.,Bo went.\n",
	} {
		files := written(t, "a.csv", content)
		mustAsk(t, files, Options{}, AskColumns, `"statement" could each be`)
		equal(t, mustRead(t, files, Options{Columns: Mapping{Prompt: {"statement"}}}).Study.Paraphrases[1].Prompt,
			"Bo left at noon.")
	}
}

func TestLosingRowsNeedsConsent(t *testing.T) {
	files := written(t, "a.csv",
		"prompt,paraphrase\nWho is it?,Who is that?\nWho is it?,Well, who?\nWho is it?,Who came?\n")
	mustAsk(t, files, Options{}, AskSkips, "1 of its 3 rows")
	equal(t, len(mustRead(t, files, Options{SkipBadRows: true}).Skipped), 1)
}

func TestParquetTimestamps(t *testing.T) {
	type submission struct {
		Prompt     string    `parquet:"prompt"`
		Paraphrase string    `parquet:"paraphrase"`
		Started    time.Time `parquet:"started_at,timestamp(microsecond)"`
		Submitted  time.Time `parquet:"submitted_at,timestamp(nanosecond)"`
	}
	var file bytes.Buffer
	start := time.Date(2026, 3, 14, 15, 9, 0, 0, time.UTC)
	if err := parquet.Write(&file,
		[]submission{{"Who is it?", "Who came?", start, start.Add(26500 * time.Millisecond)}}); err != nil {
		t.Fatal(err)
	}
	result := mustRead(t, written(t, "a.parquet", file.String()), Options{})
	equal(t, each(result, clock)+" "+each(result, seconds), "2026-03-14 15:09:26.5 26.5")
}
