package api

import (
	"context"

	"parascope/internal/auth"
	"parascope/internal/crowd/judging"
	"parascope/internal/crowd/studydata"
	"parascope/internal/server/site"
)

// JudgeRequest names a judge to invite.
type JudgeRequest struct {
	Name string `json:"name"`
}

// Verdicts are answers to the two questions.
type Verdicts struct {
	Correct     *bool `json:"correct,omitempty" doc:"It is interchangeable with the original"`
	Grammatical *bool `json:"grammatical,omitempty"`
}

func (v Verdicts) judgment() studydata.Judgment {
	verdict := func(answer *bool) studydata.Verdict {
		if answer == nil {
			return studydata.Unjudged
		}
		return map[bool]studydata.Verdict{true: studydata.Yes, false: studydata.No}[*answer]
	}
	return studydata.Judgment{Correct: verdict(v.Correct), Grammatical: verdict(v.Grammatical)}
}

// ByJudge is the input of an operation on one of a study's judges.
type ByJudge struct {
	ByID
	Judge string `path:"judge"`
}

// BySecret is the input of an operation that an invited judge may call without an account.
type BySecret struct {
	Streamed
	Secret string `path:"secret" doc:"The last part of the judge's link"`
}

// ByItem is the input of an operation on one paraphrase, as judges know it.
type ByItem struct {
	Item string `path:"item"`
}

// Limited is the input of an operation that hands out the start of a queue.
type Limited struct {
	Limit int `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

func (a *Studies) mountJudges() {
	register(a.API, get("/studies/{id}/judging", "Get a study's judges, their progress and their agreement"),
		ofRecord(a.Crowd.Studies.Find, a.Crowd.Panel.Report))
	const one = "/studies/{id}/judges/{judge}"
	linked := func(ctx context.Context) func(*judging.Judge, string, error) (*answer[JudgeLink], error) {
		return func(judge *judging.Judge, secret string, err error) (*answer[JudgeLink], error) {
			if err != nil {
				return nil, err
			}
			return respond(JudgeLink{*judge, site.Absolute(ctx, site.JudgePath(secret))}, nil)
		}
	}
	register(a.API, create("/studies/{id}/judges", "Invite a judge"),
		func(ctx context.Context, in *withBody[JudgeRequest]) (*answer[JudgeLink], error) {
			return linked(ctx)(a.Crowd.Panel.Invite(ctx, in.ID, in.Body.Name))
		})
	register(a.API, post(one+"/link", "Replace a judge's link"),
		func(ctx context.Context, in *ByJudge) (*answer[JudgeLink], error) {
			return linked(ctx)(a.Crowd.Panel.Renew(ctx, in.ID, in.Judge))
		})
	register(a.API, remove(one+"/link", "Stop a judge and keep their ratings"),
		func(ctx context.Context, in *ByJudge) (*answer[*judging.Judge], error) {
			return respond(a.Crowd.Panel.Revoke(ctx, in.ID, in.Judge))
		})
	register(a.API, remove(one, "Delete a judge and their ratings"),
		func(ctx context.Context, in *ByJudge) (*answer[*judging.Judge], error) {
			return respond(a.Crowd.Panel.Remove(ctx, in.ID, in.Judge))
		})
}

func (a *Studies) mountRating() {
	const one = "/judge/{secret}/items/{item}"
	register(a.API, get("/judge/{secret}/items", "List what a judge has left to rate").openTo(site.Anyone),
		func(ctx context.Context, in *struct {
			BySecret
			Limited
		}) (*answer[*judging.Desk], error) {
			judge, err := a.Crowd.Panel.Admit(ctx, in.Secret, in.request.ClientIP())
			if err != nil {
				return nil, err
			}
			return respond(a.Crowd.Panel.Desk(ctx, judge, in.Limit))
		})
	register(a.API, put(one, "Rate a paraphrase").openTo(site.Anyone),
		func(ctx context.Context, in *struct {
			BySecret
			ByItem
			Body Verdicts
		}) (*struct{}, error) {
			judge, err := a.Crowd.Panel.Admit(ctx, in.Secret, in.request.ClientIP())
			if err != nil {
				return nil, err
			}
			return nil, a.Crowd.Panel.Rate(ctx, judge, in.Item, in.Body.judgment())
		})
	register(a.API, remove(one, "Take a rating back").openTo(site.Anyone),
		func(ctx context.Context, in *struct {
			BySecret
			ByItem
		}) (*struct{}, error) {
			judge, err := a.Crowd.Panel.Admit(ctx, in.Secret, in.request.ClientIP())
			if err != nil {
				return nil, err
			}
			return nil, a.Crowd.Panel.Unrate(ctx, judge, in.Item)
		})
}

func (a *Studies) mountConsensus() {
	const one = "/studies/{id}/consensus/{item}"
	register(a.API,
		get("/studies/{id}/disagreements", "List disagreements, which makes their ratings final").openTo(site.Members),
		func(ctx context.Context, in *struct {
			ByID
			Limited
			From string `query:"from" doc:"The item to start at"`
		}) (*answer[*judging.Queue], error) {
			return respond(a.Crowd.Panel.Queue(ctx, in.ID, in.From, in.Limit))
		})
	register(a.API, put(one, "Record a consensus"),
		func(ctx context.Context, in *struct {
			ByID
			ByItem
			Body Verdicts
		}) (*struct{}, error) {
			return nil, a.Crowd.Panel.Settle(ctx, in.ID, in.Item, auth.Actor(ctx), in.Body.judgment())
		})
	register(a.API, remove(one, "Reopen a disagreement"),
		func(ctx context.Context, in *struct {
			ByID
			ByItem
		}) (*struct{}, error) {
			return nil, a.Crowd.Panel.Reopen(ctx, in.ID, in.Item, nil)
		})
}

// JudgeLink is a judge with their link, which is shown only this once.
type JudgeLink struct {
	judging.Judge
	Link string `json:"link"`
}
