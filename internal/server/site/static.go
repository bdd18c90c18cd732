package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/web"
)

// assets holds the static files by URL path. Their URLs carry a checksum, so a browser may keep them for good.
type assets map[string]asset

type asset struct {
	content  []byte
	checksum string
}

// stylesheets are each served as one file, made of these in this order. Workers get only what their pages use.
var stylesheets = map[string][]string{
	"app.css":    {"base", "components", "forms", "tables", "charts", "report", "tests", "study", "judge", "door"},
	"worker.css": {"base", "components", "forms", "work"},
}

func loadAssets() (assets, error) {
	all := assets{}
	for name, parts := range stylesheets {
		var joined []byte
		for _, part := range parts {
			content, err := web.Static.ReadFile("static/" + part + ".css")
			if err != nil {
				return nil, err
			}
			joined = append(joined, content...)
		}
		all.add("static/"+name, joined)
	}
	return all, fs.WalkDir(web.Static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := web.Static.ReadFile(name)
		all.add(name, content)
		return err
	})
}

func (a assets) add(name string, content []byte) {
	sum := sha256.Sum256(content)
	a["/"+name] = asset{content, hex.EncodeToString(sum[:6])}
}

func (a assets) url(root, name string) (string, error) {
	file, ok := a["/static/"+name]
	if !ok {
		return "", fmt.Errorf("there is no static file %s", name)
	}
	return root + "/static/" + name + "?v=" + file.checksum, nil
}

func (a assets) serve(c *gin.Context) error {
	name := c.Request.URL.Path
	file, ok := a[name]
	if !ok {
		return fault.NotFound.Errorf("there is nothing at %s", name)
	}
	if c.Query("v") == file.checksum {
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	}
	c.Header("ETag", `"`+file.checksum+`"`)
	http.ServeContent(c.Writer, c.Request, name, time.Time{}, bytes.NewReader(file.content))
	return nil
}

// MountStatic adds the route of the static files.
func (s *Site) MountStatic() { s.Get(Anyone, "/static/*path", s.static.serve) }
