package importer

import (
	"strings"
	"testing"

	"parascope/internal/crowd/studydata"
)

func submission(p studydata.Paraphrase) any { return p.Submission }

func TestMechanicalTurk(t *testing.T) {
	result := mustRead(t, fixtures("mturk.csv"), Options{})
	equal(t, each(result, pairs),
		"Is the café open?>Has the café opened?|Where is the bus?>Where can I find the bus?|Where is the bus?>The bus is "+
			"where?|Who is there?>Who is that?")
	equal(t, each(result, submission), "A1|A1|A1|A2")
	// The clocks went forward between the two.
	equal(t, result.Study.Paraphrases[3].SubmittedAt.Sub(*result.Study.Paraphrases[0].SubmittedAt).Seconds(), 90)
	equal(t, stints(result), "W1 140s 40+-")
	equal(t, skips(result), "4 has the status Rejected|5 repeats an earlier assignment exactly")
	equal(t, len(mustRead(t, fixtures("mturk.csv"), Options{KeepRejected: true}).Study.Paraphrases), 8)
}

func TestMechanicalTurkAnswersAsJSON(t *testing.T) {
	result := mustRead(t, written(t, "batch.csv", "HITId,AssignmentId,WorkerId,Input.text,Answer.taskAnswers\n"+
		`H1,A1,W1,Who is there?,"[{""paraphrase1"":""Who is that?"",""paraphrase2"":""Who has come?""}]"`), Options{})
	equal(t, each(result, pairs), "Who is there?>Who is that?|Who is there?>Who has come?")
}

func TestToloka(t *testing.T) {
	result := mustRead(t, fixtures("toloka_writing.tsv", "toloka_judging.tsv"), Options{})
	equal(t, each(result, pairs), "Is the shop open?>Has the shop opened?|Where is the bus?>Where can I find the bus?")
	equal(t, each(result, verdicts), "-- j1:n-|-- j1:y- j2:y-")
	equal(t, stints(result), "w1 60.5s 5+-")
	equal(t, skips(result), "6 has the status REJECTED")
	equal(t, strings.Count(strings.Join(result.Remarks, "|"), "left out: 1 control item,"), 1)
}

func TestAppen(t *testing.T) {
	result := mustRead(t, fixtures("appen_writing.csv", "appen_judging.csv"), Options{})
	equal(t, each(result, pairs),
		"Is the shop open?>Has the shop opened?|Is the shop open?>Is the store open?|Where is the bus?>Where can I "+
			"find the bus?")
	equal(t, each(result, verdicts), "-- 7701:n-|-- 7701:y-|--")
	equal(t, each(result, submission), "s1|s1|s1") // one page
	equal(t, clock(result.Study.Paraphrases[0]), "2026-03-04 10:01:30")
	equal(t, stints(result), "4401 90s -+-")
	equal(t, skips(result), "4 is by a contributor whom Appen marks as tainted")
	equal(t, strings.Count(strings.Join(result.Remarks, "|"), "left out: 1 control item,"), 1)
	equal(t, each(mustRead(t, fixtures("appen_writing.csv", "appen_aggregated.csv"), Options{}), verdicts), "n-|y-|--")

	gathered := written(t, "a.csv",
		"_unit_id,_trusted_judgments,paraphrase,sentence\n1,2,\"Who is that?\nWho has come?\",Who is there?\n")
	equal(t, each(mustRead(t, gathered, Options{}), pairs), "Who is there?>Who is that?|Who is there?>Who has come?")
}

func TestProlificWithItsSurvey(t *testing.T) {
	result := mustRead(t, fixtures("prolific_export.csv", "prolific_survey.csv"), Options{})
	equal(t, each(result, pairs), "Is the shop open?>Is the store open?|Where is the bus?>Where can I find the bus?")
	equal(t, stints(result), "p1 300s -+-") // Prolific's time, which includes the reading
	equal(t, skips(result), "3 has the status RETURNED|5 is by a worker with the status RETURNED")
	if _, err := Read(fixtures("prolific_export.csv"), Options{}); err == nil ||
		!strings.Contains(err.Error(), "lists workers and no paraphrases") {
		t.Errorf("the export alone: %v", err)
	}
}

func TestNestedLists(t *testing.T) {
	for name, content := range map[string]string{
		"strings.json": `[{"prompt":"Who is it?","worker":"w","paraphrases":["Who is that?","Who came?"]}]`,
		"objects.jsonl": `{"prompt":{"id":7,"text":"Who is it?"},"worker":{"id":"w"},"paraphrases":[{"id":1,"text":"Who is ` +
			`that?"},{"id":2,"text":"Who came?"}]}` + "\n",
		"deep.json": `{"data":[{"prompt":"Who is ` +
			`it?","id":1,"submissions":[{"worker_id":"w","paraphrases":[{"text":"Who is that?"},{"text":"Who came?"}]}]}]}`,
		"pandas.csv": "prompt,worker,paraphrases\nWho is it?,w,\"['Who is that?', \"\"Who came?\"\"]\"\n",
	} {
		t.Run(name, func(t *testing.T) {
			result := mustRead(t, written(t, name, content), Options{})
			equal(t, each(result, pairs), "Who is it?>Who is that?|Who is it?>Who came?")
			equal(t, each(result, func(p studydata.Paraphrase) any { return p.Worker + p.Submission }), "ws1|ws1")
		})
	}
	unnamed := written(t, "a.json", `[{"prompt":"Who is it?","lines":["Who is that?","Who came?"]}]`)
	mustAsk(t, unnamed, Options{}, AskColumns, `"lines"`)
	equal(t, len(mustRead(t, unnamed, Options{Columns: Mapping{Paraphrase: {"lines"}}}).Study.Paraphrases), 2)
}
