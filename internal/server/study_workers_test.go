package server

import (
	"net/http"
	"testing"
)

func TestAWorkerIsNotBlamedForAnIncorrectPrompt(t *testing.T) {
	s := newSite(t)
	id := s.upload("/api/v1/studies", files{"crowd.csv": "condition,original,prompt,paraphrase,worker,correct\n" +
		"Relay,Is it far?,Is it far?,Is it near?,ann,0\nRelay,Is it far?,Is it near?,Is it close by?,bo,0\n"}).id()
	s.get("/studies/"+id+"/workers?q=bo").want(http.StatusOK, ">Relay<", "1 from an incorrect prompt")
	s.get("/studies/"+id+"/workers?q=ann").want(http.StatusOK, ">Relay<").lacks("from an incorrect prompt")
}

func TestExportedRowsHoldTheVerdictThatTheTableUses(t *testing.T) {
	s := newSite(t)
	id := s.upload("/api/v1/studies",
		files{"crowd.csv": "prompt,paraphrase,correct_ann,correct_bo\nIs it far?,Agreed,1,1\nIs it far?,Tied,1,0\n"}).id()
	s.get("/api/v1/studies/"+id+"/rows?format=csv").want(http.StatusOK, "Agreed,,,,,1,,", "Tied,,,,,,,")
}
