package crowd

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAgreement(t *testing.T) {
	var paraphrases []studydata.Paraphrase
	scores := scoresByNumber{}
	for i, verdict := range []studydata.Verdict{
		studydata.No, studydata.No, studydata.Yes, studydata.Unjudged, studydata.No, studydata.Yes, studydata.No,
		studydata.Yes, studydata.Yes, studydata.Yes,
	} {
		paraphrases = append(paraphrases,
			studydata.Paraphrase{Number: 2 * i, Consensus: studydata.Judgment{Correct: verdict}})
		scores[2*i] = float64(i+1) / 10
	}
	e := Estimate{Threshold: 0.5}
	e.rank(paraphrases, scores)
	// Each side says no 4 times of 9, so chance agrees on 41/81, and they on 63/81. 17 of 20 pairs are in order.
	if a := e.Agreement; a.Judged != 9 || a.Alike != 7 || math.Abs(*a.Kappa-22.0/40) > 1e-12 ||
		math.Abs(a.AUC.Value-0.85) > 1e-12 || a.FoundFirst != 2 {
		t.Errorf("%+v, κ %v, AUC %v", a, *a.Kappa, a.AUC)
	}
	e = Estimate{}
	if e.rank(paraphrases[7:], scores); e.Agreement.Kappa != nil || e.Agreement.AUC != nil || e.Agreement.Undefined == "" {
		t.Errorf("with one verdict only: %+v", e.Agreement)
	}
}

func TestScoresOutliveTheEstimatorAndGrowWithTheStudy(t *testing.T) {
	data := storetest.Open(t)
	catalog, all := runs.NewCatalog(data), studies.NewCatalog(data)
	study := must(all.Create(t.Context(), studies.Study{Name: "Pilot", Origin: studies.Collected}, nil))
	for round := 1; round <= 2; round++ {
		added := make([]studydata.Paraphrase, chunkSize+1)
		for i := range added {
			added[i] = studydata.Paraphrase{Original: "red shop", Prompt: "blue car", Text: fmt.Sprint("blue car ", i)}
		}
		added[chunkSize].Text = "red shop"
		if err := all.Change(t.Context(), study.ID, func(tx studies.Tx) error {
			_, err := tx.AppendParaphrases(added...)
			return err
		}); err != nil {
			t.Fatal(err)
		}
		e := newEstimator(catalog, all, scorer.Config{})
		if before := must(e.Estimate(t.Context(), study, runs.BagOfWordsID)); before.Scored != (round-1)*len(added) ||
			before.Total != round*len(added) {
			t.Errorf("before: %+v", before.Progress)
		}
		testenv.Check(t, e.Start(t.Context(), study.ID, runs.BagOfWordsID))
		e.tasks.Wait()
		after := must(e.Estimate(t.Context(), study, runs.BagOfWordsID))
		if last := after.Ranked[len(after.Ranked)-1]; after.Scored != after.Total || last.Number != after.Total ||
			last.Score != 1 || after.Ranked[0].Score != 0 {
			t.Errorf("after: %+v, and last %+v", after.Progress, last)
		}
		e.Close()
	}
}

func TestScoringGoesOnAfterARestartUnlessItWasStopped(t *testing.T) {
	data := storetest.Open(t)
	catalog, all := runs.NewCatalog(data), studies.NewCatalog(data)
	for stopped, want := range map[bool]int{false: 1, true: 0} {
		study := must(all.Create(t.Context(),
			studies.Study{Name: fmt.Sprint("Stopped ", stopped), Origin: studies.Collected}, nil))
		e := newEstimator(catalog, all, scorer.Config{})
		e.turn <- struct{}{} // so that the job is still waiting at the end
		err := errors.Join(all.Change(t.Context(), study.ID, func(tx studies.Tx) error {
			_, err := tx.AppendParaphrases(studydata.Paraphrase{Original: "red shop", Prompt: "red shop", Text: "red store"})
			return err
		}), e.Start(t.Context(), study.ID, runs.BagOfWordsID))
		if stopped {
			e.Stop(study.ID, "")
			e.tasks.Wait()
		}
		e.Close()

		e = newEstimator(catalog, all, scorer.Config{})
		testenv.Check(t, errors.Join(err, e.Resume(t.Context())))
		e.tasks.Wait()
		var left []jobKey
		if err := all.Reader(t.Context()).Find(&left).Error; err != nil || len(left) > 0 {
			t.Errorf("jobs are left: %v, %v", left, err)
		}
		if got := must(e.Estimate(t.Context(), study, runs.BagOfWordsID)); got.Scored != want {
			t.Errorf("stopped %v: %+v", stopped, got.Progress)
		}
		e.Close()
	}
}

func TestAStartRightAfterAStopScores(t *testing.T) {
	data := storetest.Open(t)
	all := studies.NewCatalog(data)
	study := must(all.Create(t.Context(), studies.Study{Name: "Pilot", Origin: studies.Collected}, nil))
	e := newEstimator(runs.NewCatalog(data), all, scorer.Config{})
	defer e.Close()
	e.jobs[jobKey{study.ID, runs.BagOfWordsID}] = &job{cancel: func() {}} // one that is slow to end
	e.Stop(study.ID, "")
	if err := errors.Join(all.Change(t.Context(), study.ID, func(tx studies.Tx) error {
		_, err := tx.AppendParaphrases(studydata.Paraphrase{Original: "red shop", Prompt: "red shop", Text: "red store"})
		return err
	}), e.Start(t.Context(), study.ID, runs.BagOfWordsID)); err != nil {
		t.Fatal(err)
	}
	e.tasks.Wait()
	if got := must(e.Estimate(t.Context(), study, runs.BagOfWordsID)); got.Scored != 1 || got.Working {
		t.Errorf("%+v", got.Progress)
	}
}
