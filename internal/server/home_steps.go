package server

import (
	"context"
	"fmt"
	"slices"
	"time"

	"parascope/internal/crowd/fieldwork"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// stepLifetime is how long the home page reminds of something that may have been left on purpose.
const stepLifetime = 14 * 24 * time.Hour

// nextStep is something that the home page suggests, and why.
type nextStep struct {
	Action, Reason, Link string
	forViewers           bool
}

// nextSteps lists what waits for somebody, the most pressing first. A viewer gets only what a viewer can do.
func (s *Server) nextSteps(ctx context.Context, page homePage) ([]nextStep, error) {
	ofStudies, err := s.studyNextSteps(ctx, page)
	steps := slices.Concat(page.troubleSteps(), ofStudies, page.stockSteps(), page.readingSteps())
	steps = slices.DeleteFunc(steps, func(step nextStep) bool { return !step.forViewers && !page.MayWrite })
	return steps[:min(len(steps), stepsOnHome)], err
}

// troubleSteps takes up the latest failure and the latest version that got worse, unless a later run has overtaken them.
func (p homePage) troubleSteps() (steps []nextStep) {
	failed, worse, overtaken := false, false, map[[2]string]bool{}
	for _, news := range p.News {
		subject := [2]string{news.Version.ModelID, news.DatasetID}
		switch {
		case overtaken[subject] || news.FinishedAt == nil || time.Since(*news.FinishedAt) > stepLifetime:
		case news.Status == runs.Failed && !failed:
			failed = true
			steps = append(steps, nextStep{Action: "Retry the failed run", Reason: news.Title() + " failed on " + news.Dataset.Name + ".", Link: "/runs/" + news.ID})
		case (news.Trend() == "worse" || news.Trend() == "mixed") && !worse:
			worse = true
			reason := fmt.Sprintf("%s is worse on some figures of %s.", news.Label(), news.Dataset.Name)
			steps = append(steps, nextStep{"See what got worse", reason, compareLink(news.Predecessor.ID, news.ID), true})
		}
		overtaken[subject] = true
	}
	return steps
}

func (s *Server) studyNextSteps(ctx context.Context, page homePage) (steps []nextStep, err error) {
	for _, study := range page.Collecting {
		if study.Paraphrases >= study.Target {
			steps = append(steps, nextStep{Action: "Close the study", Reason: study.Name + " has all of its paraphrases.", Link: study.Link()})
		}
	}
	for _, study := range page.Studies {
		if study.State == fieldwork.Draft && time.Since(study.CreatedAt) < stepLifetime {
			steps = append(steps, nextStep{Action: "Finish the design", Reason: study.Name + " is not open to workers yet.", Link: study.Link()})
		}
	}
	// Only the last one that was closed, since counting its ratings reads all of them.
	at := slices.IndexFunc(page.Studies, func(study homeStudy) bool { return study.State == fieldwork.Closed })
	if at < 0 || !page.MayWrite {
		return steps, nil
	}
	study := page.Studies[at]
	judged, err := s.panel.Progress(ctx, study.ID)
	if err != nil {
		return nil, err
	}
	if left := judged.Paraphrases - max(judged.RatedTwice, judged.Imported); left > 0 {
		reason := fmt.Sprintf("%s has %s without two ratings.", study.Name, report.Plural(left, "paraphrase"))
		steps = append(steps, nextStep{Action: "Judge the paraphrases", Reason: reason, Link: study.Link() + "/judging"})
	} else if judged.Disputes > 0 {
		reason := fmt.Sprintf("The judges of %s disagree on %s.", study.Name, report.Plural(judged.Disputes, "paraphrase"))
		steps = append(steps, nextStep{Action: "Settle disagreements", Reason: reason, Link: study.Link() + "/judging"})
	}
	return steps, nil
}

// stockSteps asks for what a first run needs, and for a run of what was added last.
func (p homePage) stockSteps() (steps []nextStep) {
	if p.Datasets == 0 {
		return []nextStep{{Action: "Add a dataset", Reason: "A run needs a table of sentence pairs.", Link: "/datasets/new"}}
	}
	if version := p.UntriedVersion; version != nil && version.Runner == runs.RunnerFiles && time.Since(version.CreatedAt) < stepLifetime {
		steps = append(steps, nextStep{Action: "Run the new version", Reason: version.Label() + " has no run yet.", Link: "/runs/new?model=" + version.ID})
	}
	if data := p.UntriedDataset; data != nil && time.Since(data.CreatedAt) < stepLifetime {
		steps = append(steps, nextStep{Action: "Run a model on the new dataset", Reason: data.Name + " has no run yet.", Link: "/runs/new?dataset=" + data.ID})
	}
	if p.Versions == 0 && (p.Notice == nil || !p.Notice.Working) {
		steps = append(steps, nextStep{Action: "Add a model", Reason: "There is only the built-in bag of words so far.", Link: "/models/new"})
	}
	return steps
}

// readingSteps are never pressing, and the last is always there.
func (p homePage) readingSteps() (steps []nextStep) {
	if at := slices.IndexFunc(p.News, func(news runNews) bool {
		return news.Headline.Fault && news.Headline.Key != metrics.Accuracy && slices.Contains(metrics.Keys, news.Headline.Key)
	}); at >= 0 {
		news := p.News[at]
		reason := fmt.Sprintf("%s contradicts itself on %s.", news.Title(), news.Dataset.Name)
		steps = append(steps, nextStep{"Read the examples", reason, figureLink(news.ID, news.Headline.Key), true})
	}
	return append(steps, nextStep{"Try two sentences", "The playground scores them in both orders.", "/playground", true})
}
