package studyui

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/crowd/judging"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/server/site"
)

// maxJudgeForm is far more than the few short fields of a judge's form.
const maxJudgeForm = 4 << 10

// judgeSeat is who is judging, and where their pages are. It holds nothing of the study that a judge may not see.
type judgeSeat struct {
	Name      string
	Simulated bool
	// Tab is empty for an invited judge, who gets no way into the rest of the server.
	Tab, RatePath, ConsensusPath string

	studyID string
	invited *judging.Judge
}

type seatHandler = func(*gin.Context, judgeSeat) error

func asMember(serve seatHandler) studyHandler {
	return func(c *gin.Context, f studyFrame) error {
		return serve(c, judgeSeat{
			Name: auth.Actor(c.Request.Context()), Simulated: f.Study.Simulated, studyID: f.Study.ID,
			Tab: f.Link("/judging"), RatePath: f.Link("/judging/rate"), ConsensusPath: f.Link("/judging/consensus"),
		})
	}
}

func (ui *Pages) byLink(serve seatHandler) site.Handler {
	return func(c *gin.Context) error {
		site.KeepPrivate(c)
		c.Header("X-Robots-Tag", "noindex")
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxJudgeForm)
		judge, err := ui.Crowd.Panel.Admit(c.Request.Context(), c.Param("secret"), c.ClientIP())
		var study *studies.Study
		if err == nil {
			study, err = ui.Crowd.Studies.Find(c.Request.Context(), judge.StudyID)
		}
		if err != nil {
			return err
		}
		path := site.JudgePath(c.Param("secret"))
		return serve(c, judgeSeat{
			Name: judge.Name, Simulated: study.Simulated, studyID: study.ID, invited: judge, RatePath: path,
			ConsensusPath: path + "/consensus",
		})
	}
}

func (ui *Pages) judgeAt(ctx context.Context, seat judgeSeat) (*judging.Judge, error) {
	if seat.invited != nil {
		return seat.invited, nil
	}
	return ui.Crowd.Panel.Own(ctx, seat.studyID)
}

// mayDiscuss keeps an invited judge from the queue until all have finished, so that it sways no first rating.
func (ui *Pages) mayDiscuss(ctx context.Context, seat judgeSeat) (bool, error) {
	if seat.invited == nil {
		return true, nil
	}
	return ui.Crowd.Panel.AllRated(ctx, seat.studyID)
}

// judgeChoice is a button that answers both questions, or only the one in dispute.
type judgeChoice struct {
	Key string
	studydata.Judgment
}

// verdictLetters spells a verdict in a form, by its value.
const verdictLetters = "-ny"

// Value is the choice as its button sends it, such as "yn".
func (c judgeChoice) Value() string {
	return string([]byte{verdictLetters[c.Correct], verdictLetters[c.Grammatical]})
}

func parseChoice(value string) (studydata.Judgment, error) {
	if len(value) != 2 || strings.Trim(value, verdictLetters) != "" {
		return studydata.Judgment{}, fault.Invalid.Errorf("the form holds no answer: choose one of the buttons")
	}
	verdict := func(letter byte) studydata.Verdict {
		return studydata.Verdict(strings.IndexByte(verdictLetters, letter))
	}
	return studydata.Judgment{Correct: verdict(value[0]), Grammatical: verdict(value[1])}, nil
}

func judgeChoices(askCorrect, askGrammatical bool) (choices []judgeChoice) {
	verdicts := map[bool][]studydata.Verdict{true: {studydata.Yes, studydata.No}, false: {studydata.Unjudged}}
	for _, correct := range verdicts[askCorrect] {
		for _, grammatical := range verdicts[askGrammatical] {
			choices = append(choices,
				judgeChoice{strconv.Itoa(len(choices) + 1), studydata.Judgment{Correct: correct, Grammatical: grammatical}})
		}
	}
	return choices
}

// judgePage is the page for rating, and with Consensus set, for settling.
type judgePage struct {
	judgeSeat
	site.Feedback
	Consensus bool
	Item      *judging.Item // nil when there is nothing left
	Choices   []judgeChoice
	Last      *judging.Judged // what an undo takes back

	Rated, Total int
	Waiting      bool // for other judges to finish
	Disputes     int
	Dispute      *judging.Dispute
	Skip         string // leads to the next dispute
}

// Action is where the page's forms go.
func (p judgePage) Action() string {
	if p.Consensus {
		return p.ConsensusPath
	}
	return p.RatePath
}

// NewOriginal says that the original has just changed, which a quick judge could miss.
func (p judgePage) NewOriginal() bool { return p.Last != nil && p.Last.Original != p.Item.Original }

func (ui *Pages) showRating(c *gin.Context, seat judgeSeat) error { return ui.ratingPage(c, seat, nil) }

