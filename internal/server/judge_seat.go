package server

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/crowd/judging"
	"parascope/internal/crowd/studies"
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

func (s *Server) asMember(serve seatHandler) handler {
	return s.onStudy("/judging", func(c *gin.Context, f studyFrame) error {
		return serve(c, judgeSeat{
			Name: auth.Actor(c.Request.Context()), Simulated: f.Study.Simulated, studyID: f.Study.ID,
			Tab: f.Link("/judging"), RatePath: f.Link("/judging/rate"), ConsensusPath: f.Link("/judging/consensus"),
		})
	})
}

func judgePath(secret string) string { return "/judge/" + secret }

func (s *Server) byLink(serve seatHandler) handler {
	return func(c *gin.Context) error {
		keepPrivate(c)
		c.Header("X-Robots-Tag", "noindex")
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxJudgeForm)
		judge, err := s.admitJudge(c, c.Param("secret"))
		var study *studies.Study
		if err == nil {
			study, err = s.studies.Find(c.Request.Context(), judge.StudyID)
		}
		if err != nil {
			return err
		}
		path := judgePath(c.Param("secret"))
		return serve(c, judgeSeat{
			Name: judge.Name, Simulated: study.Simulated, studyID: study.ID, invited: judge, RatePath: path, ConsensusPath: path + "/consensus",
		})
	}
}

// admitJudge checks a link's secret, within the rate limits.
func (s *Server) admitJudge(c *gin.Context, secret string) (*judging.Judge, error) {
	judge, err := s.panel.BySecret(c.Request.Context(), secret)
	if fault.KindOf(err) == fault.NotFound {
		if wait := s.deadLinks.Take(c.ClientIP(), time.Now()); wait > 0 {
			return nil, fault.Wait(wait, "too many links that do not work have come from your address")
		}
	}
	if err != nil {
		return nil, err
	}
	if wait := s.judgeRequests.Take(judge.ID, time.Now()); wait > 0 {
		return nil, fault.Wait(wait, "this link is being used too quickly")
	}
	return judge, nil
}

func (s *Server) judgeAt(ctx context.Context, seat judgeSeat) (*judging.Judge, error) {
	if seat.invited != nil {
		return seat.invited, nil
	}
	return s.panel.Own(ctx, seat.studyID)
}

// mayDiscuss keeps an invited judge from the queue until all have finished, so that it sways no first rating.
func (s *Server) mayDiscuss(ctx context.Context, seat judgeSeat) (bool, error) {
	if seat.invited == nil {
		return true, nil
	}
	return s.panel.AllRated(ctx, seat.studyID)
}
