package api

import (
	"cmp"
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/crowd"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/fieldwork"
	"parascope/internal/crowd/studies"
	"parascope/internal/server/site"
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
	Link string `json:"link" doc:"For workers, as their platform wants it"`
	crowd.Review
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

// onDesign adapts an operation that answers with a collected study.
func onDesign[In any](
	a *Studies, work func(context.Context, *In) (*fieldwork.Study, error),
) func(context.Context, *In) (*answer[DesignAnswer], error) {
	return func(ctx context.Context, in *In) (*answer[DesignAnswer], error) {
		study, err := work(ctx, in)
		if err != nil {
			return nil, err
		}
		review, err := a.Crowd.Review(ctx, study)
		return respond(DesignAnswer{*study, site.WorkLink(ctx, study), review, study.Design.Estimate()}, err)
	}
}

func (a *Studies) mountFieldwork() {
	register(a.API, get("/design-template", "Get the design of the paper's 13 conditions"),
		func(context.Context, *struct{}) (*answer[*design.Design], error) {
			return respond(design.Paper(), nil)
		})
	register(a.API, post("/prompt-samples", "Draw prompts from a corpus"), a.samplePrompts)
	register(a.API, create("/studies/design", "Design a study"), onDesign(a, a.createDesign))
	field := a.Crowd.Field
	register(a.API, post("/studies/{id}/design", "Replace a draft's design"),
		onDesign(a, func(ctx context.Context, in *withBody[design.Design]) (*fieldwork.Study, error) {
			return field.Revise(ctx, in.ID, func(d *design.Design) error { *d = in.Body; return nil })
		}))
	register(a.API, post("/studies/{id}/recruiting", "Replace a study's admitted ids and completion code"),
		onDesign(a, func(ctx context.Context, in *withBody[design.Recruiting]) (*fieldwork.Study, error) {
			return field.Recruit(ctx, in.ID, in.Body)
		}))
	register(a.API, post("/studies/{id}/extend", "Extend a study"),
		onDesign(a, func(ctx context.Context, in *withBody[Extension]) (*fieldwork.Study, error) {
			return a.Crowd.Extend(ctx, in.ID, in.Body.Quota)
		}))
	step := func(op operation, take func(context.Context, string) (*fieldwork.Study, error)) {
		register(a.API, op, onDesign(a, func(ctx context.Context, in *ByID) (*fieldwork.Study, error) {
			return take(ctx, in.ID)
		}))
	}
	step(get("/studies/{id}/design", "Get a study's design and its link").openTo(site.Members), field.Find)
	step(post("/studies/{id}/open", "Open a study, take it up again, or retry its LLMs"), a.Crowd.Open)
	step(post("/studies/{id}/pause", "Pause a study"), field.Pause)
	step(post("/studies/{id}/close", "Close a study for good, and work out its pay"), a.Crowd.Close)
	register(a.API, post("/studies/{id}/erase", "Erase a worker's data from a study"),
		func(ctx context.Context, in *withBody[ErasureRequest]) (*answer[*fieldwork.Erasure], error) {
			return respond(a.Crowd.Erase(ctx, in.ID, in.Body.Worker))
		})
	register(a.API, get("/studies/{id}/progress", "Get a study's progress"), ofRecord(field.Find, field.Progress))
	register(a.API, get("/studies/{id}/participants", "List the workers who accepted a study"),
		onRecord(field.Find, a.listParticipants))
}

func (a *Studies) createDesign(ctx context.Context, in *struct{ Body DesignRequest }) (*fieldwork.Study, error) {

	details := studies.Study{Name: in.Body.Name, Notes: in.Body.Notes, Simulated: in.Body.Simulated}
	return a.Crowd.Field.Create(ctx, details, cmp.Or(in.Body.Design, design.Paper()))
}

func (a *Studies) samplePrompts(
	ctx context.Context, in *struct{ Body SampleRequest },
) (_ *answer[SampleAnswer], err error) {
	site.VisitOf(ctx).Unchanged = true
	corpus := in.Body.Corpus
	if (len(corpus) == 0) == (in.Body.Dataset == "") {
		return nil, fault.Invalid.Errorf("give either a corpus or the id of a dataset")
	}
	if in.Body.Dataset != "" {
		if corpus, _, err = a.Crowd.DatasetPrompts(ctx, in.Body.Dataset); err != nil {
			return nil, err
		}
	}
	corpus = design.Usable(corpus)
	return respond(SampleAnswer{design.Sample(corpus, in.Body.Size, in.Body.Seed), len(corpus)}, nil)
}

func (a *Studies) listParticipants(
	ctx context.Context, _ *fieldwork.Study, in *pagedByID,
) (*answer[ParticipantList], error) {
	all, err := a.Crowd.Field.Workers(ctx, in.ID)
	return respond(ParticipantList{partOf(all, in.Paged), len(all)}, err)
}