func (ui *Pages) ratingPage(c *gin.Context, seat judgeSeat, refusal error) error {
	ctx := c.Request.Context()
	judge, err := ui.judgeAt(ctx, seat)
	if err != nil {
		return err
	}
	desk, err := ui.Crowd.Panel.Desk(ctx, judge, 1)
	if err != nil {
		return err
	}
	seat.Name = judge.Name
	page := judgePage{
		judgeSeat: seat, Feedback: ui.TurnBack(refusal), Last: desk.Last, Rated: desk.Rated, Total: desk.Total,
	}
	if len(desk.Next) > 0 {
		page.Item, page.Choices = &desk.Next[0], judgeChoices(true, true)
	} else {
		progress, err := ui.Crowd.Panel.Progress(ctx, seat.studyID)
		if err != nil {
			return err
		}
		page.Waiting = len(progress.Unfinished()) > 0 || progress.RatedTwice+progress.Imported == 0
		page.Disputes = progress.Disputes
	}
	return ui.Page(c, "judge", page)
}

// inPlace is true for a form that our script sent. It takes the next page as the answer, which saves a round trip.
func inPlace(c *gin.Context) bool { return c.GetHeader("X-In-Place") != "" }

// receiveChoice reads a judge's form, and returns the item that it is about.
func receiveChoice(
	c *gin.Context, choose func(item string, choice studydata.Judgment) error, undo func(item string) error,
) (string, error) {
	fields, err := site.PostedFields(c)
	if err != nil {
		return "", err
	}
	if item := fields.Get("undo"); item != "" {
		return item, undo(item)
	}
	choice, err := parseChoice(fields.Get("choice"))
	if err == nil {
		err = choose(fields.Get("item"), choice)
	}
	return fields.Get("item"), err
}

func (ui *Pages) receiveRating(c *gin.Context, seat judgeSeat) error {
	ctx := c.Request.Context()
	judge, err := ui.judgeAt(ctx, seat)
	if err != nil {
		return err
	}
	_, err = receiveChoice(c,
		func(item string, choice studydata.Judgment) error {
			return ui.Crowd.Panel.Rate(ctx, judge, item, choice)
		},
		func(item string) error { return ui.Crowd.Panel.Unrate(ctx, judge, item) })
	if err != nil || inPlace(c) {
		return ui.ratingPage(c, seat, err)
	}
	return site.Redirect(c, seat.RatePath)
}

func (ui *Pages) showConsensus(c *gin.Context, seat judgeSeat) error {
	return ui.consensusPage(c, seat, c.Query("from"), nil)
}

func (ui *Pages) consensusPage(c *gin.Context, seat judgeSeat, from string, refusal error) error {
	ctx := c.Request.Context()
	page := judgePage{judgeSeat: seat, Feedback: ui.TurnBack(refusal), Consensus: true}
	open, err := ui.mayDiscuss(ctx, seat)
	if err != nil {
		return err
	}
	if page.Waiting = !open; page.Waiting {
		return ui.Page(c, "judge", page)
	}
	queue, err := ui.Crowd.Panel.Queue(ctx, seat.studyID, from, 1)
	if err != nil {
		return err
	}
	if page.Disputes = queue.Total; len(queue.Disputes) > 0 {
		dispute := &queue.Disputes[0]
		page.Dispute, page.Item, page.Choices = dispute, &dispute.Item,
			judgeChoices(dispute.Correct.Disputed, dispute.Grammatical.Disputed)
	}
	if queue.Next != "" {
		page.Skip = site.Link(seat.ConsensusPath, nil, "from", queue.Next)
	}
	latest, err := ui.Crowd.Panel.Settlements(ctx, seat.studyID, &seat.Name, 0, 1)
	if err != nil {
		return err
	}
	if len(latest) > 0 {
		page.Last = &latest[0].Judged
	}
	return ui.Page(c, "judge", page)
}

func (ui *Pages) receiveConsensus(c *gin.Context, seat judgeSeat) error {
	ctx := c.Request.Context()
	if open, err := ui.mayDiscuss(ctx, seat); err != nil {
		return err
	} else if !open {
		return ui.consensusPage(c, seat, "",
			fault.Conflict.Errorf("there are paraphrases left to rate, so your answer was not recorded"))
	}
	item, err := receiveChoice(c,
		func(item string, choice studydata.Judgment) error {
			return ui.Crowd.Panel.Settle(ctx, seat.studyID, item, seat.Name, choice)
		},
		func(item string) error { return ui.Crowd.Panel.Reopen(ctx, seat.studyID, item, &seat.Name) })
	if err != nil || inPlace(c) {
		return ui.consensusPage(c, seat, item, err)
	}
	return site.Redirect(c, site.Link(seat.ConsensusPath, nil, "from", item))
}
