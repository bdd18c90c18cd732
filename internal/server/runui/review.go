package runui

import (
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/review"
	"parascope/internal/server/site"
	"parascope/internal/store"
)

const (
	reviewedPerPage = 25
	// reviewerCookie tells browsers apart on a server without accounts. It opens nothing.
	reviewerCookie = "parascope_reviewer"
)

// reviewSeat is a review, and who is looking at it.
type reviewSeat struct {
	Review   *review.Review
	Reviewer string
}

func reviewPath(r *review.Review) string { return "/datasets/reviews/" + r.ID }

// Path is the review's own page.
func (s reviewSeat) Path() string { return reviewPath(s.Review) }

func (ui *Pages) onReview(serve func(*gin.Context, reviewSeat) error) site.Handler {
	return func(c *gin.Context) (err error) {
		var seat reviewSeat
		ctx := c.Request.Context()
		if seat.Review, err = ui.reviews().Find(ctx, c.Param("id")); err != nil {
			return err
		}
		browser, _ := c.Cookie(reviewerCookie)
		if browser == "" && auth.Actor(ctx) == "" {
			browser = store.NewID()[:5]
			site.SetCookie(c, reviewerCookie, browser, "/", 10*auth.SessionLife)
		}
		if seat.Reviewer, err = review.Reviewer(ctx, "Browser "+browser); err != nil {
			return err
		}
		return serve(c, seat)
	}
}

func (ui *Pages) showReview(c *gin.Context, seat reviewSeat) error {
	outcome, err := ui.reviews().Outcome(c.Request.Context(), seat.Review, seat.Reviewer)
	if err != nil {
		return err
	}
	rows, pager := site.Paginate(c, "page", reviewedPerPage, outcome.Seen)
	return ui.Page(c, "review", struct {
		reviewSeat
		Outcome *review.Outcome
		Rows    []review.Result
		Pager   site.Pager
	}{seat, outcome, rows, pager})
}

func (ui *Pages) settlePair(c *gin.Context, seat reviewSeat) error {
	number, _ := strconv.Atoi(c.PostForm("item"))
	err := ui.reviews().Settle(c.Request.Context(), seat.Review, number, review.Label(c.PostForm("choice")))
	if err != nil {
		return err
	}
	defer func() { site.VisitOf(c.Request.Context()).Made = seat.Review.DatasetID }()
	return site.Redirect(c, seat.Path())
}

func (ui *Pages) finishReview(c *gin.Context, seat reviewSeat) error {
	made, err := ui.reviews().Finish(c.Request.Context(), seat.Review)
	switch {
	case err != nil:
		return err
	case made.Existing:
		site.VisitOf(c.Request.Context()).Unchanged = true
		return site.Redirect(c, seat.Path())
	}
	return site.Redirect(c, versionsPath(made))
}

func (ui *Pages) deleteReview(c *gin.Context, seat reviewSeat) error {
	if err := ui.reviews().Delete(c.Request.Context(), seat.Review); err != nil {
		return err
	}
	return site.Redirect(c, "/datasets/"+seat.Review.DatasetID+"/review")
}

type deskPage struct {
	site.Feedback
	reviewSeat
	*review.Desk
	Second bool // the reviewer gives second opinions
}

// Action is where the page's forms go.
func (p deskPage) Action() string {
	if p.Second {
		return p.Path() + "/answer?second=true"
	}
	return p.Path() + "/answer"
}

func (ui *Pages) showDesk(c *gin.Context, seat reviewSeat) error { return ui.deskPage(c, seat, nil) }

func (ui *Pages) deskPage(c *gin.Context, seat reviewSeat, refusal error) (err error) {
	page := deskPage{Feedback: ui.TurnBack(refusal), reviewSeat: seat, Second: site.IsTicked(c.Query("second"))}
	page.Desk, err = ui.reviews().Desk(c.Request.Context(), seat.Review, seat.Reviewer, true, review.MaxSize*2)
	if err != nil {
		return err
	}
	// The pair whose answer was taken back comes again, whoever else has answered it.
	undone, _ := strconv.Atoi(c.DefaultPostForm("undo", c.Query("item")))
	if at := slices.IndexFunc(page.Next, func(pair review.Pair) bool { return pair.Number == undone }); at >= 0 {
		page.Next = page.Next[at:]
	} else if !page.Second && page.Answered == page.Pairs {
		page.Next = nil
	}
	return ui.Page(c, "review_desk", page)
}

func (ui *Pages) receiveAnswer(c *gin.Context, seat reviewSeat) (err error) {
	ctx := c.Request.Context()
	if undone, bad := strconv.Atoi(c.PostForm("undo")); bad == nil {
		err = ui.reviews().Undo(ctx, seat.Review, seat.Reviewer, undone)
	} else {
		number, _ := strconv.Atoi(c.PostForm("item"))
		_, err = ui.reviews().Answer(ctx, seat.Review, seat.Reviewer, number, review.Label(c.PostForm("choice")))
	}
	if err != nil || c.GetHeader("X-In-Place") != "" { // judge.js takes the next page as the answer
		return ui.deskPage(c, seat, err)
	}
	return site.Redirect(c, site.Link(c.Request.URL.Path, c.Request.URL.Query(), "item", c.PostForm("undo")))
}
