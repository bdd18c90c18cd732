package server

import (
	"net/http"
	"testing"

	"parascope/internal/runs"
)

func TestThePlaygroundScoresWithTheVersionsThatAreLeft(t *testing.T) {
	s := newSite(t)
	gone := s.addSimulated("Test").upload(0.5, 0.1, 0).ModelID
	s.get("/delete?model="+gone).want(http.StatusOK, `href="/models/`+gone+`" data-back`)
	s.postForm("/delete?model="+gone, nil).want(http.StatusOK)
	link := "/playground?a=A+cat.&b=A+dog.&model=" + gone
	s.get(link).want(http.StatusOK, "as deleted: 1 version", "A cat.").lacks(`id="scores"`)
	s.get(link+"&model="+runs.BagOfWordsID).want(http.StatusOK, "as deleted: 1 version", `id="scores"`)
}

func TestACancelledRunOffersDeletion(t *testing.T) {
	s := newSite(t)
	id := s.finishRun(runs.BagOfWordsID, s.addPairs("Pairs"))
	check(t, s.Catalog.Store().Writer.Model(&runs.Run{ID: id}).Update("status", runs.Cancelled).Error)
	s.get("/runs/"+id).want(http.StatusOK, "was cancelled", `href="/delete?run=`+id)
}
