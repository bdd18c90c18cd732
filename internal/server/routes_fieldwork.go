package server

import (
	"time"

	"parascope/internal/base/ratelimit"
	"parascope/internal/crowd/fieldwork"
)

type fieldworkState struct {
	field *fieldwork.Field
	// A whole room can share an address, so its limits are wide. A worker's own is that of one person.
	workByAddress, joinsByAddress, workByWorker *ratelimit.Limiter
}

func (s *Server) routeFieldwork() {
	s.fieldworkState = fieldworkState{
		field:          fieldwork.New(s.Catalog.Store(), s.studies),
		workByAddress:  ratelimit.New(6000, 5*time.Millisecond),
		joinsByAddress: ratelimit.New(1000, time.Second),
		workByWorker:   ratelimit.New(120, 500*time.Millisecond),
	}
	s.get(anyone, "/work/:code", s.forWorkers(s.welcomeWorker))
	s.post(anyone, "/work/:code", s.forWorkers(s.admitWorker))
	s.get(anyone, "/work/:code/:token", s.forWorkers(s.showPrompt))
	s.post(anyone, "/work/:code/:token", s.forWorkers(s.takeAnswer))

	s.get(members, "/studies/design", s.showNewDesign)
	s.post(members, "/studies/design", s.startDesign)
	s.get(viewers, "/studies/:id/design", s.onDesign("/design", s.showDesign))
	s.get(viewers, "/studies/:id/design/preview", s.onDesign("/design/preview", s.previewCondition))
	for _, part := range s.designParts() {
		s.get(members, "/studies/:id/design/"+part.name, s.onDesign("/design", s.showPart(part)))
		s.post(members, "/studies/:id/design/"+part.name, s.onDesign("/design", s.savePart(part)))
	}

	s.get(viewers, "/studies/:id/progress", s.onDesign("/progress", s.showProgress))
	s.post(members, "/studies/:id/extend", s.onDesign("/progress", s.extendStudy))
	for _, step := range s.studySteps() {
		s.post(members, "/studies/:id/"+step.name, s.onDesign("/progress", s.takeStep(step)))
	}
	s.get(viewers, "/studies/:id/chains", s.onStudy("/chains", s.showChains))
	s.get(members, "/studies/:id/erase", s.onStudy("/workers", s.showErasure))
	s.post(members, "/studies/:id/erase", s.onStudy("/workers", s.eraseWorker))

	s.registerFieldwork()
}
