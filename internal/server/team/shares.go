package team

import (
	"cmp"
	"context"
	"strings"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/metrics/threshold"
	"parascope/internal/server/site"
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

// describeShared names what a link shows, and gives its page.
func (t *Team) describeShared(ctx context.Context, shared auth.Shared) (Subject, error) {
	switch {
	case (shared.StudyID == "") == (len(shared.RunIDs) == 0):
		return Subject{}, fault.Invalid.Errorf("a link shows a run, a comparison of runs or a study: name one of these")
	case shared.StudyID != "":
		return t.describeStudySubject(ctx, shared.StudyID)
	case len(shared.RunIDs) == 1:
		about, err := t.describeRunSubject(ctx, shared.RunIDs[0])
		if shared.Threshold != nil && err == nil {
			about.Title += ", at a threshold of " + threshold.Format(*shared.Threshold)
			about.Page = site.Link(about.Page, nil, "threshold", site.FormatNumber(*shared.Threshold))
		}
		return about, err
	}
	var titles []string
	for _, id := range shared.RunIDs {
		run, err := t.Catalog.FindRun(ctx, id)
		if err != nil {
			return Subject{}, err
		}
		titles = append(titles, run.Title())
	}
	return Subject{"Comparison of " + strings.Join(titles, ", "), site.CompareLink(shared.RunIDs...)}, nil
}

// CheckShared refuses what has no page to show, such as a run that is not done.
func (t *Team) CheckShared(ctx context.Context, shared auth.Shared) (about Subject, err error) {
	if len(shared.RunIDs) == 1 {
		_, err = t.Analyst.View(ctx, shared.RunIDs[0], shared.Threshold)
	} else if shared.Threshold != nil {
		err = fault.Invalid.Errorf("only a link to one run can have a threshold of its own")
	} else if len(shared.RunIDs) > 1 {
		_, err = t.Analyst.Compare(ctx, shared.RunIDs)
	}
	if err != nil {
		return about, err
	}
	return t.describeShared(ctx, shared)
}

// Share makes a share link.
func (t *Team) Share(ctx context.Context, request ShareRequest) (IssuedShare, error) {
	about, err := t.CheckShared(ctx, request.Shared)
	if err != nil {
		return IssuedShare{}, err
	}
	share, secret, err := t.Keeper.CreateShare(ctx, request.Shared, request.Days)
	if err != nil {
		return IssuedShare{}, err
	}
	action := "Share without sentences"
	if share.Sentences {
		action = "Share with sentences"
	}
	noteChange(ctx, action, about)
	return IssuedShare{ShareRow{*share, about.Title, about.Page}, site.Absolute(ctx, "/s/"+secret)}, nil
}

func (t *Team) shareRow(ctx context.Context, share auth.Share) (ShareRow, error) {
	about, err := t.describeShared(ctx, share.Shared)
	if fault.KindOf(err) == fault.NotFound {
		err = nil
	}
	return ShareRow{share, about.Title, about.Page}, err
}

// ListShares returns a page of the links that have not expired.
func (t *Team) ListShares(ctx context.Context, offset, limit int) (ShareList, error) {
	shares, total, err := t.Keeper.FindShares(ctx, offset, limit)
	list := ShareList{make([]ShareRow, len(shares)), total}
	for i := 0; i < len(shares) && err == nil; i++ {
		list.Shares[i], err = t.shareRow(ctx, shares[i])
	}
	return list, err
}

// RevokeShare ends a share link.
func (t *Team) RevokeShare(ctx context.Context, id string) (ShareRow, error) {
	share, err := t.Keeper.RevokeShare(ctx, id)
	if err != nil {
		return ShareRow{}, err
	}
	row, err := t.shareRow(ctx, *share)
	noteChange(ctx, "Revoke a share link", Subject{cmp.Or(row.Title, row.Label), row.Page})
	return row, err
}
