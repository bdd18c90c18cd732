package dataset

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

// fill writes the sentences of twoPairs for H, W, T and D.
var fill = strings.NewReplacer("$H", "It is hot.", "$W", "It is warm.", "$T", "It is wet.", "$D", "It is dry.").Replace

func TestKnownLayouts(t *testing.T) {
	const (
		triplet = "$H|$W|1 / $H|$D|0"
		open    = twoPairs + " / $H|$D|-1"
	)
	choice := func(answer string) string {
		return `{"result": [{"from_name": "q", "value": {"choices": ["` + answer + `"]}}]}`
	}
	for name, c := range map[string]struct{ content, want string }{
		"triplets":            {"Anchor;Positive;Negative\n$H;$W;$D\n", triplet},
		"numbered negatives":  {"query,positive,negative_1,negative_2\n$H,$W,$D,\n", triplet},
		"simcse":              {"sent0,sent1,hard_neg\n$H,$W,$D\n", triplet},
		"bge":                 {`{"query": "$H", "pos": ["$W"], "neg": ["$D"], "pos_scores": [9], "prompt": "Find it."}`, triplet},
		"lists from pandas":   {"query,pos,neg\n$H,['$W'],\"['$D', '$T']\"\n", triplet + " / $H|$T|0"},
		"lists from numpy":    {"query,pos,neg\n$H,['$W'],['$D' '$T']\n", triplet + " / $H|$T|0"},
		"anchor and positive": {"anchor,positive\n$H,$W\n", "$H|$W|1"},
		"positive is a label": {"text,text_pair,positive,label\n$H,$W,true,1\n$T,$D,false,0\n", twoPairs},
		"mteb":                {`[{"sent1": ["$H", "$T"], "sent2": ["$W", "$D"], "labels": [1, 0]}]`, twoPairs},
		"mteb, a row each": {`{"sentence1": ["$H"], "sentence2": ["$W"], "labels": [1]}` + "\n" +
			`{"sentence1": ["$T"], "sentence2": ["$D"], "labels": [0]}`, twoPairs},
		"prodigy": {`[{"s1": "$H", "s2": "$W", "label": "DUPLICATE", "answer": "accept"},
			{"s1": "$T", "s2": "$D", "label": "DUPLICATE", "answer": "reject"},
			{"s1": "$H", "s2": "$D", "label": "DUPLICATE", "answer": "ignore"}]`, open},
		"prodigy, asking the opposite": {`[{"s1": "$T", "s2": "$D", "label": "DIFFERENT", "answer": "accept"}]`, "$T|$D|0"},
		"prodigy, choices": {`[{"s1": "$H", "s2": "$W", "options": [{"id": 0, "text": "Same"}], "accept": [0], "answer": "accept"},
			{"s1": "$T", "s2": "$D", "accept": ["different"], "answer": "accept"},
			{"s1": "$H", "s2": "$D", "accept": ["same"], "answer": "reject"}]`, open},
		"argilla": {"s1,s2,q.responses,q.responses.status,q.suggestion\n" +
			"$H,$W,\"['yes', 'no', 'yes']\",\"['submitted', 'submitted', 'submitted']\",no\n" +
			"$T,$D,\"['yes', 'no']\",\"['discarded', 'submitted']\",yes\n$H,$D,,,yes\n", open},
		"argilla, nested": {`[{"_server_id": "a", "fields": {"s1": "$H", "s2": "$W"}, "responses": {"q": [{"value": "yes"}]}},
			{"fields": {"s1": "$T", "s2": "$D"}, "responses": {"q": [{"value": "no"}]}},
			{"fields": {"s1": "$H", "s2": "$D"}, "suggestions": {"label": {"value": "yes"}}}]`, open},
		"argilla 1": {`[{"external_id": null, "s1": "$H", "s2": "$W", "q": [{"value": "yes", "status": "submitted"}], "q-suggestion": "no"},
			{"s1": "$T", "s2": "$D", "q": [{"value": "no", "status": "submitted"}]},
			{"s1": "$H", "s2": "$D", "q": [{"value": "no", "status": "draft"}]}]`, open},
		"label studio": {`[{"data": {"s1": "$H", "s2": "$W", "label": 0}, "annotations": [` + choice("Yes") + `]},
			{"data": {"s1": "$T", "s2": "$D"}, "annotations": [` + choice("No") + `], "predictions": [` + choice("Yes") + `]},
			{"data": {"s1": "$H", "s2": "$D"}, "annotations": [` + choice("No") + "," + choice("Yes") + `]}]`, open},
		"label studio, csv": {"annotation_id,annotator,id,lead_time,s1,s2,sentiment\n" +
			"1,1,1,4.5,$H,$W,Paraphrase\n2,1,2,3.5,$T,$D,Not paraphrase\n", twoPairs},
		"etpc": {"<xml><text_pair><sent1_raw>$H</sent1_raw><sent2_raw>$W</sent2_raw><sent1_tok>It is hot .</sent1_tok>" +
			"<mrpc_label>1</mrpc_label><etpc_label>0</etpc_label></text_pair></xml>", "$H|$W|0"},
		"semrel":                 {"PairID,Text\nx-1,\"$H\n$W\"\nx-2,$T\\n$D\n", "$H|$W|-1 / $T|$D|-1"},
		"keyed":                  {`{"v": 1, "pairs": {"x": {"s1": "$H", "s2": "$W", "label": 1}, "y": {"s1": "$T", "s2": "$D", "label": 0}}}`, twoPairs},
		"a question for a label": {"Customer wording;Agent wording;Same meaning?\n$H;$W;yes\n$T;$D;no\n", twoPairs},
		"long headings":          {"What the customer wrote,What the agent made of it,Do they mean the same?\n$H,$W,1\n$T,$D,0\n", twoPairs},
		"a hint in the heading":  {"Old text\tNew text\tMatch (Y/N)\n$H\t$W\tY\n$T\t$D\tN\n", twoPairs},
		"german headings":        {"Erster Satz;Zweiter Satz;Gleiche Bedeutung?\n$H;$W;ja\n$T;$D;nein\n", twoPairs},
		"headings and no labels": {"Customer wording;Agent wording\n$H;$W\n$T;$D\n", "$H|$W|-1 / $T|$D|-1"},
	} {
		t.Run(name, func(t *testing.T) {
			d := mustRead(t, fill(c.content), Options{})
			if got := render(d); got != fill(c.want) {
				t.Errorf("got  %q\nwant %q", got, fill(c.want))
			}
			checkInvariants(t, d)
			again := Options{Columns: []string{d.Layout.Sentence1, d.Layout.Sentence2, d.Layout.Label}}
			if mustRead(t, fill(c.content), again).Hash() != d.Hash() {
				t.Error("naming the columns that were found changes the pairs")
			}
		})
	}
}

