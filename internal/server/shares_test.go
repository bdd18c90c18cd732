package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studies"
	"parascope/internal/model/modeltest"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

// plantedPairs has the word quokka in every sentence, in a skipped line and in a repeated pair with two labels.
func plantedPairs() string {
	table := "sentence1,sentence2,label\nquokka alone\nA quokka twice.,The quokka twice.,0\n" +
		"A quokka twice.,The quokka twice.,1\n"
	for i := range 40 {
		table += fmt.Sprintf("Is quokka %d at home?,Where is quokka number %d now?,%d\n", i/4, i, i%2)
	}
	return table
}

func TestAShareLinkShowsOneThingAndNoSecrets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.person("PRIVATE owner", auth.Admin)
	data := owner.upload("/api/v1/datasets", files{"PRIVATE-file.csv": plantedPairs()}, "name", "Planted",
		"skip_bad_rows", "true").id()
	other := owner.finishRun("bow", owner.addPairs("PRIVATE dataset"))
	version := owner.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "bert-cross"), "PRIVATE-folder/"), "name",
		"Tiny", "notes", "PRIVATE note", "param", "PRIVATE=1").id()
	run := owner.postJSON("/api/v1/runs", map[string]any{"model": version, "dataset": data, "strangers": 2}).id()
	owner.settle("/runs/" + run)
	owner.sendJSON(http.MethodPatch, "/api/v1/runs/"+run, map[string]string{"notes": "PRIVATE note"}).want(http.StatusOK)
	study := s.storeResultRows(resultRows(), studies.Imported)
	owner.sendJSON(http.MethodPatch, "/api/v1/studies/"+study, map[string]any{"excluded": []string{secretWorker + "00"}}).
		want(http.StatusOK)

	for title, shared := range map[string]auth.Shared{
		"Tiny v1":   {RunIDs: []string{run}},
		"Hosted v1": {RunIDs: []string{run, owner.scoreElsewhere(data, "Hosted")}},
		"Trial":     {StudyID: study},
	} {
		for _, shared.Sentences = range []bool{false, true} {
			shared.Label = "PRIVATE label"
			link := owner.shareLink(shared)
			pages := s.as().crawl(site.Anyone, link,
				link+"?sentences=true&run="+other+"&study="+study+"&threshold=0.9&scale=log")
			if quoted := strings.Contains(pages[link].body, "quokka"); quoted != shared.Sentences {
				t.Errorf("%s, with sentences = %v, quotes: %v", title, shared.Sentences, quoted)
			}
			for _, page := range pages {
				// The last three would be a chart's link, or a path of the server's machine.
				page.want(http.StatusOK, title).lacks("PRIVATE", secretWorker, "JUDGE", "/runs/", "/api/", s.Catalog.Store().Dir())
				if !shared.Sentences {
					page.lacks("quokka")
				}
				if h := page.header; h.Get("Referrer-Policy") != "strict-origin" || h.Get("Cache-Control") != "no-store" ||
					h.Get("X-Robots-Tag") == "" || h.Get("Set-Cookie") != "" {
					t.Errorf("%s has the headers %v", title, h)
				}
			}
			s.postForm(link, nil).want(http.StatusMethodNotAllowed)
			s.get(link + "/examples").want(http.StatusNotFound).lacks(`href="/runs"`)
		}
	}
}

func TestMakingAndEndingShareLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ada := s.person("Ada", auth.Admin)
	all := ada.fill()
	ada.get("/shares").want(http.StatusOK, "Nothing is shared")
	for query, status := range map[string]int{
		"": http.StatusUnprocessableEntity, "run=unknown": http.StatusNotFound, "study=unknown": http.StatusNotFound,
		"run=" + all.runs[0] + "&study=a":            http.StatusUnprocessableEntity,
		"run=" + all.runs[0] + "&run=" + all.runs[0]: http.StatusUnprocessableEntity,
	} {
		ada.get("/shares/new?" + query).want(status)
	}
	ada.get("/shares/new?run="+all.runs[0]).
		want(http.StatusOK, "only on this machine", `value="false" checked`, `value="30" selected`)
	form := url.Values{"run": all.runs, "label": {"The reviewers"}, "sentences": {"true"}, "days": {"-1"}}
	ada.postForm("/shares", form).
		want(http.StatusUnprocessableEntity, "cannot last", `value="The reviewers"`, `value="true" checked`)
	form.Set("days", "7")
	compared, single := s.secret(ada.postForm("/shares", form)), ada.shareLink(auth.Shared{RunIDs: all.runs[1:]})
	s.get(compared).want(http.StatusOK, "Hosted v1")
	ada.get("/shares").want(http.StatusOK, "2 links", "Comparison of Bag of words, Hosted v1", "For The reviewers",
		"by Ada").lacks(compared[3:])

	var list team.ShareList
	if ada.get("/api/v1/shares").lacks(compared[3:]).into(&list); list.Total != 2 || list.Shares[0].ExpiresAt != nil ||
		list.Shares[1].ExpiresAt == nil {
		t.Fatalf("the links: %+v", list)
	}
	s.get("/s/" + list.Shares[1].ID).want(http.StatusNotFound)
	ada.postForm("/shares/"+list.Shares[1].ID+"/revoke", nil).want(http.StatusOK, "1 link")
	revoked := s.get(compared).want(http.StatusNotFound, "revoked")
	s.get(single).want(http.StatusOK)
	ada.postForm("/delete?run="+all.runs[1], nil)
	if deleted := s.get(single).want(http.StatusNotFound); deleted.body != revoked.body {
		t.Errorf("a link to what was deleted says more: %s", deleted.body)
	}
	ada.get("/shares").want(http.StatusOK, "Something that was deleted")
	ada.sendJSON(http.MethodDelete, "/api/v1/shares/"+list.Shares[0].ID, nil).want(http.StatusOK)
}

func TestSecretsStayOutOfTheLog(t *testing.T) {
	t.Parallel()
	var log lockedLog
	s := newSite(t, log.capture)
	ada := s.person("Ada", auth.Admin)
	token := ada.newToken("").Secret
	s.as(withToken(token)).addPairs("Pairs")
	s.as().signInAs(password, password)
	_, work := ada.openDesign(twoPromptDesign(design.Recruiting{}))
	_, judge := ada.inviteJudge(s.addStudyToJudge(), "Ann")
	secrets := []string{password, token}
	for _, link := range []string{
		ada.shareLink(auth.Shared{StudyID: s.storeResultRows(resultRows(), studies.Imported)}),
		s.secret(ada.postForm("/people/invitations", url.Values{"role": {"viewer"}})), work, judge,
	} {
		if policy := s.get(link).want(http.StatusOK).header.Get("Referrer-Policy"); policy != "strict-origin" &&
			policy != "no-referrer" {
			t.Errorf("%s has the referrer policy %s", link, policy)
		}
		s.get(link + "/cut/short")
		s.sendJSON(http.MethodPut, link, nil)
		s.postForm(link, nil)
		secrets = append(secrets, link[strings.LastIndexByte(link, '/')+1:])
	}
	for _, text := range []reply{
		{t: t, status: http.StatusOK, path: "the log", body: log.String()}, ada.get("/metrics"), ada.get("/api/v1/changes"),
	} {
		text.want(http.StatusOK).lacks(secrets...)
	}
	if !strings.Contains(log.String(), "/s/:secret") {
		t.Errorf("the log lacks the requests: %s", log.String())
	}
}

type lockedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedLog) capture(c *Config) {
	c.Log = slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (l *lockedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *lockedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
