package importer

import (
	"testing"
)

func TestVerdictsInTheSameFile(t *testing.T) {
	for _, c := range []struct{ header, cells, want string }{
		{"correct,grammatical", "TRUE,0.0", "yn"},
		{"correct,grammatical", "NA,", "--"},
		{"correct,correct_ann,correct_bo,grammatical_ann,grammatical_bo", "1,yes,no,1,", "y- ann:yy bo:n-"},
		{"judge1_correct,judge2_correct,judge1_grammar,judge2_grammar", "1,0,0,1", "-- judge1:yn judge2:ny"},
		{"correct_1,correct_2,consensus", "y,n,n", "n- judge 1:y- judge 2:n-"},
		{"rater 1,rater 2", "same,different", "-- rater 1:y- rater 2:n-"},
		{"correct,correct_unnamed1,correct_unnamed2", ",1,0", "-- :y- :n-"},
		{"votes", `"[1, 0, 1]"`, "-- :y- :n- :y-"},
		{"judgments", `"[{""judge"": ""ann"", ""correct"": true, ""grammatical"": false}]"`, "-- ann:yn"},
		{"category", `"['Correct', 'Cheating']"`, "y-"},
		{"correct_answer", "Forty miles", "--"},
	} {
		t.Run(c.header, func(t *testing.T) {
			files := written(t, "a.csv", "prompt,paraphrase,"+c.header+"\nWho is it?,Who is that?,"+c.cells+"\n")
			equal(t, each(mustRead(t, files, Options{}), verdicts), c.want)
		})
	}
	wide := written(t, "a.csv", "prompt,paraphrase1,paraphrase2,correct1_ann,correct2_ann,correct1_bo,correct2_bo\n"+
		"Who is it?,Who is that?,Who came?,1,0,1,1\n")
	equal(t, each(mustRead(t, wide, Options{}), verdicts), "-- ann:y- bo:y-|-- ann:n- bo:y-")
}

func TestPhrasesThatHedgeAreNotRead(t *testing.T) {
	for _, phrase := range []string{
		"does not have the same meaning", "doesn't mean the same", "almost the same meaning",
		"not sure whether it is the same meaning", "yes?", "maybe",
	} {
		equal(t, plainMeaning(Correct, phrase), "")
	}
	equal(t, plainMeaning(Correct, "same meaning but not grammatical"), Yes)
	equal(t, plainMeaning(Grammatical, "same meaning but not grammatical"), No)
	equal(t, plainMeaning(Grammatical, "not really grammatical"), "")
}

const unjudgedFile = "prompt,paraphrase\nWho is it?,Who is that?\nWho is it?,Who came?\nWho is it?,Who came?\n" +
	"Why wait?,Why not go?\n"

func TestJudgmentsInAnotherFile(t *testing.T) {
	for _, c := range []struct{ name, content, want, skipped string }{
		{"a consensus, with one for both twins",
			"prompt,paraphrase,correct\nwho is it?,WHO  CAME?,0\nWhy wait?,Why not go?,1\n", "--|n-|n-|y-", ""},
		{"one for each twin", "prompt,paraphrase,correct\nWho is it?,Who came?,0\nWho is it?,Who came?,1\n",
			"--|n-|y-|--", ""},
		{"without prompts", "paraphrase,correct,grammatical\nWhy not go?,1,0\nWho else?,1,1\n", "--|--|--|yn",
			"3 judges a sentence that is not among the paraphrases"},
		{"a row for each judge",
			"prompt,paraphrase,judge,correct\nWhy wait?,Why not go?,ann,1\nWhy wait?,Why not go?,bo,1\n" +
				"Why wait?,Why not go?,ann,0\n",
			"--|--|--|-- ann:n- bo:y-", "2 is replaced by the same judge's verdict on line 4"},
		{
			"votes without names", "prompt,paraphrase,correct\nWhy wait?,Why not go?,1\nWhy wait?,Why not go?,0\n" +
				"Who is it?,Who is that?,1\n", "-- :y-|--|--|-- :y- :n-", "",
		},
		{"the wrong original", "prompt,paraphrase,correct\nWhy wait?,Who came?,1\nWhy wait?,Why not go?,1\n" +
			"Who is it?,Who is that?,\n", "--|--|--|y-",
			"2 judges a paraphrase against another sentence than its original|4 has no verdict"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := written(t, "a.csv", unjudgedFile, "judged.csv", c.content)
			files[1].Kind = Judgments
			unjudged := map[Role]map[string]Meaning{Correct: {"(empty)": None}}
			result := mustRead(t, files, Options{SkipBadRows: true, Words: unjudged})
			equal(t, each(result, verdicts), c.want)
			equal(t, skips(result), c.skipped)
			equal(t, len(result.Study.Conditions), 1)
		})
	}
}

func TestAFileThatMayBeJudgmentsIsAskedAbout(t *testing.T) {
	files := written(t, "a.csv", unjudgedFile, "b.csv",
		"prompt,paraphrase,correct\nWho is it?,Who came?,0\nWhy wait?,Why not go?,1\n")
	mustAsk(t, files, Options{}, AskKind, "2 of its 2 paraphrases are in another file")
	files[1].Kind = Paraphrases
	equal(t, len(mustRead(t, files, Options{}).Study.Conditions), 2)
}

func TestJudgmentsWithoutPromptsAreAskedAbout(t *testing.T) {
	files := written(t, "a.csv", unjudgedFile, "b.csv", "paraphrase,correct\nWhy not go?,1\n")
	mustAsk(t, files, Options{}, AskKind, "b.csv: it has verdicts and no prompts")
	files[1].Kind = Judgments
	equal(t, each(mustRead(t, files, Options{}), verdicts), "--|--|--|y-")
	mustAsk(t, files[1:], Options{}, AskColumns, "no other file has the paraphrases")
}

func TestColumnsNamedForTheirJudgesAreAskedAbout(t *testing.T) {
	files := written(t, "a.csv",
		"prompt,paraphrase,Ann,Bo,round\nWho is it?,Who came?,0,n,1\nWhy wait?,Why not go?,1,y,1\n")
	mustAsk(t, files, Options{}, AskColumns, `the yes and no under "Ann", "Bo" could be verdicts`)
	equal(t, each(mustRead(t, files, Options{Columns: Mapping{Correct: {}}}), verdicts), "--|--")
	result := mustRead(t, files, Options{Columns: Mapping{Correct: {"Ann", "Bo"}}})
	equal(t, each(result, verdicts), "-- Ann:n- Bo:n-|-- Ann:y- Bo:y-")
	equal(t, len(result.Remarks), 0)
	files[0].Kind = Judgments
	mustAsk(t, files, Options{}, AskColumns, "Which column holds the verdict on meaning?")
}

func TestAColumnOfTicks(t *testing.T) {
	ticks := func(tick string) []File {
		return written(t, "a.csv", "prompt,paraphrase,correct\nWho is it?,Who came?,\nWhy wait?,Why not go?,"+tick+"\n")
	}
	answered := Options{Words: map[Role]map[string]Meaning{Correct: {"x": Yes}}}
	mustAsk(t, ticks("x"), answered, AskWords, `"(empty)"`)
	mustAsk(t, ticks("1"), Options{}, AskWords, `"(empty)"`)
	answered.Words[Correct]["(empty)"] = No
	for _, tick := range []string{"x", "1"} {
		result := mustRead(t, ticks(tick), answered)
		equal(t, each(result, verdicts), "n-|y-")
		equal(t, len(result.Remarks), 0)
	}
}
