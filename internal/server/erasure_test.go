package server

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"parascope/internal/crowd/design"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
	"parascope/internal/store/storetest"
)

// onDisk lists those of the texts that any file of the database holds.
func (s *testSite) onDisk(texts ...string) (found []string) {
	all := storetest.OnDisk(s.t, s.Catalog.Store())
	for _, text := range texts {
		if bytes.Contains(bytes.ToLower(all), []byte(strings.ToLower(text))) {
			found = append(found, text)
		}
	}
	return found
}

func TestAChainIsDrawnAndAnErasedWorkerLeavesNoTraceInIt(t *testing.T) {
	s := newSite(t)
	d := twoPromptDesign(design.Recruiting{
		Platform: design.Prolific, CompletionCode: "C", Allowed: []string{"ann", "Zygmunt77", "cy", "dee", "eve"},
	})
	d.Domains[0].Prompts, d.Baseline = d.Domains[0].Prompts[:1], design.Task{Chain: true, PerPrompt: 1}
	endpoint, work := s.openDesign(d)
	study := strings.TrimPrefix(endpoint, site.APIRoot)
	arrive := func(worker string) reply {
		return s.acceptAs(work+"?PROLIFIC_PID="+worker+"&SESSION_ID=session-"+worker, "")
	}
	s.answerPrompt(arrive("ann"), "<b>first</b> step")
	erased := s.answerPrompt(arrive("zygmunt77"), "my xylophone secret")
	cy, dee := arrive("cy").want(http.StatusOK, "xylophone"), arrive("dee").want(http.StatusOK, "xylophone")
	s.answerPrompt(cy, "third step")
	drawing := s.get(study+"/chains").
		want(http.StatusOK, "goes 3 steps", "&lt;b&gt;first&lt;/b&gt; step", "step 2 · PINC 100")
	if tree := drawing.body[strings.Index(drawing.body, "first"):strings.Index(drawing.body,
		"third step")]; strings.Count(tree, "<ul>") != 2 || strings.Contains(tree, "</li>") {
		t.Errorf("the paraphrases do not hang from each other: %s", tree)
	}
	s.get(study+"/progress").want(http.StatusOK, "3 of 4 paraphrases", "zygmunt77", "See the trees", "$0.15")
	s.get(study+"/progress?show=working").want(http.StatusOK, ">dee<").lacks("zygmunt77")

	traces := []string{"zygmunt77", "xylophone"}
	s.get(study+"/erase?worker=ZYGMUNT77").want(http.StatusOK, "1 paraphrase,", "prompt of 1 paraphrase by others")
	if found := s.onDisk(traces...); len(found) != 2 {
		t.Fatalf("before the erasure the database holds only %v", found)
	}
	s.postForm(study+"/erase", formOf("worker", "ZYGMUNT77", "confirm", "yes")).want(http.StatusOK, "is erased").
		lacks("A long read")
	if found := s.onDisk(traces...); len(found) > 0 {
		t.Errorf("the database still holds %v", found)
	}
	s.get(study+"/chains").want(http.StatusOK, "third step", "its prompt is not in the study").lacks(traces...)
	s.get(erased.path).isWorkPage(http.StatusNotFound, "unknown")
	arrive("zygmunt77").isWorkPage(http.StatusConflict, "returning")
	arrive("stranger").isWorkPage(http.StatusForbidden, "unlisted")

	// Whoever was looking at the erased words gets others, and the freed place is filled again.
	s.answerPrompt(s.get(dee.path).want(http.StatusOK, "third step"), "fourth step")
	s.answerPrompt(arrive("eve"), "fifth step")
	s.get(endpoint+"/progress").want(http.StatusOK, `"full":true`, `"paraphrases":4,`)
	s.postJSON(endpoint+"/erase", api.ErasureRequest{Worker: "zygmunt77"}).want(http.StatusNotFound)
	s.postJSON(endpoint+"/erase", api.ErasureRequest{Worker: " "}).want(http.StatusUnprocessableEntity)

	s.postJSON(endpoint+"/close", nil).want(http.StatusOK)
	s.postJSON(endpoint+"/erase", api.ErasureRequest{Worker: "ann"}).
		want(http.StatusOK, `"paraphrases":1`, fmt.Sprintf(`"wiped":%t`, !storetest.Shared()))
	s.get(endpoint+"/progress").want(http.StatusOK, `"pay_cents":15`)
}

