package server

import (
	"context"
	"net/http"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/fieldwork"
	"parascope/internal/crowd/studies"
)

// DesignRequest makes a study that collects its own paraphrases.
type DesignRequest struct {
	Name      string         `json:"name"`
	Notes     string         `json:"notes,omitempty"`
	Simulated bool           `json:"simulated,omitempty" doc:"No people will write or judge it"`
	Design    *design.Design `json:"design,omitempty" doc:"Default: the paper's template"`
}

// DesignAnswer is a collected study with its design.
type DesignAnswer struct {
	fieldwork.Study
	Link     string          `json:"link" doc:"For workers, as their platform wants it"`
	Gaps     []string        `json:"gaps" doc:"What must be mended before it can open"`
	Estimate design.Estimate `json:"estimate"`
}

// Extension raises a study's quota.
type Extension struct {
	Quota int `json:"quota" doc:"Paraphrases to collect of each prompt, in each condition, those already in included"`
}

// ErasureRequest names the worker to erase. The id is in the body, so that no log of addresses keeps it.
type ErasureRequest struct {
	Worker string `json:"worker"`
}

// ParticipantList is a page of the workers who accepted.
type ParticipantList struct {
	Participants []fieldwork.Worker `json:"participants"`
	Total        int                `json:"total"`
}

// SampleRequest draws prompts from a corpus.
type SampleRequest struct {
	Corpus  []design.Prompt `json:"corpus,omitempty"`
	Dataset string          `json:"dataset,omitempty" doc:"The id of a stored dataset, whose sentences take the corpus's place"`
	Size    int             `json:"size" minimum:"1" maximum:"2000"`
	Seed    uint64          `json:"seed,omitempty"`
}

// SampleAnswer holds prompts whose lengths follow their corpus's.
type SampleAnswer struct {
	Prompts []design.Prompt `json:"prompts"`
	Usable  int             `json:"usable" doc:"The corpus's sentences that are neither empty, too long nor repeats"`
}

// workLink returns the link that workers are given.
func workLink(ctx context.Context, study *fieldwork.Study) string {
	return absoluteLink(ctx, "/work/"+study.Code) + fieldwork.EntryQuery(study.Design.Recruiting)
}

func answerDesign(ctx context.Context) func(*fieldwork.Study, error) (*answer[DesignAnswer], error) {
	return func(study *fieldwork.Study, err error) (*answer[DesignAnswer], error) {
		if err != nil {
			return nil, err
		}
		gaps := append([]string{}, study.Design.Gaps()...)
		return respond(DesignAnswer{*study, workLink(ctx, study), gaps, study.Design.Estimate()}, nil)
	}
}

func (s *Server) registerFieldwork() {
	register(s, s.api, get("/design-template", "Get the design of the paper's 13 conditions"), func(context.Context, *struct{}) (*answer[*design.Design], error) {
		return respond(design.Paper(), nil)
	})
	register(s, s.api, call{method: http.MethodPost, path: "/prompt-samples", summary: "Draw prompts from a corpus"}, s.samplePrompts)
	register(s, s.api, call{method: http.MethodPost, path: "/studies/design", summary: "Design a study", creates: true}, s.createDesign)
	register(s, s.api, call{method: http.MethodGet, path: "/studies/{id}/design", summary: "Get a study's design and its link", who: members},
		func(ctx context.Context, in *ByID) (*answer[DesignAnswer], error) {
			return answerDesign(ctx)(s.field.Find(ctx, in.ID))
		})
	register(s, s.api, call{method: http.MethodPost, path: "/studies/{id}/design", summary: "Replace a draft's design"},
		func(ctx context.Context, in *withBody[design.Design]) (*answer[DesignAnswer], error) {
			return answerDesign(ctx)(s.field.Revise(ctx, in.ID, func(d *design.Design) error { *d = in.Body; return nil }))
		})
	register(s, s.api, call{method: http.MethodPost, path: "/studies/{id}/recruiting", summary: "Replace a study's admitted ids and completion code"},
		func(ctx context.Context, in *withBody[design.Recruiting]) (*answer[DesignAnswer], error) {
			return answerDesign(ctx)(s.field.Recruit(ctx, in.ID, in.Body))
		})
	register(s, s.api, call{method: http.MethodPost, path: "/studies/{id}/extend", summary: "Extend a study"},
		func(ctx context.Context, in *withBody[Extension]) (*answer[DesignAnswer], error) {
			return answerDesign(ctx)(s.field.Extend(ctx, in.ID, in.Body.Quota))
		})
	for _, step := range s.studySteps() {
		register(s, s.api, call{method: http.MethodPost, path: "/studies/{id}/" + step.name, summary: step.summary},
			func(ctx context.Context, in *ByID) (*answer[DesignAnswer], error) {
				return answerDesign(ctx)(step.take(ctx, in.ID))
			})
	}
	register(s, s.api, call{method: http.MethodPost, path: "/studies/{id}/erase", summary: "Erase a worker's data from a study"},
		func(ctx context.Context, in *withBody[ErasureRequest]) (*answer[*fieldwork.Erasure], error) {
			return respond(s.erase(ctx, in.ID, in.Body.Worker))
		})
	register(s, s.api, get("/studies/{id}/progress", "Get a study's progress"), s.studyProgress)
	register(s, s.api, get("/studies/{id}/participants", "List the workers who accepted a study"), s.listParticipants)
}

