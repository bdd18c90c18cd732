package server

import (
	"context"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/crowd/crowdfile"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
)

// StudyAnswer is a study with its analysis, as 'crowd analyze --json' prints it.
type StudyAnswer struct {
	studies.Study
	*crowdstats.Result
	// Both of the above have these two, and JSON would drop them for that.
	Baseline  string           `json:"baseline"`
	Simulated bool             `json:"simulated"`
	Skipped   []crowdfile.Skip `json:"skipped" doc:"The first 1,000"`
}

const skippedInAnswer = 1000

// StudyList is a page of studies, the newest first.
type StudyList struct {
	Total   int             `json:"total"`
	Studies []studies.Study `json:"studies"`
}

var readingFields = map[string]string{
	"column":        "ROLE=NAME, such as prompt=Input.text#; one part for each",
	"correct":       "The values that mean correct, with commas between; or one part for each",
	"incorrect":     "The values that mean not correct",
	"grammatical":   "The values that mean grammatical",
	"ungrammatical": "The values that mean not grammatical",
	"unjudged":      "The values that give no verdict",
	"keep_rejected": "true takes in work that the platform lists as rejected",
	"sheet":         "The worksheet, archive entry or JSON key to read; * reads each as a condition",
	"encoding":      "The character set, if neither Unicode nor Windows-1252",
}

func (s *Server) routeStudyAPI(api huma.API) {
	fields := map[string]string{
		"name":        "Default: the first file's name",
		"notes":       "Any text",
		"baseline":    "Default: a condition named so, or the first",
		"simulated":   "true marks a study that no people wrote or judged",
		"conditions":  "The conditions' names, in the order of the files. Default: the files' names",
		"judgments":   "The name of a file that holds judgments; one part for each",
		"paraphrases": "The name of a file that holds paraphrases, though it looks like judgments",
		"dates":       "day-first or month-first",
		"decimal":     "point or comma",
	}
	maps.Copy(fields, readingFields)
	register(s, api, call{method: http.MethodPost, path: "/studies", summary: "Import a study", creates: true, fields: fields}, s.importStudy)
	register(s, api, get("/studies", "List studies"), func(ctx context.Context, in *Named) (*answer[StudyList], error) {
		records, err := s.studies.List(ctx)
		page, total := pageNamed(records, in, func(record studies.Study) string { return record.Name })
		return respond(StudyList{total, page}, err)
	})
	register(s, api, get("/studies/{id}", "Get a study with its analysis"), s.describeStudy)
	register(s, api, call{method: http.MethodPatch, path: "/studies/{id}", summary: "Edit a study"},
		func(ctx context.Context, in *withBody[studies.Update]) (*answer[StudyAnswer], error) {
			if err := s.studies.Update(ctx, in.ID, in.Body); err != nil {
				return nil, err
			}
			return s.describeStudy(ctx, &in.ByID)
		})
	register(s, api, call{method: http.MethodDelete, path: "/studies/{id}", summary: "Delete a study"},
		func(ctx context.Context, in *Deletion) (*answer[*studies.Study], error) {
			study, err := s.studies.Find(ctx, in.ID)
			visitOf(ctx).unchanged = in.DryRun
			if err == nil && !in.DryRun {
				err = s.deleteStudy(ctx, in.ID)
			}
			return respond(study, err)
		})
	register(s, api, get("/studies/{id}/skipped", "List the skipped rows of a study"), func(ctx context.Context, in *struct {
		ByID
		Paged
	}) (*answer[[]crowdfile.Skip], error) {
		if _, err := s.studies.Find(ctx, in.ID); err != nil {
			return nil, err
		}
		return respond(s.studies.Skipped(ctx, in.ID, in.Offset, in.Limit))
	})
	register(s, api, call{method: http.MethodPost, path: "/studies/{id}/judgments", summary: "Add files of judgments to a study", fields: readingFields}, s.importJudgments)
	register(s, api, call{method: http.MethodPost, path: "/studies/{id}/dataset", summary: "Make a dataset of a study", creates: true},
		func(ctx context.Context, in *withBody[studies.DatasetRequest]) (*answer[DatasetAnswer], error) {
			study, err := s.studies.Find(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			made, err := s.studies.ToDataset(ctx, s.Catalog, study, in.Body)
			if err != nil {
				return nil, err
			}
			return s.describeDataset(ctx, &ByID{made.ID})
		})
	s.routeEstimateAPI(api)
}

func (s *Server) importStudy(ctx context.Context, in *Streamed) (*answer[StudyAnswer], error) {
	form, err := s.receive(in.request)
	defer form.remove()
	if err != nil {
		return nil, err
	}
	read, err := s.readStudy(ctx, form, form.Fields, "")
	if err != nil {
		return nil, err
	}
	study, err := s.studies.Import(ctx, studyDetails(form.Fields, read), read)
	if err != nil {
		return nil, err
	}
	return s.describeStudy(ctx, &ByID{study.ID})
}

func (s *Server) importJudgments(ctx context.Context, in *struct {
	ByID
	Streamed
}) (*answer[StudyAnswer], error) {
	form, err := s.receive(in.request)
	defer form.remove()
	if err != nil {
		return nil, err
	}
	read, err := s.readStudy(ctx, form, form.Fields, in.ID)
	if err != nil {
		return nil, err
	}
	if err := s.studies.AddJudgments(ctx, in.ID, read); err != nil {
		return nil, err
	}
	return s.describeStudy(ctx, &in.ByID)
}

func (s *Server) describeStudy(ctx context.Context, in *ByID) (*answer[StudyAnswer], error) {
	study, err := s.studies.Find(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	analysis, err := s.analyzeStudy(ctx, study, savedOptions(study, ""))
	if err != nil {
		return nil, err
	}
	skipped, err := s.studies.Skipped(ctx, in.ID, 0, skippedInAnswer)
	return respond(StudyAnswer{*study, analysis.Result, analysis.Baseline, study.Simulated, skipped}, err)
}
