package server

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/web"
)

// views holds a template for each page, by the name of its file.
type views map[string]*template.Template

func parseViews(static *assets) (views, error) {
	rows := &rowCache{}
	common, err := template.New("").Funcs(viewFuncs).Funcs(template.FuncMap{"asset": static.url, "runRow": rows.render}).
		ParseFS(web.Templates, "templates/common/*.html")
	if err != nil {
		return nil, err
	}
	if rows.template, err = common.Clone(); err != nil {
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
	if section == "compare" {
		section = "runs"
	}
	reader := visitOf(c.Request.Context())
	var page bytes.Buffer
	if err := view.ExecuteTemplate(&page, "layout", map[string]any{"View": name, "Section": section, "Bare": reader.bare, "Reader": reader, "Page": data}); err != nil {
		return err
	}
	offered, err := reader.withhold(page.Bytes(), c.Request.URL.Path)
	if err != nil {
		return err
	}
	c.Data(status, "text/html; charset=utf-8", reader.rootLinks(offered))
	return nil
}
