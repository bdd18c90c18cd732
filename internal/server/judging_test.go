package server

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"parascope/internal/crowd/judging"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/server/api"
)

// addStudyToJudge stores four paraphrases. All that a judge must not see of them holds "unseen".
func (s *testSite) addStudyToJudge() (path string) {
	rows := &studydata.Study{Conditions: []studydata.Condition{{Name: "unseen A"}, {Name: "unseen B"}}}
	for i := range 4 {
		rows.Paraphrases = append(rows.Paraphrases, studydata.Paraphrase{
			Condition: rows.Conditions[i%2].Name, Original: "Is the lab open?", Prompt: "unseen prompt",
			Text:   fmt.Sprintf("<b>Version %d</b>", i),
			Answer: "unseen answer", Worker: "unseen worker", Submission: "unseen submission", Flags: []string{"unseen flag"},
		})
	}
	study, err := s.studyPages.Crowd.Studies.Create(s.t.Context(),
		studies.Study{Name: "unseen name", Origin: studies.Imported}, func(tx studies.Tx) error { return tx.Fill(rows) })
	check(s.t, err)
	return "/studies/" + study.ID
}

func (s *testSite) inviteJudge(study, name string) (judge api.JudgeLink, path string) {
	s.postJSON("/api/v1"+study+"/judges", api.JudgeRequest{Name: name}).want(http.StatusCreated).into(&judge)
	return judge, strings.TrimPrefix(judge.Link, s.url)
}

func (s *testSite) choose(page reply, choice string) reply {
	return s.postForm(page.path, url.Values{"item": {page.hiddenField("item")}, "choice": {choice}})
}

// rateVersions answers a judge's page with the choice for each version, and returns the last page.
func (s *testSite) rateVersions(page reply, choices ...string) reply {
	for range choices {
		version := regexp.MustCompile(`id="paraphrase"[^>]*>&lt;b&gt;Version (\d)`).
			FindStringSubmatch(page.want(http.StatusOK).body)[1]
		page = s.choose(page, choices[version[0]-'0'])
	}
	return page
}

func TestAJudgeSeesOnlyTheOriginalAndTheParaphrase(t *testing.T) {
	s := newSite(t)
	study := s.addStudyToJudge()
	blind := []string{"unseen A", "unseen B", "unseen prompt", "unseen answer", "unseen worker", "unseen sub",
		"unseen flag", "unseen name",
		"Other judge", strings.TrimPrefix(study, "/studies/"), "<b>Version", `href="/runs`, `href="/"`}
	_, other := s.inviteJudge(study, "Other judge")
	_, own := s.inviteJudge(study, "Ann")
	before := s.get(own).want(http.StatusOK, "Is the lab open?", "0 of 4 rated", "same database query").lacks(blind...)
	s.rateVersions(s.get(other), "nn", "nn", "yy", "yy").want(http.StatusOK, "when the other judges have finished")
	if after := s.get(own); after.body != before.body {
		t.Errorf("another judge's ratings changed the page to %s", after.body)
	}
	s.get("/api/v1"+own+"/items").want(http.StatusOK, `"total":4`).lacks(blind[:len(blind)-3]...)

	// Nor does a judge who has finished see a disagreement while another is rating.
	page := before
	for range 3 {
		page = s.choose(page, "yn")
	}
	s.get(other+"/consensus").want(http.StatusOK, "not open yet").lacks("Version")
	s.postForm(other+"/consensus", url.Values{"item": {before.hiddenField("item")}, "choice": {"yy"}}).
		want(http.StatusConflict)
	s.choose(page, "yn").want(http.StatusOK, "disagree on 4 paraphrases")
	s.get(own+"/consensus").want(http.StatusOK, "4 left", "1 yes, 1 no").lacks(blind...)
}