// studyStep changes the state of a study.
type studyStep struct {
	name, summary string
	take          func(context.Context, string) (*fieldwork.Study, error)
}

func (s *Server) studySteps() []studyStep {
	return []studyStep{
		{"open", "Open a study, or take it up again", s.field.Open},
		{"pause", "Pause a study", s.field.Pause},
		{"close", "Close a study for good, and work out its pay", s.field.Close},
	}
}

func (s *Server) createDesign(ctx context.Context, in *struct{ Body DesignRequest }) (*answer[DesignAnswer], error) {
	if in.Body.Design == nil {
		in.Body.Design = design.Paper()
	}
	details := studies.Study{Name: in.Body.Name, Notes: in.Body.Notes, Simulated: in.Body.Simulated}
	return answerDesign(ctx)(s.field.Create(ctx, details, in.Body.Design))
}

func (s *Server) samplePrompts(ctx context.Context, in *struct{ Body SampleRequest }) (_ *answer[SampleAnswer], err error) {
	visitOf(ctx).unchanged = true
	corpus := in.Body.Corpus
	if (len(corpus) == 0) == (in.Body.Dataset == "") {
		return nil, fault.Invalid.Errorf("give either a corpus or the id of a dataset")
	}
	if in.Body.Dataset != "" {
		if corpus, _, err = s.datasetPrompts(ctx, in.Body.Dataset); err != nil {
			return nil, err
		}
	}
	corpus = design.Usable(corpus)
	return respond(SampleAnswer{design.Sample(corpus, in.Body.Size, in.Body.Seed), len(corpus)}, nil)
}

// datasetPrompts returns the sentences of a stored dataset, and its name.
func (s *Server) datasetPrompts(ctx context.Context, id string) ([]design.Prompt, string, error) {
	record, data, err := s.loadDataset(ctx, id)
	if err != nil {
		return nil, "", err
	}
	corpus := make([]design.Prompt, len(data.Sentences))
	for i, sentence := range data.Sentences {
		corpus[i].Text = sentence
	}
	return corpus, record.Name, nil
}

func (s *Server) studyProgress(ctx context.Context, in *ByID) (*answer[*fieldwork.Progress], error) {
	study, err := s.field.Find(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return respond(s.field.Progress(ctx, study))
}

func (s *Server) listParticipants(ctx context.Context, in *struct {
	ByID
	Paged
}) (*answer[ParticipantList], error) {
	if _, err := s.field.Find(ctx, in.ID); err != nil {
		return nil, err
	}
	all, err := s.field.Workers(ctx, in.ID)
	return respond(ParticipantList{partOf(all, in.Paged), len(all)}, err)
}
