// Package site is what every area of the server uses: routes with their audiences, the visit of a request, views,
// links, forms, paging and errors.
package site

import (
	"log/slog"
	"net/http"
	"sync"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

// Audience says who may use a route. Each includes those after it.
type Audience int

// The audiences. Anyone needs no account: the handler checks the secret in the link, if there is one, and its pages
// show nothing else of the server.
const (
	Anyone Audience = iota + 1
	Viewers
	Members
	Admins
)

// Unlogged stands in for the action of a route that changes no record, or whose handler notes its own changes.
const Unlogged = ""

// Rule is what a route declares besides its handler.
type Rule struct {
	Who Audience
	// Action says what a request does, for the log of changes.
	Action string
}

// Handler serves a request. Its error becomes the page, or the JSON, of a problem.
type Handler = func(*gin.Context) error

// Site holds the routes of every area, and renders their pages and their errors.
type Site struct {
	Router *gin.Engine
	Rules  map[string]Rule // by method and route, as in "GET /runs/:id"
	Log    *slog.Logger

	static      assets
	memberViews views
	viewerViews func() (views, error) // parsed for the first viewer, since many servers have none
	remoteData  bool                  // there is a database server or a bucket
}

// New returns a site without routes. root is the server's sub-path, such as /parascope, or empty.
func New(root string, data *store.Store, log *slog.Logger) (*Site, error) {
	static, err := loadAssets()
	if err != nil {
		return nil, err
	}
	gin.SetMode(gin.ReleaseMode)
	s := &Site{Router: gin.New(), Rules: map[string]Rule{}, Log: log, static: static}
	s.remoteData = data.Database() != "" || data.Bucket() != ""
	s.viewerViews = sync.OnceValues(func() (views, error) { return parseViews(static, root, false) })
	s.memberViews, err = parseViews(static, root, true)

	s.Router.HandleMethodNotAllowed = true
	s.Router.NoRoute(s.Handle(func(c *gin.Context) error {
		return TypedProblem(http.StatusNotFound, fault.TypeNoRoute, "there is nothing at "+c.Request.URL.Path)
	}))
	s.Router.NoMethod(func(c *gin.Context) {
		detail := c.Request.URL.Path + " does not take " + c.Request.Method + " requests"
		s.refuse(c, newProblem(http.StatusMethodNotAllowed, detail))
	})
	return s, err
}

// Get adds a page.
func (s *Site) Get(who Audience, path string, serve Handler) {
	s.add(http.MethodGet, path, Rule{Who: who}, serve)
	s.add(http.MethodHead, path, Rule{Who: who}, serve)
}

// Post adds the target of a form, which logs the action when it succeeds. The handler finds the fields in
// Request.PostForm. On a route for anyone it must limit the body, and read the fields, itself.
func (s *Site) Post(who Audience, path, action string, serve Handler) {
	s.add(http.MethodPost, path, Rule{who, action}, func(c *gin.Context) error {
		if who != Anyone {
			if _, err := PostedFields(c); err != nil {
				return err
			}
		}
		return serve(c)
	})
}

func (s *Site) add(method, path string, rule Rule, serve Handler) {
	s.Rules[method+" "+path] = rule
	s.Router.Handle(method, path, s.Handle(serve))
}

// RuleOf returns the rule of a request's route. Without such a route, the rule admits nobody.
func (s *Site) RuleOf(c *gin.Context) Rule { return s.Rules[c.Request.Method+" "+c.FullPath()] }