func TestJudgingWithoutScripts(t *testing.T) {
	s := newSite(t)
	study := s.addStudyToJudge()
	tab := study + "/judging"
	s.get(tab).want(http.StatusOK, "Nobody is judging")
	s.get(tab + "/rate").want(http.StatusNotFound)
	first := s.postForm(tab+"/start", nil).want(http.StatusOK, "0 of 4 rated")
	for _, bad := range []string{"", "y", "y-", "yes", "é"} {
		s.choose(first, bad).want(http.StatusUnprocessableEntity, "0 of 4 rated")
	}
	s.postForm(first.path, url.Values{"item": {"1"}, "choice": {"yy"}}).want(http.StatusNotFound, "0 of 4 rated")
	second := s.choose(first, "ny").want(http.StatusOK, "1 of 4 rated")
	again := s.postForm(first.path, url.Values{"undo": {second.hiddenField("undo")}}).
		want(http.StatusOK, "0 of 4 rated", first.hiddenField("item"))
	s.rateVersions(again, "yy", "yy", "ny", "nn")
	s.get(tab).want(http.StatusOK, "Invite another judge")

	s.postForm(tab, url.Values{"name": {"local JUDGE"}}).
		want(http.StatusConflict, "already has a judge", `value="local JUDGE"`)
	invited := s.postForm(tab, url.Values{"name": {"<i>Bo"}}).want(http.StatusOK).lacks("<i>Bo")
	link := regexp.MustCompile(`/judge/\w+`).FindString(invited.body)
	s.get(tab).want(http.StatusOK, "Bo has 4 left").lacks(link)
	s.rateVersions(s.get(link), "yy", "ny", "ny", "nn")

	// Three of four agree on Correct, where chance would give a half.
	agreement := []string{"Correct: Cohen&#39;s κ", "<dd>0.50", "<dd>1.00"}
	s.get(tab).want(http.StatusOK, agreement...).want(http.StatusOK, "disagree on 1 paraphrase")
	dispute := s.get(tab+"/consensus").want(http.StatusOK, "Version 1", `value="n-"`).lacks(`value="nn"`)
	s.choose(dispute, "n-").want(http.StatusOK, "No disagreement is left")
	done := s.get(tab).want(http.StatusOK, agreement...).want(http.StatusOK, "Judging is complete")
	s.postForm(tab+"/reopen", url.Values{"reopen": {done.hiddenField("reopen")}}).
		want(http.StatusOK, "disagree on 1 paraphrase")

	own := url.Values{"judge": {done.hiddenField("judge")}}
	s.postForm(tab+"/stop", own).want(http.StatusOK, "Delete with 4 ratings", "disagree on 1 paraphrase")
	s.postForm(tab+"/delete", own).want(http.StatusOK, "have rated 0 of 4").lacks("Local judge")
}

func TestJudgingThroughTheAPI(t *testing.T) {
	s := newSite(t)
	study := s.addStudyToJudge()
	put := func(path, body string) reply {
		return s.send(http.MethodPut, "/api/v1"+path, "application/json", strings.NewReader(body))
	}
	remove := func(path string) reply { return s.send(http.MethodDelete, "/api/v1"+path, "", nil) }
	_, ann := s.inviteJudge(study, "Ann")
	bo, boLink := s.inviteJudge(study, "Bo")
	var desk judging.Desk
	s.get("/api/v1" + ann + "/items?limit=1").into(&desk)
	item := desk.Next[0].Handle
	put(ann+"/items/"+item, `{"correct": true}`).want(http.StatusUnprocessableEntity)
	put(ann+"/items/"+item, `{"correct": true, "grammatical": true}`).want(http.StatusNoContent)
	put(boLink+"/items/"+item, `{"correct": true, "grammatical": true}`).want(http.StatusNoContent)
	remove(boLink + "/items/" + item).want(http.StatusNoContent)
	put(boLink+"/items/"+item, `{"correct": true, "grammatical": false}`).want(http.StatusNoContent)

	s.get("/api/v1"+study+"/disagreements").
		want(http.StatusOK, `"total":1`, item, `"grammatical":{"yes":1,"no":1,"disputed":true}`)
	remove(boLink + "/items/" + item).want(http.StatusConflict)
	put(study+"/consensus/"+item, `{"grammatical": false}`).want(http.StatusNoContent)
	s.get("/api/v1"+study+"/judging").want(http.StatusOK, `"disagreements":0`, `"settled":1`, `"rated":1`).lacks("secret")
	remove(study + "/consensus/" + item).want(http.StatusNoContent)

	var renewed api.JudgeLink
	s.postJSON("/api/v1"+study+"/judges/"+bo.ID+"/link", nil).want(http.StatusOK).into(&renewed)
	s.get(boLink).want(http.StatusNotFound, "revoked or replaced")
	boLink = strings.TrimPrefix(renewed.Link, s.url)
	s.get(boLink).want(http.StatusOK, "1 of 4 rated")
	remove(study+"/judges/"+bo.ID+"/link").want(http.StatusOK, `"active":false`)
	put(boLink+"/items/"+item, `{"correct": true, "grammatical": true}`).want(http.StatusNotFound)
	remove(study + "/judges/" + bo.ID).want(http.StatusOK)
	s.get("/api/v1"+study+"/judging").want(http.StatusOK, `"rated_twice":0`).lacks(`"Bo"`)
}

func TestDeadJudgeLinksAreLimitedAndLiveOnesGoOn(t *testing.T) {
	s := newSite(t)
	_, link := s.inviteJudge(s.addStudyToJudge(), "Ann")
	for tries := 0; s.get("/judge/mistyped").status != http.StatusTooManyRequests; tries++ {
		if tries > 100 {
			t.Fatal("dead links are not limited")
		}
	}
	s.get(link).want(http.StatusOK)
	s.postForm(link, url.Values{"item": {strings.Repeat("x", 4<<10)}}).want(http.StatusUnprocessableEntity, "too large")
}
