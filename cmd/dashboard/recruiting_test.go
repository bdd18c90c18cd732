package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"parascope/internal/crowd/design"
	"parascope/internal/server/api"
)

// standIn plays a recruiting platform. It is at localhost and the dashboard at 127.0.0.1, which a browser
// takes for two sites.
func standIn(t *testing.T) (*http.ServeMux, string) {
	routes := http.NewServeMux()
	routes.HandleFunc("/favicon.ico", func(http.ResponseWriter, *http.Request) {})
	platform := httptest.NewServer(routes)
	t.Cleanup(platform.Close)
	return routes, strings.Replace(platform.URL, "127.0.0.1", "localhost", 1)
}

func writeStandInPage(w http.ResponseWriter, format string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(text)
	}
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, "<!doctype html><title>Stand-in</title>"+format, escaped...)
}

// openTwoPrompts opens a study in which a worker rewords two prompts, once each.
func (s *served) openTwoPrompts(recruiting design.Recruiting) (study api.DesignAnswer) {
	request, err := json.Marshal(api.DesignRequest{Name: string(recruiting.Platform), Simulated: true,
		Design: &design.Design{
			Recruiting: recruiting, Baseline: design.Task{PerPrompt: 1},
			Domains: []design.Domain{
				{Name: "rooms", Prompts: []design.Prompt{{Text: "Is the lab open?"}, {Text: "Where is the hall?"}}},
			},
		}})
	check(s.t, err)
	post := func(path string, body []byte) {
		response, err := http.Post(s.url+"/api/v1/studies/"+path, "application/json", bytes.NewReader(body))
		check(s.t, err)
		defer response.Body.Close()
		if check(s.t, json.NewDecoder(response.Body).Decode(&study)); response.StatusCode >= http.StatusBadRequest {
			s.t.Fatalf("%s: %s", path, response.Status)
		}
	}
	post("design", request)
	post(study.ID+"/open", nil)
	return study
}

// frameAt attaches to the frame of another site, which Chromium keeps in a process of its own.
func (b *browser) frameAt(address string) *browser {
	b.t.Helper()
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(100 * time.Millisecond) {
		targets, err := chromedp.Targets(b.ctx)
		check(b.t, err)
		for _, target := range targets {
			if target.Type == "iframe" && target.URL == address {
				ctx, detach := chromedp.NewContext(b.ctx, chromedp.WithTargetID(target.TargetID), chromedp.WithDetachOnCancel())
				b.t.Cleanup(detach)
				check(b.t, chromedp.Do(ctx))
				return &browser{t: b.t, ctx: ctx}
			}
		}
	}
	b.t.Fatalf("no frame shows %s", address)
	return nil
}

// typeIn puts the focus on an element of the tab or of its frame, and presses keys.
func (b *browser) typeIn(frame *browser, selector, keys string) {
	b.t.Helper()
	frame.do(chromedp.Focus(chromedp.CSS(selector)))
	b.do(chromedp.KeyEvent(keys))
}

func TestBrowserWorkersOfBothPlatformsAgainstStandIns(t *testing.T) {
	// The servers come first, so that they outlive the browser, which may still be asking for an icon.
	platform, origin := standIn(t)
	s := serve(t, t.TempDir())
	b := openBrowser(t)
	workInTurksFrame(b, s, platform, origin)
	workFromProlificWithoutScripts(b, s, platform, origin)
}

func workInTurksFrame(b *browser, s *served, turk *http.ServeMux, origin string) {
	study, submitted := s.openTwoPrompts(design.Recruiting{Platform: design.Turk, StandIn: origin}),
		make(chan url.Values, 1)
	turk.HandleFunc("GET /hit", func(w http.ResponseWriter, r *http.Request) {
		writeStandInPage(w, `<iframe src="%s" width="800" height="800"></iframe>`, study.Link+"?"+r.URL.RawQuery)
	})
	turk.HandleFunc("POST /mturk/externalSubmit", func(_ http.ResponseWriter, r *http.Request) {
		if r.ParseForm() == nil {
			submitted <- r.PostForm
		}
	})
	openHIT := func(query string) *browser {
		b.open(origin + "/hit?" + query)
		return b.frameAt(study.Link + "?" + query)
	}
	openHIT("assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H1").see("#work", "Accept the HIT to begin")

	frame := openHIT("assignmentId=A1&hitId=H1&workerId=AZ3&turkSubmitTo=" + url.QueryEscape(origin))
	frame.see("#work", "Your consent")
	b.typeIn(frame, "#consent", " \t\r")
	frame.see("#position", "Sentence 1")
	b.typeIn(frame, "#paraphrase-1", "Typed, and kept")
	frame.eval("document.body.remove(), location.reload()")
	frame.see("#position", "Sentence 1")
	if draft := frame.eval(`document.querySelector("textarea").value`); draft != "Typed, and kept" {
		b.t.Errorf("a reload left %q", draft)
	}
	b.typeIn(frame, "#paraphrase-1", "\r")
	frame.see("#position", "Sentence 2")

	b.typeIn(frame, "#paraphrase-1", "Cut and pasted")
	b.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent,
			input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"selectAll", "cut", "paste"}})
		return err
	}))
	b.typeIn(frame, "#paraphrase-1", "\r")
	frame.see("#work", "submit the HIT")
	b.typeIn(frame, "#exit", "\r")
	select {
	case form := <-submitted:
		if form.Encode() != "assignmentId=A1&paraphrases=2" {
			b.t.Errorf("the platform received %v", form)
		}
	case <-time.After(time.Minute):
		b.t.Fatal("the form never reached the platform")
	}

	var list api.ParticipantList
	if s.getJSON("/studies/"+study.ID+"/participants", &list); list.Total != 1 ||
		!strings.Contains(fmt.Sprint(list.Participants[0].Flags), "pasted") {
		b.t.Errorf("the workers are %+v", list)
	}
}

func workFromProlificWithoutScripts(b *browser, s *served, prolific *http.ServeMux, origin string) {
	study := s.openTwoPrompts(design.Recruiting{Platform: design.Prolific, CompletionCode: "C0DE42", StandIn: origin})
	prolific.HandleFunc("GET /study", func(w http.ResponseWriter, _ *http.Request) {
		ids := strings.NewReplacer("{{%PROLIFIC_PID%}}", "5f1a", "{{%STUDY_ID%}}", "60b", "{{%SESSION_ID%}}", "61c")
		writeStandInPage(w, `<a href="%s">Start</a>`, ids.Replace(study.Link))
	})
	prolific.HandleFunc("GET /submissions/complete", func(w http.ResponseWriter, r *http.Request) {
		writeStandInPage(w, "<p>Completed with %s.", r.URL.Query().Get("cc"))
	})
	b.do(chromedp.EmulateViewport(320, 640), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled,
			emulation.SetScriptExecutionDisabledParams{Value: true})
		return err
	}))
	b.open(origin + "/study")
	b.click("a")
	b.see("#work", "Your consent")
	b.typeIn(b, "#consent", " \t\r")
	for i, text := range []string{"First version", "Second version"} {
		b.see("#position", fmt.Sprint("Sentence ", i+1))
		if state := b.eval(`[document.documentElement.scrollWidth > innerWidth, ` +
			`document.querySelector("textarea").enterKeyHint]`); state != "false," {
			b.t.Errorf("the page overflows, or its script ran: %s", state)
		}
		b.typeIn(b, "#paraphrase-1", text+"\t\r")
	}
	b.see("#code", "C0DE42")
	b.click("#exit")
	b.see("p", "Completed with C0DE42.")
}
