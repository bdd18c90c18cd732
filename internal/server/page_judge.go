package server

import (
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd"
	"parascope/internal/crowd/judging"
)

// judgeChoice is a button that answers both questions, or only the one in dispute.
type judgeChoice struct {
	Key string
	crowd.Judgment
}

// verdictLetters spells a verdict in a form, by its value.
const verdictLetters = "-ny"

// Value is the choice as its button sends it, such as "yn".
func (c judgeChoice) Value() string {
	return string([]byte{verdictLetters[c.Correct], verdictLetters[c.Grammatical]})
}

func parseChoice(value string) (crowd.Judgment, error) {
	if len(value) != 2 || strings.Trim(value, verdictLetters) != "" {
		return crowd.Judgment{}, fault.Invalid.Errorf("the form holds no answer: choose one of the buttons")
	}
	verdict := func(letter byte) crowd.Verdict { return crowd.Verdict(strings.IndexByte(verdictLetters, letter)) }
	return crowd.Judgment{Correct: verdict(value[0]), Grammatical: verdict(value[1])}, nil
}

func judgeChoices(askCorrect, askGrammatical bool) (choices []judgeChoice) {
	verdicts := map[bool][]crowd.Verdict{true: {crowd.Yes, crowd.No}, false: {crowd.Unjudged}}
	for _, correct := range verdicts[askCorrect] {
		for _, grammatical := range verdicts[askGrammatical] {
			choices = append(choices, judgeChoice{strconv.Itoa(len(choices) + 1), crowd.Judgment{Correct: correct, Grammatical: grammatical}})
		}
	}
	return choices
}

// judgePage is the page for rating, and with Consensus set, for settling.
type judgePage struct {
	judgeSeat
	feedback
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

func (s *Server) showRating(c *gin.Context, seat judgeSeat) error { return s.ratingPage(c, seat, nil) }

func (s *Server) ratingPage(c *gin.Context, seat judgeSeat, refusal error) error {
	ctx := c.Request.Context()
	judge, err := s.judgeAt(ctx, seat)
	if err != nil {
		return err
	}
	desk, err := s.panel.Desk(ctx, judge, 1)
	if err != nil {
		return err
	}
	seat.Name = judge.Name
	page := judgePage{judgeSeat: seat, feedback: s.turnBack(refusal), Last: desk.Last, Rated: desk.Rated, Total: desk.Total}
	if len(desk.Next) > 0 {
		page.Item, page.Choices = &desk.Next[0], judgeChoices(true, true)
	} else {
		progress, err := s.panel.Progress(ctx, seat.studyID)
		if err != nil {
			return err
		}
		page.Waiting, page.Disputes = len(progress.Unfinished()) > 0 || progress.RatedTwice+progress.Imported == 0, progress.Disputes
	}
	return s.form(c, "judge", page, page.feedback)
}

// inPlace is true for a form that our script sent. It takes the next page as the answer, which saves a round trip.
func inPlace(c *gin.Context) bool { return c.GetHeader("X-In-Place") != "" }

// receiveChoice reads a judge's form, and returns the item that it is about.
func receiveChoice(c *gin.Context, choose func(item string, choice crowd.Judgment) error, undo func(item string) error) (string, error) {
	fields, err := postedFields(c)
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

func (s *Server) receiveRating(c *gin.Context, seat judgeSeat) error {
	ctx := c.Request.Context()
	judge, err := s.judgeAt(ctx, seat)
	if err != nil {
		return err
	}
	_, err = receiveChoice(c,
		func(item string, choice crowd.Judgment) error { return s.panel.Rate(ctx, judge, item, choice) },
		func(item string) error { return s.panel.Unrate(ctx, judge, item) })
	if err != nil || inPlace(c) {
		return s.ratingPage(c, seat, err)
	}
	return redirect(c, seat.RatePath)
}

func (s *Server) showConsensus(c *gin.Context, seat judgeSeat) error {
	return s.consensusPage(c, seat, c.Query("from"), nil)
}

func (s *Server) consensusPage(c *gin.Context, seat judgeSeat, from string, refusal error) error {
	ctx := c.Request.Context()
	page := judgePage{judgeSeat: seat, feedback: s.turnBack(refusal), Consensus: true}
	open, err := s.mayDiscuss(ctx, seat)
	if err != nil {
		return err
	}
	if page.Waiting = !open; page.Waiting {
		return s.form(c, "judge", page, page.feedback)
	}
	queue, err := s.panel.Queue(ctx, seat.studyID, from, 1)
	if err != nil {
		return err
	}
	if page.Disputes = queue.Total; len(queue.Disputes) > 0 {
		dispute := &queue.Disputes[0]
		page.Dispute, page.Item, page.Choices = dispute, &dispute.Item, judgeChoices(dispute.Correct.Disputed, dispute.Grammatical.Disputed)
	}
	if queue.Next != "" {
		page.Skip = link(seat.ConsensusPath, nil, "from", queue.Next)
	}
	latest, err := s.panel.Settlements(ctx, seat.studyID, &seat.Name, 0, 1)
	if err != nil {
		return err
	}
	if len(latest) > 0 {
		page.Last = &latest[0].Judged
	}
	return s.form(c, "judge", page, page.feedback)
}

func (s *Server) receiveConsensus(c *gin.Context, seat judgeSeat) error {
	ctx := c.Request.Context()
	if open, err := s.mayDiscuss(ctx, seat); err != nil {
		return err
	} else if !open {
		return s.consensusPage(c, seat, "", fault.Conflict.Errorf("there are paraphrases left to rate, so your answer was not recorded"))
	}
	item, err := receiveChoice(c,
		func(item string, choice crowd.Judgment) error {
			return s.panel.Settle(ctx, seat.studyID, item, seat.Name, choice)
		},
		func(item string) error { return s.panel.Reopen(ctx, seat.studyID, item, &seat.Name) })
	if err != nil || inPlace(c) {
		return s.consensusPage(c, seat, item, err)
	}
	return redirect(c, link(seat.ConsensusPath, nil, "from", item))
}
