package server

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/review"
	"parascope/internal/server/api"
)

// addCards adds pairs "card N" and "copy N". The even ones are paraphrases; label says what the file says of each.
func (s *testSite) addCards(pairs int, label func(n int) string) string {
	text := "id,sentence1,sentence2,label\n"
	for n := range pairs {
		text += fmt.Sprintf("c%d,card %[1]d,copy %[1]d,%s\n", n, label(n))
	}
	return s.upload("/api/v1/datasets", files{"cards.csv": text}, "name", "Cards", "positive", "1", "negative", "0").id()
}

func (s *testSite) scoreCards(dataset, name string, pairs int, score func(n int) float64) string {
	text := "sentence1,sentence2,score\n"
	for n := range pairs {
		text += fmt.Sprintf("card %d,copy %[1]d,%v\n", n, score(n))
	}
	return s.upload("/api/v1/datasets/"+dataset+"/scores", files{"s.csv": text}, "name", name, "threshold", "0.5").id()
}

func rightLabel(n int) string { return fmt.Sprint(1 - n%2) }

func rightScore(n int) float64 { return 0.8765 - 0.75*float64(n%2) }

func cardOf(pair review.Pair) (n int) {
	_, _ = fmt.Sscanf(pair.Sentence1, "card %d", &n)
	return n
}

func rightAnswer(pair review.Pair) review.Label {
	return []review.Label{review.Paraphrase, review.NotParaphrase}[cardOf(pair)%2]
}

func (s *testSite) startReview(dataset string, ask review.Request) string {
	s.t.Helper()
	return "/api/v1/reviews/" + s.postJSON("/api/v1/datasets/"+dataset+"/reviews", ask).id()
}

func (s *testSite) nextPairs(path, query string) []review.Pair {
	var desk review.Desk
	s.get(path + "/next" + query).want(http.StatusOK).into(&desk)
	return desk.Next
}

func (s *testSite) answerPair(path string, pair review.Pair, answer review.Label) reply {
	return s.sendJSON(http.MethodPut, fmt.Sprint(path, "/pairs/", pair.Number), api.ReviewAnswer{Answer: answer}).
		want(http.StatusOK)
}

func (s *testSite) finishReview(path string) (made struct {
	ID       string
	Number   int
	Existing bool
},
) {
	s.postJSON(path+"/finish", nil).want(http.StatusOK).into(&made)
	return made
}

func TestAReviewOfSuspectsIsBlindAndMeasuresTheErrorRate(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	jar, err := cookiejar.New(nil)
	check(t, err)
	s.client = &http.Client{Jar: jar}
	// Of the two wrong labels, the model disputes only the first.
	cards := s.addCards(20, func(n int) string { return rightLabel(n + map[int]int{4: 1, 7: 1}[n]) })
	s.scoreCards(cards, "Mine", 20, func(n int) float64 { return rightScore(n + map[int]int{7: 1}[n]) })
	s.get("/api/v1/datasets/"+cards+"/suspects").want(http.StatusOK, `"total":1`, `"row":5`, "favours that model")
	s.get("/datasets/"+cards+"/suspects").want(http.StatusOK, "card 4", "Mine v1: 0.8765", "favours that model")

	page := s.postForm("/datasets/"+cards+"/review", url.Values{"kind": {"suspects"}, "size": {"10"}})
	path := strings.TrimSuffix(page.want(http.StatusOK, "0 of 20 answered").lacks("0.8765", "0.1265", "was labelled").path,
		"/answer")
	for _, blind := range []string{"", "/next", "/pairs"} {
		s.get("/api/v1"+strings.TrimPrefix(path, "/datasets")+blind).want(http.StatusOK).lacks("0.8765", "0.1265", "original")
	}
	s.get(path).want(http.StatusOK).lacks("0.8765", "0.1265", "copy ")
	shown := regexp.MustCompile(`(?s)name="item" value="(\d+)".*>(card \d+)<`)
	for answered := range 20 {
		item := shown.FindStringSubmatch(page.body)
		form := url.Values{"item": {item[1]}, "choice": {string(rightAnswer(review.Pair{Sentence1: item[2]}))}}
		if answered == 3 {
			s.postForm(path+"/answer", url.Values{"item": {item[1]}, "choice": {"removed"}})
			s.postForm(path+"/answer", url.Values{"undo": {item[1]}}).want(http.StatusOK, ">"+item[2]+"<", "3 of 20")
		}
		page = s.postForm(path+"/answer", form).want(http.StatusOK, "That pair was labelled", "Mine v1: 0.")
	}
	// Wilson's interval for 2 of 20, from statsmodels.
	s.get(path).want(http.StatusOK, "would change 2 pairs", "2 of 20; 2.79 to 30.10%", "1 of 1<")
	made := s.postForm(path+"/finish", nil).want(http.StatusOK, "2 labels changed", "favours that model").path
	s.get("/api/v1"+strings.TrimSuffix(made, "versions")+"pairs").want(http.StatusOK, "copy 4,1,c4", "copy 7,0,c7")
	s.postForm(path+"/finish", nil).want(http.StatusOK, "Every verdict so far has been applied")
	s.get("/delete?dataset="+cards).want(http.StatusOK, "1 review will go")
}

func TestTwoReviewersAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ada, bo := s.person("Ada", auth.Admin), s.person("Bo", auth.Member)
	cards := ada.addCards(40, func(int) string { return "" })
	path := ada.startReview(cards,
		review.Request{Kind: review.NearThreshold, Runs: []string{ada.scoreCards(cards, "Mine", 40, rightScore)}})
	var both sync.WaitGroup
	for _, person := range []*testSite{ada, bo} {
		both.Go(func() {
			for answered := 1; ; answered++ {
				next := person.nextPairs(path, "?limit=1")
				if len(next) == 0 {
					return
				}
				if person.answerPair(path, next[0], rightAnswer(next[0])); answered%4 == 0 {
					person.finishReview(path) // while the other is answering, or finishing too
				}
			}
		})
	}
	both.Go(func() { ada.label(cards, "Something", "Else", 0) })
	both.Wait()
	pairs := ada.get("/api/v1/datasets/"+bo.finishReview(path).ID+"/pairs").want(http.StatusOK, "Something,Else,0")
	for n := range 40 {
		pairs.want(http.StatusOK, fmt.Sprintf("card %d,copy %[1]d,%s,c%[1]d\n", n, rightLabel(n)))
	}
}

func TestTiesAndEditsMadeMeanwhileWaitToBeSettled(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ada, bo := s.person("Ada", auth.Admin), s.person("Bo", auth.Member)
	cards := ada.addCards(12, rightLabel)
	path := ada.startReview(cards, review.Request{Kind: review.Disagreements, Runs: []string{
		ada.scoreCards(cards, "Mine", 12, rightScore),
		ada.scoreCards(cards, "Mine", 12, func(n int) float64 { return rightScore(n + 1 - n/6) }), // contrary on 0 to 5
	}})
	pairs := map[int]review.Pair{}
	for _, pair := range ada.nextPairs(path, "") {
		pairs[cardOf(pair)] = pair
		ada.answerPair(path, pair, rightAnswer(pair))
	}
	if len(pairs) != 6 || pairs[5].Number == 0 || len(bo.nextPairs(path, "")) != 0 {
		t.Fatalf("pairs = %v", pairs)
	}
	for _, pair := range bo.nextPairs(path, "?second=true") {
		bo.answerPair(path, pair, rightAnswer(pair))
	}
	bo.answerPair(path, pairs[1], review.Paraphrase)
	ada.label(cards, "card 2", "copy 2", 0)
	// scikit-learn's cohen_kappa_score of 1,0,1,0,1,0 and 1,1,1,0,1,0 is 2/3.
	bo.get(path).want(http.StatusOK, `"disputed":2`, `"changes":0`, `"method":"cohen"`, `"value":0.6666`)
	if made := ada.finishReview(path); !made.Existing || made.Number != 2 {
		t.Errorf("finishing made %+v", made)
	}
	page := "/datasets" + strings.TrimPrefix(path, "/api/v1")
	bo.get(page).want(http.StatusOK, "2 pairs must be settled", "Cards v2 now has it as non-paraphrase", "Bo: paraphrase")
	bo.postForm(page, url.Values{"item": {fmt.Sprint(pairs[1].Number)}, "choice": {"removed"}}).want(http.StatusOK)
	bo.sendJSON(http.MethodPut, fmt.Sprint(path, "/pairs/", pairs[2].Number, "/settled"), object{"answer": "paraphrase"}).
		want(http.StatusOK)
	bo.get("/api/v1/datasets/"+bo.finishReview(path).ID+"/pairs").want(http.StatusOK, "copy 2,1,c2").lacks("card 1,")
	s.person("Vi", auth.Viewer).
		sendJSON(http.MethodPut, path+"/pairs/1", object{"answer": "unsure"}).
		want(http.StatusForbidden)
}

