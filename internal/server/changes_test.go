package server

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/model/modeltest"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
)

// changeLog gives the entries in the order in which they were made.
func (s *testSite) changeLog(query string) (lines []string) {
	var list api.ChangeList
	s.get("/api/v1/changes" + query).want(http.StatusOK).into(&list)
	for _, change := range slices.Backward(list.Changes) {
		lines = append(lines,
			fmt.Sprintf("%s|%s|%s|%s|%s", change.Actor, change.Via, change.Action, change.Subject, change.Link))
	}
	return lines
}

func TestChangesSayWhoMadeThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ada, bob := s.person("Ada", auth.Admin), s.person("Bob", auth.Member)
	script := s.as(withToken(bob.newToken("").Secret))
	data := script.addPairs("Pairs")
	run := strings.TrimPrefix(ada.postForm("/runs", url.Values{"model": {"bow"}, "dataset": {data}}).path, "/runs/")
	ada.settle("/runs/" + run)
	bob.get("/api/v1/datasets/"+data).want(http.StatusOK, `"created_by":"Bob"`)
	bob.get("/api/v1/runs/"+run).want(http.StatusOK, `"created_by":"Ada"`)
	bob.get("/runs/"+run).want(http.StatusOK, "by Ada")

	// None of these changes anything.
	bob.postForm("/runs/"+run+"/edit", url.Values{"name": {strings.Repeat("x", 999)}}).want(http.StatusUnprocessableEntity)
	bob.sendJSON(http.MethodDelete, "/api/v1/runs/"+run+"?dry_run=true", nil).want(http.StatusOK)
	bob.postJSON("/api/v1/runs/"+run+"/gate", api.GateRequest{Rules: []string{"f1 >= 0.1"}}).want(http.StatusOK)
	bob.postForm(bob.upload("/datasets", files{"pairs.csv": pairsCSV}).path+"/discard", nil)
	s.postForm("/runs/archive", url.Values{"run": {run}}).want(http.StatusUnauthorized)

	bob.postForm("/runs/archive", url.Values{"run": {run}})
	bob.shareLink(auth.Shared{RunIDs: []string{run}})
	bob.get("/changes").want(http.StatusOK, `href="/runs/`+run, `href="/datasets/`+data)
	ada.postForm("/delete?run="+run, nil).want(http.StatusOK)
	script.sendJSON(http.MethodDelete, "/api/v1/datasets/"+data, nil).want(http.StatusOK)
	want := []string{
		"Bob||Make a token|CI, of Bob|/people",
		"Bob|token CI|Add a dataset|Pairs|",
		"Ada||Start a run|Bag of words on Pairs|",
		"Bob||Archive a run|Bag of words on Pairs|",
		"Bob||Share without sentences|Bag of words on Pairs|",
		"Ada||Delete|Bag of words on Pairs|",
		"Bob|token CI|Delete a dataset with its runs|Pairs|",
	}
	if got := ada.changeLog(""); !slices.Equal(got, want) {
		t.Errorf("the log:\n%s", strings.Join(got, "\n"))
	}
	if got := bob.changeLog(""); !slices.Equal(got, want[1:]) {
		t.Errorf("a member sees:\n%s", strings.Join(got, "\n"))
	}
	if got := bob.changeLog("?actor=Ada"); len(got) != 2 {
		t.Errorf("Ada's changes: %q", got)
	}
	bob.get("/changes").want(http.StatusOK, "6 changes", "with token CI").lacks(`href="/runs/` + run)
}

func TestAModelSavedInTheBackgroundKeepsItsAuthor(t *testing.T) {
	t.Parallel()
	ada := newSite(t).person("Ada", auth.Admin)
	page := ada.settle(ada.upload("/models", folderFiles(t, modeltest.Tiny(t, "bert-cross"), "tiny/")).path).
		want(http.StatusOK, "by Ada")
	ada.get("/api/v1"+page.path).want(http.StatusOK, `"created_by":"Ada"`)
	if got := ada.changeLog(""); !slices.Equal(got, []string{"Ada||Add a model version|tiny v1|" + page.path}) {
		t.Errorf("the log: %q", got)
	}
}

func TestADryRunDeletesNoStudyInTheLog(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	study := s.importPilot()
	s.send(http.MethodDelete, site.APIRoot+study+"?dry_run=true", "", nil).want(http.StatusOK)
	s.send(http.MethodDelete, site.APIRoot+study, "", nil).want(http.StatusOK)
	if got := s.changeLog(""); !slices.Equal(got, []string{"||Import a study|pilot|", "||Delete a study|pilot|"}) {
		t.Errorf("the log: %q", got)
	}
}
