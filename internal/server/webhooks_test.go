package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parascope/internal/crowd/design"
	"parascope/internal/runs"
	"parascope/internal/webhook"
)

func TestWebhooksAreSignedRetriedAndShown(t *testing.T) {
	t.Parallel()
	type arrival struct {
		header http.Header
		body   string
	}
	var refused atomic.Bool
	arrived := map[string]chan arrival{"/program-path": make(chan arrival, 9), "/chat-path": make(chan arrival, 9)}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.URL.Path == "/program-path" && !refused.Swap(true) {
			http.Error(w, "busy", http.StatusServiceUnavailable)
		} else {
			arrived[r.URL.Path] <- arrival{r.Header, string(body)}
		}
	}))
	defer receiver.Close()
	next := func(path string) arrival {
		select {
		case got := <-arrived[path]:
			return got
		case <-time.After(time.Minute):
			t.Fatalf("nothing came to %s", path)
			return arrival{}
		}
	}

	s := newSite(t)
	var hook webhook.Webhook
	s.postJSON("/api/v1/webhooks", map[string]any{
		"name": "Program", "url": receiver.URL + "/program-path", "format": "json", "events": webhook.Kinds,
	}).want(http.StatusCreated).into(&hook)
	chat := url.Values{"name": {"Chat"}, "url": {"chat"}, "format": {"slack"}, "event": {webhook.GateFailed}}
	s.postForm("/webhooks", chat).want(http.StatusUnprocessableEntity, "no address", `value="Chat"`)
	chat.Set("url", receiver.URL+"/chat-path")
	s.postForm("/webhooks", chat).want(http.StatusOK, "whsec_")

	run := s.finishRun(runs.BagOfWordsID, s.addPairs("<!channel> & co"))
	s.gate(run, "accuracy >= 1%").want(http.StatusOK, passed)
	for range 2 {
		s.gate(run, "accuracy >= 99%", "recall >= 0%").want(http.StatusOK, failed)
	}
	small := twoPromptDesign(design.Recruiting{})
	small.Quota = 2
	_, work := s.openDesign(small)
	for page, i := s.acceptAs(work, "simulated"), 0; strings.Contains(page.body, `name="lease"`); i++ {
		page = s.answerPrompt(page, fmt.Sprint("May I come in at ", i), fmt.Sprint("Which way to door ", i)).
			want(http.StatusOK)
	}

	// The signature is worked out here as the specification has it, without the library.
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(hook.Secret, "whsec_"))
	told := map[string]map[string]any{}
	for range webhook.Kinds {
		got, mac := next("/program-path"), hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "%s.%s.%s", got.header.Get("webhook-id"), got.header.Get("webhook-timestamp"), got.body)
		if want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)); got.header.Get("webhook-signature") != want {
			t.Errorf("the signature is %s, want %s", got.header.Get("webhook-signature"), want)
		}
		var event struct {
			Type string
			Data map[string]any
		}
		check(t, json.Unmarshal([]byte(got.body), &event))
		told[event.Type] = event.Data
	}
	if done := told[webhook.RunFinished]; done["url"] != s.url+"/runs/"+run || done["status"] != "done" ||
		done["model"] != "Bag of words" || done["dataset"] != "<!channel> & co" ||
		fmt.Sprint(told[webhook.GateFailed]["rules"]) != "[accuracy >= 99%]" ||
		told[webhook.StudyFull]["paraphrases"] != 4.0 {
		t.Errorf("the events are %v", told)
	}
	var message map[string]string
	check(t, json.Unmarshal([]byte(next("/chat-path").body), &message))
	want := "Bag of words fails its gate on &lt;!channel&gt; &amp; co: accuracy &gt;= 99%. <" + s.url + "/runs/" + run +
		"/gate|Open it>"
	if len(message) != 1 || message["text"] != want {
		t.Errorf("Slack got %v, want %s", message, want)
	}

	s.settle("/webhooks/"+hook.ID).want(http.StatusOK, "delivered").lacks("pending")
	s.get("/api/v1/webhooks/"+hook.ID+"/deliveries").want(http.StatusOK, `"total":3`, `"tries":2`)
	for _, path := range []string{"/webhooks", "/webhooks/" + hook.ID, "/api/v1/webhooks", "/changes"} {
		s.get(path).want(http.StatusOK, "Program").lacks("-path", "whsec_")
	}
}

func TestARunThatFailsItsModelsRulesIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	s := newSite(t)
	s.postJSON("/api/v1/webhooks", map[string]any{
		"name": "Chat", "url": receiver.URL, "format": "json", "events": []string{webhook.GateFailed},
	}).want(http.StatusCreated)
	const rule = "average_precision >= 99%"
	sample, shops := s.addSample(), s.addPairs("Shops")
	add := func(datasetID string, skill float64) string {
		return s.addSimulatedRun(datasetID, skill, "name", "Simulated", "threshold", "0.5").ID
	}
	beforeTheRules, err := s.Catalog.FindRun(t.Context(), add(sample, 0.05))
	check(t, err)
	s.patch("/api/v1/models/"+beforeTheRules.VersionID,
		map[string]any{"rules": []string{rule}, "development": shops}).want(http.StatusOK)
	tiny := s.addTiny("bert-cross", "Tiny")
	s.patch("/api/v1/models/"+tiny, map[string]any{"rules": []string{rule}}).want(http.StatusOK)
	add(sample, 1)                // which passes
	development := add(shops, -1) // which is no test set
	uploaded, scored := add(sample, 0.06), s.finishRun(tiny, sample)

	db := s.Catalog.Store().Reader
	for began, left := time.Now(), int64(1); left > 0 && time.Since(began) < time.Minute; {
		time.Sleep(10 * time.Millisecond)
		check(t, db.Table("river_job").Where("queue = 'gates' AND finalized_at IS NULL").Count(&left).Error)
	}
	for range 2 {
		var told []string
		check(t, db.Model(&webhook.Delivery{}).Order("created_at").Pluck("happening", &told).Error)
		if want := []string{"gate.failed " + uploaded, "gate.failed " + scored}; !slices.Equal(told, want) {
			t.Fatalf("the events are %q, want %q", told, want)
		}
		s.gate(uploaded, rule).want(http.StatusOK, failed)
	}
	s.gate(development, rule).want(http.StatusOK, failed)
}
