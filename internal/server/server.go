// Package server serves the pages and the JSON API. Both are thin over the packages that do the work.
package server

import (
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/evaluator"
	"parascope/internal/ops/demo"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/runs/intake"
)

// Config is what a server works with.
type Config struct {
	Catalog   *runs.Catalog
	Queue     *evaluator.Queue
	Intake    *intake.Intake
	Demo      *demo.Demo // nil without --demo
	MaxUpload int64      // bytes in one request
	Log       *slog.Logger
	Access    Access
}

// Server is the http.Handler of the whole product.
type Server struct {
	Config
	router     *gin.Engine
	assets     *assets
	views      views
	drafts     *drafts
	analyst    *analysis.Analyst
	tester     *tester
	playground *evaluator.Playground
	api        huma.API
	rules      map[string]audience // by method and route

	accountsState
	datasetsState
	fieldworkState
	judgingState
	operationsState
	studiesState
	studyResultsState
}

// New parses the templates and sets up the routes.
func New(config Config) (_ *Server, err error) {
	gin.SetMode(gin.ReleaseMode)
	s := &Server{Config: config, router: gin.New(), rules: map[string]audience{}, drafts: &drafts{open: map[string]*draft{}}}
	s.analyst, s.playground = analysis.New(s.Catalog), &evaluator.Playground{Catalog: s.Catalog, Scoring: s.Intake.Scoring}
	s.tester = newTester(s.analyst, s.Log)
	if s.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	if s.views, err = parseViews(s.assets); err != nil {
		return nil, err
	}

	s.keeper, s.summaries = auth.NewKeeper(s.Catalog.Store()), map[string]string{}
	guard, err := s.guard()
	if err != nil {
		return nil, err
	}
	s.router.HandleMethodNotAllowed = true
	s.router.Use(s.observe, gin.CustomRecoveryWithWriter(nil, func(c *gin.Context, cause any) {
		s.Log.Error("a request panicked", "route", c.FullPath(), "cause", cause, "stack", string(debug.Stack()))
		s.refuse(c, http.StatusInternalServerError, internalMessage)
	}), guard, s.record)
	s.router.NoRoute(s.handle(func(c *gin.Context) error {
		return fault.NotFound.Errorf("there is nothing at %s", c.Request.URL.Path)
	}))
	s.router.NoMethod(func(c *gin.Context) {
		s.refuse(c, http.StatusMethodNotAllowed, c.Request.URL.Path+" does not take "+c.Request.Method+" requests")
	})
	s.api = s.newAPI()
	s.routePages()
	s.routes = newRouteTree(s.rules)
	return s, s.settleProxy()
}

func (s *Server) routePages() {
	s.get(viewers, "/", s.showHome)
	s.get(anyone, "/static/*path", s.assets.serve)
	s.get(viewers, "/results", s.showResults)
	s.get(viewers, "/compare", s.showComparison)
	s.get(viewers, "/playground", s.showPlayground)
	s.get(viewers, "/api", s.showReference)
	s.get(members, "/delete", s.showRemoval)
	s.post(members, "/delete", s.remove)

	s.routeDatasets()
	s.routeModels()
	s.routeRuns()
	s.routeStudies()
	s.routeStudyResults()
	s.routeFieldwork()
	s.routeJudging()
	s.routeAccounts()
	s.routeOperations()
}

// Close stops the downloads and trials under way, removes the uploads that were never saved, and frees the playground's models.
func (s *Server) Close() {
	s.drafts.close()
	s.tester.close()
	s.playground.Close()
	s.closeStudies()
}
