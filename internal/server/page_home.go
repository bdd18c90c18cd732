package server

import (
	"context"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/fieldwork"
	"parascope/internal/crowd/studies"
	"parascope/internal/metrics/report"
	"parascope/internal/ops/demo"
	"parascope/internal/runs"
)

// How many of each the home page lists.
const (
	runningOnHome = 5
	newsOnHome    = 6
	studiesOnHome = 4
	stepsOnHome   = 4
)

type homePage struct {
	Notice   *demo.Notice
	MayWrite bool
	runs.Stock
	Running          []runs.Run
	Scoring, Waiting int
	News             []runNews
	// Collecting are the studies that are open or paused, and Studies the newest of the others.
	Collecting, Studies []homeStudy
	Steps               []nextStep
}

type homeStudy struct {
	studies.Study
	State  fieldwork.State // empty for an imported one
	Target int             // of one that is collecting
}

// Link leads to the tab that matters in the study's state.
func (s homeStudy) Link() string {
	tabs := map[fieldwork.State]string{fieldwork.Draft: "/design", fieldwork.Open: "/progress", fieldwork.Paused: "/progress"}
	return "/studies/" + s.ID + tabs[s.State]
}

// Live says whether the page will change in a moment.
func (p homePage) Live() bool {
	return p.Scoring+p.Waiting > 0 || (p.Notice != nil && p.Notice.Working) || slices.ContainsFunc(p.News, func(news runNews) bool { return news.Testing })
}

// Empty says that there is neither a run nor a study to tell of.
func (p homePage) Empty() bool {
	return p.Scoring+p.Waiting+len(p.News)+len(p.Collecting)+len(p.Studies) == 0
}

// Finding says in a sentence what is under way.
func (p homePage) Finding() string {
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, report.Count(n)+" "+many)
		}
	}
	open := slices.DeleteFunc(slices.Clone(p.Collecting), func(study homeStudy) bool { return study.State != fieldwork.Open })
	add(p.Scoring, "run is being scored", "runs are being scored")
	add(p.Waiting, "run is queued", "runs are queued")
	add(len(open), "study is open", "studies are open")
	if len(parts) == 0 {
		return "Nothing is running."
	}
	return report.JoinWords(parts) + "."
}

func (s *Server) showHome(c *gin.Context) (err error) {
	ctx := c.Request.Context()
	page := homePage{MayWrite: visitOf(ctx).IsMember()}
	if s.Demo != nil {
		page.Notice = s.Demo.Notice()
	}
	// Before the news, so that a run that ends in between keeps the page live.
	if _, page.Waiting, err = s.Catalog.FindRuns(ctx, runs.RunFilter{Statuses: []runs.Status{runs.Queued}, WithArchived: true, Limit: 1}); err != nil {
		return err
	}
	running := runs.RunFilter{Statuses: []runs.Status{runs.Running}, WithArchived: true, Sort: "started", Limit: runningOnHome}
	if page.Running, page.Scoring, err = s.Catalog.FindRuns(ctx, running); err != nil {
		return err
	}
	if page.News, err = s.latestNews(ctx); err != nil {
		return err
	}
	if page.Stock, err = s.Catalog.Stock(ctx); err != nil {
		return err
	}
	if err := s.addHomeStudies(ctx, &page); err != nil {
		return err
	}
	if page.Steps, err = s.nextSteps(ctx, page); err != nil {
		return err
	}
	return s.page(c, "home", page)
}

func (s *Server) addHomeStudies(ctx context.Context, page *homePage) error {
	all, err := s.studies.List(ctx)
	if err != nil {
		return err
	}
	states, err := s.field.States(ctx)
	if err != nil {
		return err
	}
	for _, record := range all {
		study := homeStudy{Study: record, State: states[record.ID]}
		if study.State == fieldwork.Open || study.State == fieldwork.Paused {
			field, err := s.field.Find(ctx, study.ID)
			if err != nil {
				return err
			}
			for _, condition := range field.Design.Conditions() {
				study.Target += condition.Paraphrases()
			}
			page.Collecting = append(page.Collecting, study)
		} else if len(page.Studies) < studiesOnHome {
			page.Studies = append(page.Studies, study)
		}
	}
	return nil
}