func TestThePairsNearestTheThresholdAreReviewed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	cards := s.addCards(20, func(n int) string { return map[int]string{0: "0", 10: "1"}[n] })
	run := s.scoreCards(cards, "Mine", 20, func(n int) float64 { return float64(n) / 20 })
	ask, sum := review.Request{Kind: review.NearThreshold, Runs: []string{run}, Size: 4}, 0
	for _, pair := range s.nextPairs(s.startReview(cards, ask), "") {
		sum |= 1 << cardOf(pair)
	}
	if want := 1<<8 | 1<<9 | 1<<11 | 1<<12; sum != want {
		t.Errorf("the pairs are %b, want %b", sum, want)
	}
	s.postJSON("/api/v1/datasets/"+s.label(cards, "card 1", "copy 1", 0)+"/reviews", ask).
		want(http.StatusUnprocessableEntity, "is on Cards v1, not on Cards v2")
	ask.Kind = review.Matches
	s.postJSON("/api/v1/datasets/"+cards+"/reviews", ask).want(http.StatusConflict, "has no search")
}

func TestFromAListToAPromisedPrecisionAndItsDuplicates(t *testing.T) {
	t.Parallel()
	s, list := newSite(t), ""
	for n := range 80 { // a question, a close paraphrase, and a looser match that is none
		list += fmt.Sprintf("where is box%d crate%[1]d now?\nwhere is box%[1]d crate%[1]d now, please?\nwho sent box%[1]d?\n",
			n)
	}
	first := s.upload("/api/v1/datasets", files{"questions.txt": list}).id()
	run := s.postJSON("/api/v1/runs", object{"model": "bow", "dataset": first, "conditions": object{"search": 3}}).id()
	s.settle("/runs/" + run)
	s.get("/runs/"+run+"/search").want(http.StatusOK, "Review matches")
	round := func(dataset string, size int, score *float64) (next string) {
		path := s.startReview(dataset, review.Request{Kind: review.Matches, Runs: []string{run}, Size: size, Score: score})
		for _, pair := range s.nextPairs(path, "?limit=2000") {
			answer := review.NotParaphrase
			a, b := pair.Sentence1, pair.Sentence2
			if strings.HasPrefix(max(a, b), strings.TrimSuffix(min(a, b), ", please?")) && a[:5] == b[:5] {
				answer = review.Paraphrase
			}
			s.answerPair(path, pair, answer)
		}
		next = s.finishReview(path).ID
		s.get(path).want(http.StatusOK, `"above":0.1,`).lacks("caution")
		run = s.moveRuns(next, false).Runs[0].Run
		return next
	}
	second := round(first, 60, new(0.1))
	s.postForm("/runs/"+run+"/threshold", url.Values{"target": {"precision >= 90%"}}).
		want(http.StatusUnprocessableEntity, "cannot be promised", "The best that can be promised")
	round(second, 2000, nil)
	var kept struct{ Value float64 }
	s.postJSON("/api/v1/runs/"+run+"/promise", object{"target": "precision >= 90%"}).want(http.StatusOK).into(&kept)
	exported := s.get(fmt.Sprint("/api/v1/runs/", run, "/duplicates?threshold=", kept.Value)).want(http.StatusOK).body
	if rows := strings.Count(exported, "\n") - 1; rows != 80 || strings.Count(exported, "please") != 80 {
		t.Errorf("at %v there are %d duplicates: %s", kept.Value, rows, exported)
	}
}
