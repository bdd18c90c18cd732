package main

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const simBeat = "Beat the Model"

var (
	simWord   = regexp.MustCompile(`\w+`)
	tabooWord = regexp.MustCompile(`<strong><bdi>(\w+)</bdi>`)
	llmPrompt = regexp.MustCompile(`(?s).*Sentence: ("[^\n]*")`)
)

// beatsModel is true without a word in common, which is when bag of words scores 0.
func beatsModel(original, text string) bool {
	words := simWord.FindAllString(strings.ToLower(original), -1)
	return !slices.ContainsFunc(simWord.FindAllString(strings.ToLower(text), -1), func(word string) bool {
		return slices.Contains(words, word)
	})
}

// avoidTaboo respells the barred words, after some workers have tried one.
func (w *simWorker) avoidTaboo(page simReply, form url.Values) error {
	texts := form["paraphrase"]
	for _, barred := range tabooWord.FindAllStringSubmatch(page.body, -1) {
		if w.happens("used a taboo word", 0.3) {
			careless := url.Values{"lease": form["lease"], "paraphrase": {strings.ToUpper(barred[1]) + "!", texts[1]}}
			if reply := w.post(w.page, careless); !strings.Contains(reply.body, "Please say it without") &&
				!strings.Contains(reply.location, "note=late") {
				return fmt.Errorf("the taboo word %q gave %+v", barred[1], reply)
			}
		}
		for i := range texts {
			texts[i] = regexp.MustCompile(`(?i)\b`+barred[1]+`\b`).ReplaceAllString(texts[i], "1${0}")
		}
	}
	return nil
}

// challenge sends a first try that the model recognises. The worker then keeps it, beats the model, or goes away.
func (w *simWorker) challenge(original string, form url.Values) error {
	send := func() (late bool, err error) {
		for _, reply := range w.together(w.page, form, form) {
			if late = strings.Contains(reply.location, "note=late"); !late && reply.location != w.page {
				return late, fmt.Errorf("the try %v gave %+v", form, reply)
			}
		}
		return late, nil
	}
	if late, err := send(); late || err != nil {
		return err
	}
	if page := w.get(w.page); !strings.Contains(page.body, "You have 1 try left") {
		return fmt.Errorf("after the try %v, the page is %s", form, page.body)
	}
	switch texts := form["paraphrase"]; {
	case w.happens("left after a try", 0.15):
		w.gone = true
	case w.happens("kept a try", 0.3):
		form.Set("keep", "yes")
	default:
		w.ledger.next("tried again")
		texts[1] = regexp.MustCompile(`v\d+ .*`).FindString(texts[1])
	}
	if !w.gone {
		if _, err := send(); err != nil {
			return err
		}
	}
	w.ledger.Lock()
	defer w.ledger.Unlock()
	for _, text := range form["paraphrase"] {
		w.ledger.originalOf[tidied(text)] = original
		w.ledger.answers = append(w.ledger.answers, simAnswer{w.id, w.condition, original, original, tidied(text)})
	}
	return nil
}

// generate plays an LLM, which is named after its condition. It keeps pace with the workers, so that the kill finds
// it at work.
func (s *simulation) generate(model string, messages []string) string {
	share := min(1, float64(s.ledger.count("written in "+model))/float64(s.prompts*s.quota))
	for float64(s.ledger.acknowledged()) < share*float64(s.target()) && s.t.Context().Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	prompt, _ := strconv.Unquote(llmPrompt.FindStringSubmatch(messages[0])[1])
	s.ledger.Lock()
	original := s.ledger.originalOf[prompt]
	s.ledger.Unlock()
	text := tidied((&simWorker{simulation: s, condition: model}).write(original, prompt, false))
	s.ledger.Lock()
	defer s.ledger.Unlock()
	s.ledger.originalOf[text] = original
	s.ledger.generated[text] = simAnswer{"", model, original, prompt, text}
	return text
}

// checkGenerated waits for the LLMs, and enters in the ledger those of their answers that the kill did not cut off.
func (s *simulation) checkGenerated() {
	var progress struct {
		Full       bool
		Conditions []struct {
			Generation struct{ Usage struct{ Dollars float64 } }
		}
	}
	for began := time.Now(); !progress.Full; time.Sleep(100 * time.Millisecond) {
		if check(s.t, s.api(http.MethodGet, s.study+"/progress", nil, &progress)); time.Since(began) > patience {
			s.t.Fatalf("the study never filled: %+v", progress)
		}
	}
	s.ledger.Lock()
	defer s.ledger.Unlock()
	for i, name := range []string{"LLM", "LLM Chain"} {
		var list struct {
			Paraphrases []struct{ Paraphrase, Worker string }
		}
		check(s.t,
			s.api(http.MethodGet, s.study+"/paraphrases?limit=1000&ids=keep&condition="+url.QueryEscape(name), nil, &list))
		for _, stored := range list.Paraphrases {
			answer, said := s.ledger.generated[stored.Paraphrase]
			if delete(s.ledger.generated, stored.Paraphrase); !said {
				s.t.Errorf("%q is stored twice, or was never said", stored.Paraphrase)
			}
			answer.worker = stored.Worker
			s.ledger.answers = append(s.ledger.answers, answer)
		}
		// A request is 100 tokens at $10 a million. Only the four in flight may have been asked twice.
		needed, asked := s.prompts*s.quota, s.ledger.counts["written in "+name]
		paid := int(1000*progress.Conditions[simStaffed+i].Generation.Usage.Dollars + 0.5)
		s.t.Logf("%s: asked %d times, and paid for %d", name, asked, paid)
		if paid < needed || paid > asked || asked > needed+4 {
			s.t.Errorf("%s needed %d requests", name, needed)
		}
	}
}

// checkPayAwaitsJudges is for the closed study, before anybody has judged.
func (s *simulation) checkPayAwaitsJudges() {
	var statement struct {
		Final bool
		Files []struct{ Purpose string }
	}
	check(s.t, s.api(http.MethodGet, s.study+"/pay", nil, &statement))
	if err := s.api(http.MethodPost, s.study+"/settle", nil, &struct{}{}); err == nil || statement.Final ||
		fmt.Sprint(statement.Files) != "[{approvals}]" {
		s.t.Errorf("before the judging, the statement is %+v, and settling gives %v", statement, err)
	}
}
