package server

import (
	"bytes"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/export"
	"parascope/internal/studies"
)

// savedStudy is a study's report as one HTML file that needs no server and no network.
type savedStudy struct {
	content []byte
	policy  string
}

// saveStudy renders the report, which never names a worker or a judge.
func (s *Server) saveStudy(study *studies.Study, analysis *studyAnalysis, sentences, published bool) (savedStudy, error) {
	inline := func(names ...string) string {
		var text strings.Builder
		for _, name := range names {
			text.Write(s.assets.files["/static/"+name].content)
		}
		return strings.ReplaceAll(text.String(), "\r\n", "\n") // as a browser does before it checks a hash
	}
	style := inline("app.css")
	library, script := inline("vendor/echarts/echarts.common.min.js"), inline("charts.js")
	policy := fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src %s; script-src %s %s",
		policyHash(style), policyHash(library), policyHash(script))

	page := studyPage{studyFrame: studyFrame{Study: study}, Report: new(analysis.Anonymous()), Offline: true, Sentences: sentences}
	if published {
		page.Query = url.Values{"published": {"1"}}
	}
	var file bytes.Buffer
	err := s.views["study"].ExecuteTemplate(&file, "saved-study", map[string]any{
		"Page": page, "Policy": policy, "Style": template.CSS(style), "Library": template.JS(library), "Script": template.JS(script),
	})
	return savedStudy{file.Bytes(), policy}, err
}

// showSharedStudy answers a share link with the report. It has no link into the server, and none of the study's
// sentences unless they are allowed.
func (s *Server) showSharedStudy(c *gin.Context, id string, sentences bool) error {
	study, err := s.studies.Find(c.Request.Context(), id)
	if err != nil {
		return err
	}
	analysis, err := s.analyzeStudy(c.Request.Context(), study, savedOptions(study, ""))
	if err != nil {
		return err
	}
	saved, err := s.saveStudy(study, analysis, sentences, false)
	if err != nil {
		return err
	}
	c.Header("Content-Security-Policy", saved.policy+"; frame-ancestors 'none'")
	c.Data(http.StatusOK, export.HTML.MediaType(), saved.content)
	return nil
}
