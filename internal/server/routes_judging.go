package server

import (
	"time"

	"parascope/internal/base/ratelimit"
	"parascope/internal/crowd/judging"
)

type judgingState struct {
	panel *judging.Panel
	// judgeRequests is by judge. deadLinks is by address, and never holds up a link that works.
	judgeRequests, deadLinks *ratelimit.Limiter
}

func (s *Server) routeJudging() {
	s.panel = judging.New(s.Catalog.Store(), s.studies)
	s.judgeRequests, s.deadLinks = ratelimit.New(600, 20*time.Millisecond), ratelimit.New(20, 3*time.Second)

	const tab = "/judging"
	s.get(viewers, "/studies/:id/judging", s.onStudy(tab, s.showJudging))
	s.post(members, "/studies/:id/judging", s.onStudy(tab, s.linkJudge))
	s.post(members, "/studies/:id/judging/start", s.onStudy(tab, s.startJudging))
	s.post(members, "/studies/:id/judging/stop", s.onStudy(tab, changeJudge(s.panel.Revoke)))
	s.post(members, "/studies/:id/judging/delete", s.onStudy(tab, changeJudge(s.panel.Remove)))
	s.post(members, "/studies/:id/judging/reopen", s.onStudy(tab, s.reopenDispute))
	s.get(members, "/studies/:id/judging/rate", s.asMember(s.showRating))
	s.post(members, "/studies/:id/judging/rate", s.asMember(s.receiveRating))
	s.get(members, "/studies/:id/judging/consensus", s.asMember(s.showConsensus))
	s.post(members, "/studies/:id/judging/consensus", s.asMember(s.receiveConsensus))

	s.get(anyone, "/judge/:secret", s.byLink(s.showRating))
	s.post(anyone, "/judge/:secret", s.byLink(s.receiveRating))
	s.get(anyone, "/judge/:secret/consensus", s.byLink(s.showConsensus))
	s.post(anyone, "/judge/:secret/consensus", s.byLink(s.receiveConsensus))
	s.routeJudgingAPI(s.api)

	s.get(members, "/studies/:id/pay", s.onStudy("/pay", s.showPay))
	s.routePayAPI(s.api)
}