func TestParaPhrasersMinusOneIsAGrade(t *testing.T) {
	content := "<?xml version='1.0'?><data><head><title>Mine</title></head><corpus>"
	for _, class := range []string{"1", "0", "-1"} {
		content += fill(
			`<paraphrase><value name="id_1">7</value><value name="id_2">8</value><value name="text_1">$H</value>` +
				`<value name="text_2">$W</value><value name="class">` + class + "</value></paraphrase>",
		)
	}
	content += "</corpus></data>"
	if _, err := readText(t, content, Options{}); err == nil || !strings.Contains(err.Error(), `"-1", "0", "1"`) {
		t.Errorf("got %v", err)
	}
	if got := labelsByRow(mustRead(t, content, Options{Positive: []string{"1"}})); got != "100" {
		t.Errorf("got %s", got)
	}
}

func TestTheFilesOwnColumnsCanStillBeChosen(t *testing.T) {
	d := mustRead(t, fill("anchor,positive,negative\n$H,$W,$D\n"), Options{Columns: []string{"anchor", "negative"}})
	if got := render(d); got != fill("$H|$D|-1") {
		t.Errorf("got %s", got)
	}
}

func TestListsOfUnequalLengthAreNotMatched(t *testing.T) {
	_, err := readText(t, fill(`[{"sent1": ["$H", "$T"], "sent2": ["$W", "$D"], "labels": [1]}]`), Options{})
	if err == nil || !strings.Contains(err.Error(), `1 values in "labels" for 2`) {
		t.Errorf("got %v", err)
	}
}

func TestAlignedFiles(t *testing.T) {
	dir, first, second := t.TempDir(), fill("$H\r\n$T\r\n"), fill("$W\n$D")
	read := func(opts Options, namesAndContents ...string) (string, error) {
		var files []File
		for i := 0; i < len(namesAndContents); i += 2 {
			files = append(files, File{Path: filepath.Join(dir, namesAndContents[i]), Name: namesAndContents[i]})
			testenv.Check(t, os.WriteFile(files[i/2].Path, []byte(namesAndContents[i+1]), 0o600))
		}
		parts, err := ReadFiles(files, opts)
		if err != nil {
			return "", err
		}
		return render(Concat(parts...)), nil
	}
	if got, err := read(Options{}, "a.src", first, "a.tgt", second); got != fill("$H|$W|-1 / $T|$D|-1") {
		t.Errorf("by their extensions: got %s, %v", got, err)
	}
	if got, err := read(Options{Aligned: true}, "a.txt", first, "b.txt", second, "c.txt", "1\n0\n"); got != twoPairs {
		t.Errorf("with labels: got %s, %v", got, err)
	}
	_, err := read(Options{}, "a.txt", first, "b.txt", second)
	if q, ok := errors.AsType[*Question](err); !ok || q.Kind != QuestionAligned {
		t.Errorf("unasked: got %v", err)
	}
	if _, err := read(Options{}, "a.src", first, "a.tgt", "One.\n"); err == nil ||
		!strings.Contains(err.Error(), "2 lines") {
		t.Errorf("of unequal length: got %v", err)
	}
}
