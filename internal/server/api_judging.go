package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/auth"
	"parascope/internal/crowd"
	"parascope/internal/crowd/judging"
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

func (v Verdicts) judgment() crowd.Judgment {
	verdict := func(answer *bool) crowd.Verdict {
		if answer == nil {
			return crowd.Unjudged
		}
		return map[bool]crowd.Verdict{true: crowd.Yes, false: crowd.No}[*answer]
	}
	return crowd.Judgment{Correct: verdict(v.Correct), Grammatical: verdict(v.Grammatical)}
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

func (s *Server) routeJudgingAPI(api huma.API) {
	register(s, api, get("/studies/{id}/judging", "Get a study's judges, their progress and their agreement"),
		func(ctx context.Context, in *ByID) (*answer[*JudgingAnswer], error) {
			study, err := s.studies.Find(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			return respond(s.judgingOf(ctx, study))
		})
	s.routeJudgesAPI(api)
	s.routeRatingAPI(api)
	s.routeConsensusAPI(api)
}

func (s *Server) routeJudgesAPI(api huma.API) {
	const one = "/studies/{id}/judges/{judge}"
	linked := func(ctx context.Context) func(*judging.Judge, string, error) (*answer[JudgeLink], error) {
		return func(judge *judging.Judge, secret string, err error) (*answer[JudgeLink], error) {
			if err != nil {
				return nil, err
			}
			return respond(JudgeLink{*judge, absoluteLink(ctx, judgePath(secret))}, nil)
		}
	}
	register(s, api, call{method: http.MethodPost, path: "/studies/{id}/judges", summary: "Invite a judge", creates: true},
		func(ctx context.Context, in *struct {
			ByID
			Body JudgeRequest
		}) (*answer[JudgeLink], error) {
			return linked(ctx)(s.panel.Invite(ctx, in.ID, in.Body.Name))
		})
	register(s, api, call{method: http.MethodPost, path: one + "/link", summary: "Replace a judge's link"},
		func(ctx context.Context, in *ByJudge) (*answer[JudgeLink], error) {
			return linked(ctx)(s.panel.Renew(ctx, in.ID, in.Judge))
		})
	register(s, api, call{method: http.MethodDelete, path: one + "/link", summary: "Stop a judge and keep their ratings"},
		func(ctx context.Context, in *ByJudge) (*answer[*judging.Judge], error) {
			return respond(s.panel.Revoke(ctx, in.ID, in.Judge))
		})
	register(s, api, call{method: http.MethodDelete, path: one, summary: "Delete a judge and their ratings"},
		func(ctx context.Context, in *ByJudge) (*answer[*judging.Judge], error) {
			return respond(s.panel.Remove(ctx, in.ID, in.Judge))
		})
}

func (s *Server) routeRatingAPI(api huma.API) {
	const one = "/judge/{secret}/items/{item}"
	register(s, api, call{method: http.MethodGet, path: "/judge/{secret}/items", summary: "List what a judge has left to rate", who: anyone},
		func(ctx context.Context, in *struct {
			BySecret
			Limited
		}) (*answer[*judging.Desk], error) {
			judge, err := s.admitJudge(in.request, in.Secret)
			if err != nil {
				return nil, err
			}
			return respond(s.panel.Desk(ctx, judge, in.Limit))
		})
	register(s, api, call{method: http.MethodPut, path: one, summary: "Rate a paraphrase", who: anyone},
		func(ctx context.Context, in *struct {
			BySecret
			ByItem
			Body Verdicts
		}) (*struct{}, error) {
			judge, err := s.admitJudge(in.request, in.Secret)
			if err != nil {
				return nil, err
			}
			return nil, s.panel.Rate(ctx, judge, in.Item, in.Body.judgment())
		})
	register(s, api, call{method: http.MethodDelete, path: one, summary: "Take a rating back", who: anyone},
		func(ctx context.Context, in *struct {
			BySecret
			ByItem
		}) (*struct{}, error) {
			judge, err := s.admitJudge(in.request, in.Secret)
			if err != nil {
				return nil, err
			}
			return nil, s.panel.Unrate(ctx, judge, in.Item)
		})
}

func (s *Server) routeConsensusAPI(api huma.API) {
	const one = "/studies/{id}/consensus/{item}"
	register(s, api, call{method: http.MethodGet, path: "/studies/{id}/disagreements", summary: "List disagreements, which makes their ratings final", who: members},
		func(ctx context.Context, in *struct {
			ByID
			Limited
			From string `query:"from" doc:"The item to start at"`
		}) (*answer[*judging.Queue], error) {
			return respond(s.panel.Queue(ctx, in.ID, in.From, in.Limit))
		})
	register(s, api, call{method: http.MethodPut, path: one, summary: "Record a consensus"},
		func(ctx context.Context, in *struct {
			ByID
			ByItem
			Body Verdicts
		}) (*struct{}, error) {
			return nil, s.panel.Settle(ctx, in.ID, in.Item, auth.Actor(ctx), in.Body.judgment())
		})
	register(s, api, call{method: http.MethodDelete, path: one, summary: "Reopen a disagreement"},
		func(ctx context.Context, in *struct {
			ByID
			ByItem
		}) (*struct{}, error) {
			return nil, s.panel.Reopen(ctx, in.ID, in.Item, nil)
		})
}
