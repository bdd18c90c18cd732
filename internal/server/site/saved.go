package site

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
		return strings.ReplaceAll(string(static["/static/"+name].content), "\r\n", "\n")
	}
	style, library, script := inline("app.css"), inline("vendor/echarts/echarts.common.min.js"), inline("charts.js")
	frame.Policy = fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src %s; "+
		"script-src %s %s",
		policyHash(style), policyHash(library), policyHash(script))
	frame.Style, frame.Library, frame.Script = template.CSS(style), template.JS(library), template.JS(script)
	frame.views, err = parseViews(static, "", true)
	return frame, err
})

// WriteSaved writes a view as a page that needs no server, in its own layout for that if it has one. It returns the
// page's policy.
func WriteSaved(w io.Writer, view string, page any) (policy string, err error) {
	frame, err := loadSavedFrame()
	if err != nil {
		return "", err
	}
	found, err := frame.views.find(view)
	if err != nil {
		return "", err
	}
	frame.Page = page
	layout := cmp.Or(found.Lookup("saved-"+view), found.Lookup("saved-page"))
	return frame.Policy, layout.Execute(w, frame)
}

// ShowSaved answers with a view as WriteSaved writes it.
func ShowSaved(c *gin.Context, view string, page any) error {
	var text bytes.Buffer
	policy, err := WriteSaved(&text, view, page)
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
