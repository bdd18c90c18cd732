package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

// ShareRequest asks for a share link.
type ShareRequest struct {
	auth.Shared
	Days int `json:"days,omitempty" doc:"How long it works. Default: until it is revoked"`
}

// ShareRow is a share link without its secret.
type ShareRow struct {
	auth.Share
	Title string `json:"title" doc:"What it shows; empty if that has been deleted"`
	Page  string `json:"-"`
}

// IssuedShare is a new share link, with the only copy of its address.
type IssuedShare struct {
	ShareRow
	URL string `json:"url" doc:"Shown this once"`
}

// ShareList is a page of the share links that have not expired, the newest first.
type ShareList struct {
	Shares []ShareRow `json:"shares"`
	Total  int        `json:"total"`
}

func (s *Server) routeShareAPI() {
	register(s, s.api, call{method: http.MethodPost, path: "/shares", summary: "Make a share link", creates: true}, onBody(s.share))
	register(s, s.api, call{method: http.MethodGet, path: "/shares", summary: "List share links", who: members},
		func(ctx context.Context, in *Paged) (*answer[ShareList], error) {
			return respond(s.listShares(ctx, in.Offset, in.Limit))
		})
	register(s, s.api, call{method: http.MethodDelete, path: "/shares/{id}", summary: "Revoke a share link"}, onID(s.revokeShare))
}

// describeShared names what a link shows, and gives its page.
func (s *Server) describeShared(ctx context.Context, shared auth.Shared) (subject, error) {
	switch {
	case (shared.StudyID == "") == (len(shared.RunIDs) == 0):
		return subject{}, fault.Invalid.Errorf("a link shows a run, a comparison of runs or a study: name one of these")
	case shared.StudyID != "":
		return s.describeStudySubject(ctx, shared.StudyID)
	case len(shared.RunIDs) == 1:
		return s.describeRunSubject(ctx, shared.RunIDs[0])
	}
	var titles []string
	for _, id := range shared.RunIDs {
		run, err := s.Catalog.FindRun(ctx, id)
		if err != nil {
			return subject{}, err
		}
		titles = append(titles, run.Title())
	}
	return subject{"Comparison of " + strings.Join(titles, ", "), compareLink(shared.RunIDs...)}, nil
}

// checkShared refuses what has no page to show, such as a run that is not done.
func (s *Server) checkShared(ctx context.Context, shared auth.Shared) (about subject, err error) {
	if len(shared.RunIDs) == 1 {
		_, err = s.analyst.View(ctx, shared.RunIDs[0], nil)
	} else if len(shared.RunIDs) > 1 {
		_, err = s.analyst.Compare(ctx, shared.RunIDs)
	}
	if err != nil {
		return about, err
	}
	return s.describeShared(ctx, shared)
}

func (s *Server) share(ctx context.Context, request ShareRequest) (IssuedShare, error) {
	about, err := s.checkShared(ctx, request.Shared)
	if err != nil {
		return IssuedShare{}, err
	}
	share, secret, err := s.keeper.CreateShare(ctx, request.Shared, request.Days)
	if err != nil {
		return IssuedShare{}, err
	}
	action := "Share without sentences"
	if share.Sentences {
		action = "Share with sentences"
	}
	noteChange(ctx, action, about)
	return IssuedShare{ShareRow{*share, about.title, about.page}, absoluteLink(ctx, "/s/"+secret)}, nil
}

func (s *Server) shareRow(ctx context.Context, share auth.Share) (ShareRow, error) {
	about, err := s.describeShared(ctx, share.Shared)
	if fault.KindOf(err) == fault.NotFound {
		err = nil
	}
	return ShareRow{share, about.title, about.page}, err
}

func (s *Server) listShares(ctx context.Context, offset, limit int) (ShareList, error) {
	shares, total, err := s.keeper.FindShares(ctx, offset, limit)
	list := ShareList{make([]ShareRow, len(shares)), total}
	for i := 0; i < len(shares) && err == nil; i++ {
		list.Shares[i], err = s.shareRow(ctx, shares[i])
	}
	return list, err
}

func (s *Server) revokeShare(ctx context.Context, id string) (ShareRow, error) {
	share, err := s.keeper.RevokeShare(ctx, id)
	if err != nil {
		return ShareRow{}, err
	}
	row, err := s.shareRow(ctx, *share)
	noteChange(ctx, "Revoke a share link", subject{cmp.Or(row.Title, row.Label), row.Page})
	return row, err
}
