package api

import (
	"cmp"
	"context"

	"parascope/internal/review"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

// SuspectList is a page of a dataset's doubtful labels, the most doubtful first.
type SuspectList struct {
	*analysis.Suspects
	Pairs []analysis.SuspectPair `json:"suspects"`
}

// ReviewList has the reviews of all a dataset's versions, the newest first.
type ReviewList struct {
	Reviews []review.Listed `json:"reviews"`
}

// ReviewResults is a page of the pairs that the reviewer has answered, disputes first.
type ReviewResults struct {
	Total int             `json:"total"`
	Pairs []review.Result `json:"pairs"`
}

// ReviewAnswer is what a person says of a pair.
type ReviewAnswer struct {
	Answer review.Label `json:"answer" enum:"paraphrase,non-paraphrase,unsure,removed" doc:"removed takes the pair out of the dataset"`
}

// AsReviewer is the input of an operation on a review that depends on who asks.
type AsReviewer struct {
	ByID
	Reviewer string `query:"reviewer" doc:"On a server without accounts, a name that tells people apart. Default: API"`
}

func (in AsReviewer) name() string { return cmp.Or(in.Reviewer, "API") }

// OnReviewPair names one pair of it.
type OnReviewPair struct {
	AsReviewer
	Number int `path:"number"`
}

type reviewAnswerInput struct {
	OnReviewPair
	Body ReviewAnswer
}

type reviewPage struct {
	AsReviewer
	Paged
}

type reviewDeskInput struct {
	AsReviewer
	Second bool `query:"second" doc:"Also offer the pairs that only others have answered"`
	Limit  int  `query:"limit" minimum:"1" maximum:"2000" default:"100"`
}

type byReviewer interface {
	recordID() string
	name() string
}

// asReviewer adapts an operation on a review by one person.
func asReviewer[In byReviewer, Out any](
	reviews *review.Service, work func(context.Context, *review.Review, string, *In) (Out, error),
) func(context.Context, *In) (*answer[Out], error) {
	return onRecord(reviews.Find, func(ctx context.Context, found *review.Review, in *In) (*answer[Out], error) {
		reviewer, err := review.Reviewer(ctx, (*in).name())
		if err != nil {
			return nil, err
		}
		return respond(work(ctx, found, reviewer, in))
	})
}

func (a *Runs) mountReviews() {
	reviews := &review.Service{Catalog: a.Catalog, Analyst: a.Analyst}
	register(a.API, get("/datasets/{id}/suspects", "List the labels that may be wrong"), onRecord(a.Catalog.FindDataset,
		func(ctx context.Context, record *runs.Dataset, in *pagedByID) (*answer[SuspectList], error) {
			found, err := a.Analyst.Suspects(ctx, record)
			if err != nil {
				return nil, err
			}
			return respond(SuspectList{found, found.Part(in.Offset, in.Limit)}, nil)
		}))
	register(a.API, get("/datasets/{id}/reviews", "List the reviews of a dataset"), onRecord(a.Catalog.FindDataset,
		func(ctx context.Context, record *runs.Dataset, _ *ByID) (*answer[ReviewList], error) {
			all, err := reviews.List(ctx, record.SeriesID)
			return respond(ReviewList{all}, err)
		}))
	register(a.API, create("/datasets/{id}/reviews", "Start a review"), onRecord(a.Catalog.FindDataset,
		func(ctx context.Context, record *runs.Dataset, in *withBody[review.Request]) (*answer[*review.Review], error) {
			return respond(reviews.Start(ctx, record, in.Body))
		}))
	register(a.API, get("/reviews/{id}", "Get a review"), asReviewer(reviews,
		func(ctx context.Context, found *review.Review, reviewer string, _ *AsReviewer) (*review.Outcome, error) {
			return reviews.Outcome(ctx, found, reviewer)
		}))
	register(a.API, remove("/reviews/{id}", "Delete a review"), onRecord(reviews.Find,
		func(ctx context.Context, found *review.Review, _ *ByID) (*answer[*review.Review], error) {
			site.VisitOf(ctx).Made = found.DatasetID
			return respond(found, reviews.Delete(ctx, found))
		}))
	register(a.API, post("/reviews/{id}/finish", "Finish a review"), onRecord(reviews.Find,
		func(ctx context.Context, found *review.Review, _ *ByID) (*answer[*runs.Dataset], error) {
			made, err := reviews.Finish(ctx, found)
			if err == nil {
				site.VisitOf(ctx).Made = made.ID
			}
			return respond(made, err)
		}))
	a.mountReviewing(reviews)
}

func (a *Runs) mountReviewing(reviews *review.Service) {
	register(a.API, get("/reviews/{id}/next", "Get the next pairs to review"), asReviewer(reviews,
		func(ctx context.Context, found *review.Review, reviewer string, in *reviewDeskInput) (*review.Desk, error) {
			return reviews.Desk(ctx, found, reviewer, in.Second, in.Limit)
		}))
	register(a.API, get("/reviews/{id}/pairs", "List the pairs that you have reviewed"), asReviewer(reviews,
		func(ctx context.Context, found *review.Review, reviewer string, in *reviewPage) (*ReviewResults, error) {
			outcome, err := reviews.Outcome(ctx, found, reviewer)
			if err != nil {
				return nil, err
			}
			return &ReviewResults{len(outcome.Seen), partOf(outcome.Seen, in.Paged)}, nil
		}))
	register(a.API, put("/reviews/{id}/pairs/{number}", "Answer a pair of a review"), asReviewer(reviews,
		func(ctx context.Context, found *review.Review, reviewer string, in *reviewAnswerInput) (*review.Revealed, error) {
			site.VisitOf(ctx).Unchanged = true // answers would flood the log of changes
			return reviews.Answer(ctx, found, reviewer, in.Number, in.Body.Answer)
		}))
	register(a.API, remove("/reviews/{id}/pairs/{number}", "Take back an answer in a review"), asReviewer(reviews,
		func(ctx context.Context, found *review.Review, reviewer string, in *OnReviewPair) (struct{}, error) {
			site.VisitOf(ctx).Unchanged = true
			return struct{}{}, reviews.Undo(ctx, found, reviewer, in.Number)
		}))
	register(a.API, put("/reviews/{id}/pairs/{number}/settled", "Settle a pair of a review"), asReviewer(reviews,
		func(ctx context.Context, found *review.Review, _ string, in *reviewAnswerInput) (ReviewAnswer, error) {
			site.VisitOf(ctx).Made = found.DatasetID
			return in.Body, reviews.Settle(ctx, found, in.Number, in.Body.Answer)
		}))
}