func TestAWorkerIsErasedFromAnImportedStudy(t *testing.T) {
	s := newSite(t)
	endpoint := "/api/v1/studies/" +
		s.upload("/api/v1/studies", files{"crowd.csv": "condition,original,prompt,paraphrase,worker,correct\n" +
			"A,Is it far?,Is it far?,Is it a xylophone away?,zygmunt77,0\n" +
			"A,Is it far?,Is it a xylophone away?,Is it distant?,ann,1\n" +
			"B,Is it far?,Is it far?,Is it a long way?,bob,1\n" +
			"B,Is it far?,Is it far?,Xylophone again?,zygmunt77,1\n"}).id()
	s.send(http.MethodPatch, endpoint, "application/json", strings.NewReader(`{"excluded": ["zygmunt77", "bob"]}`)).
		want(http.StatusOK)
	s.postJSON(endpoint+"/erase", api.ErasureRequest{Worker: "zygmunt77"}).
		want(http.StatusOK, `"paraphrases":2,"prompts":1`, `"participation":false`)
	if found := s.onDisk("zygmunt77", "xylophone", "Is it distant?"); len(found) != 1 {
		t.Errorf("the database holds %v", found)
	}
	s.get(endpoint).want(http.StatusOK, `"excluded":["bob"]`, `"paraphrase_count":2`)
	s.get(strings.TrimPrefix(endpoint, site.APIRoot)+"/workers").want(http.StatusOK, "ann").lacks("zygmunt77")
}

func TestTheRatingsOfAnImportedJudgeAreErased(t *testing.T) {
	s := newSite(t)
	batch := "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.prompt,Input.paraphrase,Answer.correct\n" +
		"h1,a1,zygmunt77,Approved,Is it far?,Is it distant?,no\nh1,a2,ann,Approved,Is it far?,Is it distant?,yes\n" +
		"h2,a3,zygmunt77,Approved,Is it far?,Is it near?,no\n"
	endpoint := "/api/v1/studies/" + s.upload("/api/v1/studies", files{"batch.csv": batch}).id()
	other := "/api/v1/studies/" + s.upload("/api/v1/studies", files{"other.csv": batch}).id()
	study := strings.TrimPrefix(endpoint, site.APIRoot)
	s.get(endpoint+"/analysis").want(http.StatusOK, `"paraphrases":2,"judged":1`, `"count":0,"n":1`)
	s.get(study+"/workers").want(http.StatusOK, `href="`+study+`/erase"`)
	s.get(study+"/erase?worker=zygmunt77").want(http.StatusOK, "2 ratings that they gave").
		lacks("with the judgments of them")

	s.postJSON(endpoint+"/erase", api.ErasureRequest{Worker: "zygmunt77"}).
		want(http.StatusOK, `"paraphrases":0,"prompts":0,"ratings":2`)
	// The tie is now the other judge's verdict, and what only the erased one rated is unjudged.
	s.get(endpoint+"/analysis").want(http.StatusOK, `"paraphrases":2,"judged":1`, `"count":1,"n":1`)
	s.get(endpoint+"/rows?format=csv&ids=keep").want(http.StatusOK, "correct_ann", "Is it near?").lacks("zygmunt77")
	s.get(other+"/rows?format=csv&ids=keep").want(http.StatusOK, "correct_zygmunt77")
	s.postJSON(other+"/erase", api.ErasureRequest{Worker: "zygmunt77"}).want(http.StatusOK)
	if found := s.onDisk("zygmunt77", "Is it near?"); len(found) != 1 {
		t.Errorf("the database holds %v", found)
	}
}
