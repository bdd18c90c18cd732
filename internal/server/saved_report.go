package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"

	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// savedFrame is what makes a page stand by itself: its style and scripts inline, and a policy that allows only those.
type savedFrame struct {
	views           views
	Policy          string
	Style           template.CSS
	Library, Script template.JS
	Page            any
}

var loadSavedFrame = sync.OnceValues(func() (frame savedFrame, err error) {
	static, err := loadAssets()
	if err != nil {
		return frame, err
	}
	inline := func(name string) string {
		// A browser reads CRLF as LF before it checks the policy's hashes.
		return strings.ReplaceAll(string(static.files["/static/"+name].content), "\r\n", "\n")
	}
	style, library, script := inline("app.css"), inline("vendor/echarts/echarts.common.min.js"), inline("charts.js")
	frame.Policy = fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src %s; script-src %s %s",
		policyHash(style), policyHash(library), policyHash(script))
	frame.Style, frame.Library, frame.Script = template.CSS(style), template.JS(library), template.JS(script)
	frame.views, err = parseViews(static)
	return frame, err
})

// writeSaved writes a view as a page that needs no server, in its own layout for that if it has one. It returns the page's policy.
func writeSaved(w io.Writer, view string, page any) (policy string, err error) {
	frame, err := loadSavedFrame()
	if err != nil {
		return "", err
	}
	frame.Page = page
	layout := cmp.Or(frame.views[view].Lookup("saved-"+view), frame.views[view].Lookup("saved-page"))
	return frame.Policy, layout.Execute(w, frame)
}

// WriteReport writes a run's report as one HTML file that needs no server and no network.
func WriteReport(w io.Writer, run *runs.Run, result *report.Report) error {
	_, err := writeSaved(w, "run", savedRun(run, result, nil))
	return err
}

func savedRun(run *runs.Run, result *report.Report, advice *RunAdvice) runPage {
	shown := *run
	shown.Summary = &runs.Summary{Model: result.Summary, Baseline: result.Baseline} // which a run from the command line lacks
	return runPage{runFrame: runFrame{View: analysis.View{Run: &shown, Threshold: result.Threshold}, Offline: true}, Report: result, Advice: advice}
}

// showSharedRun serves a run to someone without an account. It quotes the dataset only if told to.
func (s *Server) showSharedRun(c *gin.Context, id string, sentences bool) error {
	view, err := s.analyst.View(c.Request.Context(), id, nil)
	if err != nil {
		return err
	}
	result, advice, err := s.advisedReport(c.Request.Context(), view)
	if err != nil {
		return err
	}
	run := *view.Run
	run.Notes, run.Version.Source = "", "" // either may name a file, or quote a sentence
	if len(advice.addedWarnings()) == 0 {
		advice = nil // which would name datasets that have nothing to do with the run
	}
	return showSaved(c, "run", savedRun(&run, result.Shared(sentences), advice))
}

// showSharedComparison does the same for a comparison.
func (s *Server) showSharedComparison(c *gin.Context, ids []string, sentences bool) error {
	page := comparePage{Offline: true, Unquoted: !sentences}
	if err := s.fillComparison(c, &page, ids); err != nil {
		return err
	}
	return showSaved(c, "compare", page)
}

func showSaved(c *gin.Context, view string, page any) error {
	var text bytes.Buffer
	policy, err := writeSaved(&text, view, page)
	if err != nil {
		return err
	}
	c.Header("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	c.Data(http.StatusOK, "text/html; charset=utf-8", text.Bytes())
	return nil
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
