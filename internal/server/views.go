package server

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/gin-gonic/gin"

	"parascope/internal/report"
	"parascope/internal/runs"
	"parascope/internal/store"
	"parascope/web"
)

// views holds a template for each page, by the name of its file.
type views map[string]*template.Template

func parseViews(static *assets) (views, error) {
	common, err := template.New("").Funcs(viewFuncs).Funcs(template.FuncMap{"asset": static.url}).
		ParseFS(web.Templates, "templates/common/*.html")
	if err != nil {
		return nil, err
	}
	files, err := fs.Glob(web.Templates, "templates/views/*.html")
	if err != nil {
		return nil, err
	}
	all := views{}
	for _, file := range files {
		view, err := common.Clone()
		if err != nil {
			return nil, err
		}
		if all[strings.TrimSuffix(path.Base(file), ".html")], err = view.ParseFS(web.Templates, file); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// render fills a buffer first, so that a template's error never leaves half a page.
func (v views) render(c *gin.Context, status int, name string, data any) error {
	view, ok := v[name]
	if !ok {
		return fmt.Errorf("there is no view named %q", name)
	}
	section, _, _ := strings.Cut(strings.TrimPrefix(c.Request.URL.Path, "/"), "/")
	var page bytes.Buffer
	if err := view.ExecuteTemplate(&page, "layout", map[string]any{"Section": section, "Page": data}); err != nil {
		return err
	}
	c.Data(status, "text/html; charset=utf-8", page.Bytes())
	return nil
}

var viewFuncs = template.FuncMap{
	"value":    report.Value,
	"interval": report.Interval,
	"cases":    report.Cases,
	"percent":  report.Percent,
	"count":    report.Count,
	"plural":   report.Plural,
	"duration": report.Duration,
	"ago":      humanize.Time,
	"score":    formatScore,
	"sentence": asSentence,
	"bytes":    func(n int64) string { return humanize.Bytes(uint64(n)) },
	"limit":    func(n int64) string { return humanize.IBytes(uint64(n)) },
	"millions": func(n int64) string { return humanize.SIWithDigits(float64(n), 1, "") },
	"iso":      func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"progress": func(run runs.Run) runs.Progress { return run.Progress(store.Now()) },
	"minus":    func(a, b int) int { return a - b },
	"has":      slices.Contains[[]string],
	"families": familiesOf,
	// pair hands two values to a template, which takes only one.
	"pair": func(a, b any) [2]any { return [2]any{a, b} },
}

func familiesOf(datasets []runs.Dataset) []string {
	var all string
	for _, data := range datasets {
		all += "+" + data.Family
	}
	return report.Families(all)
}

// formatScore shows four decimals, and more where a score would otherwise pass for 0 or 1.
func formatScore(score float64) string {
	text := strconv.FormatFloat(score, 'f', 4, 64)
	if (text == "0.0000" && score > 0) || (text == "1.0000" && score < 1) {
		return strconv.FormatFloat(score, 'f', 6, 64)
	}
	return text
}

// asSentence dresses a Go error for a page. It leaves alone a first word that may be a name, such as config.json.
func asSentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	if first != "" && !strings.ContainsFunc(first, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLower(r) }) {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if last := strings.TrimRightFunc(message, unicode.IsLetter); len(last) < len(message) && strings.HasSuffix(last, " ") && !strings.Contains(message, "\n") {
		message += "."
	}
	return message
}
