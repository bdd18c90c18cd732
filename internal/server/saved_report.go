package server

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"parascope/internal/analysis"
	"parascope/internal/report"
	"parascope/internal/runs"
)

// WriteReport writes a run's report as one HTML file that needs no server and no network.
func WriteReport(w io.Writer, run *runs.Run, result *report.Report) error {
	static, err := loadAssets()
	if err != nil {
		return err
	}
	all, err := parseViews(static)
	if err != nil {
		return err
	}
	joined := func(names ...string) string {
		var parts [][]byte
		for _, name := range names {
			parts = append(parts, static.files["/static/"+name].content)
		}
		// A browser reads CRLF as LF before it checks the policy's hashes.
		return strings.ReplaceAll(string(bytes.Join(parts, []byte("\n"))), "\r\n", "\n")
	}
	style, library, script := joined("base.css", "components.css", "report.css"), joined("vendor/echarts/echarts.common.min.js"), joined("charts.js")
	frame := runFrame{View: analysis.View{Run: run, Threshold: result.Threshold}, Offline: true}
	return all["run"].ExecuteTemplate(w, "saved-report", map[string]any{
		"Page":   runPage{runFrame: frame, Report: result},
		"Policy": fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s %s", policyHash(style), policyHash(library), policyHash(script)),
		"Style":  template.CSS(style), "Library": template.JS(library), "Script": template.JS(script),
	})
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
