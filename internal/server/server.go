// Package server serves the pages and the JSON API. Both are thin over the packages that do the work.
package server

import (
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"parascope/internal/analysis"
	"parascope/internal/demo"
	"parascope/internal/evaluator"
	"parascope/internal/fault"
	"parascope/internal/intake"
	"parascope/internal/runs"
)

// Config is what a server works with.
type Config struct {
	Catalog   *runs.Catalog
	Queue     *evaluator.Queue
	Intake    *intake.Intake
	Demo      *demo.Demo // nil without --demo
	MaxUpload int64      // bytes in one request
	Log       *slog.Logger
}

// Server is the http.Handler of the whole product.
type Server struct {
	Config
	router     *gin.Engine
	assets     *assets
	views      views
	drafts     *drafts
	analyst    *analysis.Analyst
	playground *evaluator.Playground
	api        huma.API
}

// New parses the templates and sets up the routes.
func New(config Config) (_ *Server, err error) {
	gin.SetMode(gin.ReleaseMode)
	s := &Server{Config: config, router: gin.New(), drafts: &drafts{open: map[string]*draft{}}}
	s.analyst, s.playground = analysis.New(s.Catalog), &evaluator.Playground{Catalog: s.Catalog, Scoring: s.Intake.Scoring}
	if s.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	if s.views, err = parseViews(s.assets); err != nil {
		return nil, err
	}

	s.router.HandleMethodNotAllowed = true
	s.router.Use(gin.CustomRecoveryWithWriter(nil, func(c *gin.Context, cause any) {
		s.Log.Error("a request panicked", "path", c.Request.URL.Path, "cause", cause, "stack", string(debug.Stack()))
		s.refuse(c, http.StatusInternalServerError, internalMessage)
	}), s.guard())
	s.router.NoRoute(s.handle(func(c *gin.Context) error {
		return fault.NotFound.Errorf("there is nothing at %s", c.Request.URL.Path)
	}))
	s.router.NoMethod(func(c *gin.Context) {
		s.refuse(c, http.StatusMethodNotAllowed, c.Request.URL.Path+" does not take "+c.Request.Method+" requests")
	})
	s.routePages()
	s.routeAPI()
	return s, nil
}

func (s *Server) routePages() {
	get := func(path string, handler func(*gin.Context) error) {
		s.router.Match([]string{http.MethodGet, http.MethodHead}, path, s.handle(handler))
	}
	post := func(path string, handler func(*gin.Context) error) { s.router.POST(path, s.handle(handler)) }

	get("/", s.showHome)
	get("/static/*path", s.assets.serve)
	get("/results", s.showResults)
	get("/compare", s.showComparison)
	get("/playground", s.showPlayground)
	get("/api", s.showReference)
	get("/delete", s.showRemoval)
	post("/delete", s.remove)

	get("/runs", s.showRuns)
	get("/runs/new", s.showRunForm)
	post("/runs", s.startRuns)
	get("/runs/compare", s.compareChosen)
	post("/runs/archive", s.archiveRuns(true))
	post("/runs/restore", s.archiveRuns(false))
	get("/runs/:id", s.onRun("", s.showReport))
	get("/runs/:id/examples", s.onRun("/examples", s.showExamples))
	get("/runs/:id/slices", s.onRun("/slices", s.showSlices))
	get("/runs/:id/threshold", s.onRun("/threshold", s.showRemedies))
	post("/runs/:id/threshold", s.onRun("/threshold", s.keepThreshold))
	get("/runs/:id/edit", s.showRunDetails)
	post("/runs/:id/edit", s.updateRun)
	post("/runs/:id/cancel", s.changeRun(s.Queue.Cancel))
	post("/runs/:id/retry", s.changeRun(s.Queue.Retry))

	get("/datasets", s.showDatasets)
	get("/datasets/new", s.showDatasetForm)
	post("/datasets", s.receiveDataset)
	post("/datasets/concatenate", s.concatenateDatasets)
	get("/datasets/drafts/:id", s.showDatasetDraft)
	post("/datasets/drafts/:id", s.saveDatasetDraft)
	post("/datasets/drafts/:id/discard", s.discardDraft("/datasets"))
	get("/datasets/:id", s.showDataset)
	post("/datasets/:id", s.updateDataset)
	get("/datasets/:id/leaderboard", s.showLeaderboard)
	get("/datasets/:id/scores", s.showScoresForm)
	post("/datasets/:id/scores", s.receiveScores)

	get("/models", s.showModels)
	get("/models/new", s.showModelForm)
	post("/models", s.receiveModel)
	get("/models/drafts/:id", s.showModelDraft)
	post("/models/drafts/:id", s.answerModelDraft)
	post("/models/drafts/:id/discard", s.discardDraft("/models"))
	get("/models/:id", s.showVersion)
	post("/models/:id", s.updateVersion)
	get("/models/:id/history", s.showHistory)
	post("/models/:id/reading", s.rereadVersion)
}

// ServeHTTP answers a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Close stops the downloads and trials under way, removes the uploads that were never saved, and frees the playground's models.
func (s *Server) Close() {
	s.drafts.close()
	s.playground.Close()
}
