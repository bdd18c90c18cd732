package server

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/pay"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
)

// startDraft returns the path of a new study's pages.
func (s *testSite) startDraft(name, start string) string {
	return strings.TrimSuffix(s.postForm("/studies/design", formOf("name", name, "start", start, "platform", "link")).
		want(http.StatusOK).path, "/design")
}

func (s *testSite) designOf(study string) *design.Design {
	var stored api.DesignAnswer
	s.get(site.APIRoot + study + "/design").want(http.StatusOK).into(&stored)
	return stored.Design
}

func TestEveryConditionOfTheTemplateIsPreviewedAsAWorkerSeesIt(t *testing.T) {
	s := newSite(t)
	s.get("/studies/design").want(http.StatusOK, "13 conditions")
	study := s.startDraft("Paper", "paper")
	s.get(study+"/design").want(http.StatusOK, "2,600 paraphrases from at least 280 workers, for $130.00 to $250.00",
		"a rise of 13 points or a fall of 16").lacks("Before it can open")

	firstPages, tasks := map[string]bool{}, map[string]string{}
	for _, condition := range design.Paper().Conditions() {
		preview := study + "/design/preview?condition=" + url.QueryEscape(condition.Name)
		_, welcome, _ := strings.Cut(s.get(preview+"&step=welcome").want(http.StatusOK, "Your consent").body, "<main>")
		_, task, _ := strings.Cut(s.get(preview).want(http.StatusOK, html.EscapeString(condition.Material.Prompts[0].Text)).
			body, "<main>")
		s.get(preview+"&step=finished").want(http.StatusOK, "Thank you")
		firstPages[welcome], tasks[condition.Name] = true, task
	}
	if len(firstPages) != 1 {
		t.Errorf("there are %d different first pages", len(firstPages))
	}
	for name, task := range tasks {
		// A chain starts from the original.
		if same := task == tasks["Baseline"]; same != (name == "Baseline" || name == "Chain") {
			t.Errorf("the task of %s is the baseline's: %v", name, same)
		}
	}
	for name, text := range map[string]string{
		"Answers": "Professor Okafor", "Novelty Bonus": "no other participant", "Mixed Examples": "Before I take CS 230",
	} {
		if !strings.Contains(tasks[name], text) || strings.Contains(tasks["Baseline"], text) {
			t.Errorf("%q does not set %s apart", text, name)
		}
	}
	s.get(study + "/design/preview?condition=nothing").want(http.StatusNotFound)
	s.get(site.APIRoot+study+"/participants").want(http.StatusOK, `"total":0`)
}

func TestAStudyIsDesignedInFormsThatKeepWhatWasTyped(t *testing.T) {
	s := newSite(t)
	study := s.startDraft("Own", "blank")
	s.postForm("/studies/design", formOf("name", "Own")).want(http.StatusConflict, `value="Own"`)
	s.get(study+"/design").want(http.StatusOK, "has no prompts")
	s.get(study+"/design/preview").want(http.StatusOK, "One of your prompts")
	s.postForm(study+"/open", nil).want(http.StatusUnprocessableEntity, "has no prompts")

	s.postForm(study+"/design/prompts?name=general", formOf("text", "Who, me?\tYes\r\n\r\nls | wc\r\nwho,  ME?")).
		want(http.StatusOK, "2 prompts", "Left out, as repeats")
	s.postForm(study+"/design/condition", formOf("name", "Answers", "change", "answers", "answers", true)).
		want(http.StatusOK, "prompt 2 of &#34;general&#34; has none")
	s.postForm(study+"/design/prompts?name=general",
		formOf("prompt", "Who, me?", "answer", "Yes", "prompt", "ls | wc", "answer", "3")).want(http.StatusOK)

	s.postForm(study+"/design/condition", formOf("name", "More", "change", "per_prompt", "per_prompt", "many")).
		want(http.StatusUnprocessableEntity, "give a whole number from 1", `value="many"`)
	own := formOf("name", "Baseline", "change", "examples", "examples", "own", "example_original", "Is A cheaper?",
		"example_paraphrase", "<i>No</i>", "example_counter", true, "example_original", "")
	s.postForm(study+"/design/condition", own).
		want(http.StatusUnprocessableEntity, "is taken", `value="&lt;i&gt;No&lt;/i&gt;"`)
	own.Set("name", "Warned")
	s.postForm(study+"/design/condition", own).want(http.StatusOK)
	s.get(study+"/design/preview?condition=Warned").want(http.StatusOK, "Not this", "&lt;i&gt;No")
	s.get(study+"/design/condition?name=Warned").want(http.StatusOK, `value="examples" selected`, `value="true" selected`)

	terms := s.formOn(study + "/design/terms")
	terms.Set("pay", "0.075")
	maps.Copy(terms, formOf("check_question", "Pick blue.", "check_choices", "red\r\nblue\r\n", "check_answer", "blue"))
	s.postForm(study+"/design/terms", terms).
		want(http.StatusUnprocessableEntity, "whole cents", `value="0.075"`, "Pick blue.")
	terms.Set("pay", "£0,1")
	s.postForm(study+"/design/terms", terms).want(http.StatusOK, "$0.10 a paraphrase")

	domain := s.formOn(study + "/design/domain?name=general")
	domain.Set("name", "chat")
	s.postForm(study+"/design/domain?name=general", domain).want(http.StatusOK, "from chat")
	s.postForm(study+"/design/domain?name=chat", formOf("remove", "yes")).
		want(http.StatusConflict, "takes its prompts from this domain")
	s.postForm(study+"/design/baseline", formOf("examples", "none", "bonus", "match", "per_prompt", 3, "per_worker", 2,
		"domain", "chat")).want(http.StatusOK, "collect 12")
	s.postForm(study+"/design/baseline",
		formOf("examples", "none", "bonus", "match", "per_prompt", 1, "per_worker", 2, "domain", "chat")).want(http.StatusOK)
	s.postForm(study+"/design/condition?name=Warned", formOf("remove", "yes")).want(http.StatusOK).
		lacks("Warned", "Before it can open")
	s.postForm(study+"/design/recruiting", formOf("platform", "prolific", "code", "C0DE", "allowed", "a1, b2\r\nc3")).
		want(http.StatusOK, "Only the 3 ids")
	for _, part := range []string{
		"baseline", "condition", "domain", "terms", "recruiting", "prompts?name=chat", "prompts?name=chat&from=file",
		"prompts?name=chat&from=dataset",
	} {
		s.get(study+"/design/"+part).want(http.StatusOK, `id="save"`)
	}

	s.postForm(study+"/open", nil).want(http.StatusOK, "0 of 40 paraphrases", "PROLIFIC_PID={{%PROLIFIC_PID%}}",
		"only on this machine")
	s.get(study+"/design/terms").want(http.StatusOK, "Frozen since")
	s.postForm(study+"/design/terms", terms).want(http.StatusConflict, "frozen")
	s.postForm(study+"/extend", formOf("quota", "many")).want(http.StatusUnprocessableEntity, `value="many"`).
		lacks("data-live")
	s.postForm(study+"/extend", formOf("quota", 12)).want(http.StatusOK, "0 of 48 paraphrases", "data-live")
	s.postForm(study+"/pause", nil).want(http.StatusOK, "Resume")
	s.postForm(study+"/close", nil).want(http.StatusOK, "Nobody took part").lacks("data-live", "/work/")

	copied := s.postForm("/studies/design?from="+strings.TrimPrefix(study, "/studies/"),
		formOf("name", "Again", "start", "copy")).want(http.StatusOK, "48 paraphrases", "Open to workers")
	if d := s.designOf(strings.TrimSuffix(copied.path, "/design")); len(d.Checks) != 1 ||
		d.Recruiting.CompletionCode != "" {
		t.Errorf("the copy is %+v", d)
	}
}

func TestPromptsAreDrawnFromAFileOrADataset(t *testing.T) {
	s := newSite(t)
	study := s.startDraft("Drawn", "blank")
	page, table := study+"/design/prompts?name=general&from=", "id,left,right\n"
	var lines []design.Prompt
	for i := range 100 {
		lines = append(lines, design.Prompt{Text: fmt.Sprint("Sentence ", i, strings.Repeat(" word", i%10), ".")})
		table += fmt.Sprintf("%d,%s,Another one.\n", i, lines[i].Text)
	}
	s.upload(page+"file", files{"corpus.csv": table}, "size", "10", "seed", "7").
		want(http.StatusUnprocessableEntity, "Which column", "2 &#34;left&#34;", `value="7"`)
	s.upload(page+"file", files{"corpus.csv": table}, "column", "left", "size", "10", "seed", "7").
		want(http.StatusOK, "10 prompts", "of 6.5 words on average",
			"seed 7 from the 100 sentences of corpus.csv, which have 6.5 words")
	var drawn api.SampleAnswer
	s.postJSON("/api/v1/prompt-samples", api.SampleRequest{Corpus: lines, Size: 10, Seed: 7}).want(http.StatusOK).
		into(&drawn)
	if stored := s.designOf(study).Domains[0].Prompts; fmt.Sprint(stored) != fmt.Sprint(drawn.Prompts) {
		t.Errorf("the page drew %v, and the API %v", stored, drawn.Prompts)
	}

	pairs := s.addPairs("Pairs")
	s.postForm(page+"dataset", formOf("dataset", pairs, "size", 3, "seed", 1)).
		want(http.StatusOK, "3 prompts", "8 sentences of Pairs")
	s.postJSON("/api/v1/prompt-samples", api.SampleRequest{Dataset: pairs, Size: 3}).want(http.StatusOK, `"usable":8`)
	s.postJSON("/api/v1/prompt-samples", api.SampleRequest{Size: 3}).
		want(http.StatusUnprocessableEntity, "either a corpus")
	s.upload(page+"file", files{"empty.txt": ""}).want(http.StatusUnprocessableEntity, "empty")
	if prompts := s.designOf(study).Domains[0].Prompts; len(prompts) != 3 {
		t.Errorf("a refused file left %v", prompts)
	}
}

func TestADesignIsReplacedThroughTheAPI(t *testing.T) {
	s := newSite(t)
	var d design.Design
	s.get("/api/v1/design-template").want(http.StatusOK).into(&d)
	api := "/api/v1/studies/" + s.postJSON("/api/v1/studies/design", api.DesignRequest{Name: "API", Simulated: true}).id()
	d.Variants[0].Bonus = pay.NoBonus
	s.postJSON(api+"/design", d).want(http.StatusUnprocessableEntity, "Lexical Examples", "changes 2 things")
	d.Variants = d.Variants[1:3]
	s.postJSON(api+"/design", d).want(http.StatusOK, `"paraphrases":600`, `"gaps":[]`)
	s.get(api).want(http.StatusOK, `"origin":"collected"`, `"simulated":true`, `"condition_count":3`)
	s.postJSON(api+"/open", nil).want(http.StatusOK)
	s.postJSON(api+"/design", d).want(http.StatusConflict, "frozen")
	s.postJSON(api+"/recruiting", design.Recruiting{Allowed: []string{"ann"}}).want(http.StatusOK, `"allowed":["ann"]`)
}
