package evaluator

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
)

func TestSearchAgreesWithNumPy(t *testing.T) {
	var reference struct {
		K        int
		Corpus   []string
		Expected map[string]struct {
			Threshold     float64
			Shares        map[metrics.Key][2]int
			MostAttracted int `json:"most_attracted"`
			Duplicates    int
			BestScores    []float64 `json:"best_scores"`
		}
	}
	check(t, json.Unmarshal(must(os.ReadFile("testdata/search.json"))(t), &reference))
	data := must(dataset.ReadFile("../../data/sample.tsv", dataset.Options{}))(t)
	open := func(name string) *scorer.Model {
		return must(neural.Kind.Open(scorer.Source{Location: modeltest.Tiny(t, name)}))(t)
	}
	for name, want := range reference.Expected {
		task := byBagOfWords(data)
		task.Conditions, task.Own.Corpus = condition.Choice{
			metrics.Search: reference.K,
		}, condition.Corpus{
			Sentences: reference.Corpus,
		}
		task.Threshold.Settled, task.Scoring.Device = new(threshold.At(want.Threshold)), scorer.DeviceCPU
		model, stage, _ := strings.Cut(name, " after ")
		if model != "bow" {
			task.Kind, task.Model = neural.Kind, open(model)
		}
		if stage == "bow" {
			stage = condition.BagOfWordsStage
		} else if stage != "" {
			task.FirstStage = &FirstStage{stage, open(stage)}
		}
		result := must(Evaluate(t.Context(), task))(t)
		for key, share := range want.Shares {
			if got := result.Report.Metrics[key]; got == nil || [2]int{*got.Count, got.Total} != share {
				t.Errorf("%s: %s is %s, want %v", name, key, report.Cases(got), share)
			}
		}
		if got, want := *result.Report.Baseline.Metrics[metrics.SearchRecall].Count,
			reference.Expected["bow"].Shares[metrics.SearchRecall][0]; got != want {
			t.Errorf("%s: the baseline finds %d, and bag of words by itself %d", name, got, want)
		}
		answers := result.Scores.Answers()
		same := func(a metrics.Answer, b float64) bool { return math.Abs(a.Score-b) < 1e-4 }
		if !slices.EqualFunc(answers, want.BestScores, same) {
			t.Errorf("%s: the best scores differ", name)
		}
		found := result.Report.Search
		if found.FirstStage != stage || want.MostAttracted > 0 && found.Attractors[0].Wrong != want.MostAttracted {
			t.Errorf("%s: the first stage is %q and the attractors %+v", name, found.FirstStage, found.Attractors)
		}
		for _, point := range []report.Answers{found.Curve[0], found.Curve[len(found.Curve)/2]} {
			moved := result.Report.AtThreshold(data, result.Scores, threshold.At(point.Threshold))
			if *moved.Search.Answers != point || *moved.Metrics[metrics.SearchWrong].Count != point.Wrong ||
				*moved.Metrics[metrics.SearchAnswered].Count != point.Answered {
				t.Errorf("%s: the curve has %+v, and the report there %+v", name, point, moved.Search.Answers)
			}
		}
		var list bytes.Buffer
		check(t, report.WriteDuplicates(&list, export.JSONLines, data, result.Scores, want.Threshold, ""))
		if got := strings.Count(list.String(), "\n"); got != want.Duplicates {
			t.Errorf("%s: %d duplicates, want %d", name, got, want.Duplicates)
		}
	}
}

// watched is a real bi-encoder that counts what it embeds, and stalls after so many shards.
type watched struct {
	scorer.Scorer
	scorer.Embedder
	shards, embedded, scored *atomic.Int64
}

func (w watched) Plan(ctx context.Context, _ []string, inputs []scorer.Input) (scorer.Plan, error) {
	return (&steered{}).Plan(ctx, nil, inputs)
}

func (w watched) Score(ctx context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	w.scored.Add(int64(len(inputs)))
	return w.Scorer.Score(ctx, sentences, inputs)
}

func (w watched) Embed(ctx context.Context, sentences []string) ([][]float32, error) {
	if w.shards.Add(-1) < 0 {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	w.embedded.Add(int64(len(sentences)))
	return w.Embedder.Embed(ctx, sentences)
}

func TestAStoredSearchResumesAndIsReused(t *testing.T) {
	dir, data, corpus := t.TempDir(), chain(39), chain(49)
	var shards, embedded, scored atomic.Int64
	models := map[string]*scorer.Model{}
	open := func() bench {
		files := must(store.Open(t.Context(), dir, storetest.Options(t, dir)))(t)
		onCPU := scorer.Config{Device: scorer.DeviceCPU}
		queue := must(NewQueue(runs.NewCatalog(files), onCPU, slog.New(slog.DiscardHandler), Options{}))(t)
		queue.start = func(ctx context.Context, version *runs.Version, config scorer.Config) (scorer.Scorer, error) {
			engine, err := models[version.ID].Start(ctx, config)
			embedder, _ := engine.(scorer.Embedder)
			return watched{engine, embedder, &shards, &embedded, &scored}, err
		}
		check(t, queue.Start(t.Context()))
		stop := sync.OnceFunc(func() { check(t, errors.Join(queue.Stop(context.Background()), files.Close())) })
		t.Cleanup(stop)
		return bench{queue, t, stop}
	}
	b := open()
	addModel := func(name string) (version *runs.Version) {
		opened := must(neural.Kind.Open(scorer.Source{Location: modeltest.Tiny(t, name)}))(t)
		check(t, b.catalog.Change(t.Context(), func(tx runs.Tx) (err error) {
			if version, err = tx.CreateVersion(neural.Kind, runs.NewVersion{Name: name}); err != nil {
				return err
			}
			return tx.Model(version).Select("description").Updates(runs.Version{Description: *opened.Description}).Error
		}))
		models[version.ID] = opened
		return version
	}
	add := func(data *dataset.Dataset) string {
		return must(b.catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: data.Hash()}, "test", data))(t).ID
	}
	embedder, reranker, dataID, corpusID := addModel("bert-bi"), addModel("bert-cross"), add(data), add(corpus)
	submit := func(version *runs.Version, k int, stage string) ([]*runs.Run, error) {
		return b.Submit(t.Context(), []string{version.ID}, []string{dataID}, runs.Settings{
			Conditions: condition.Choice{metrics.Search: k, metrics.Tests: 0},
			Lookup:     runs.Lookup{Corpus: corpusID, FirstStage: stage},
		})
	}
	finish := func(id string, wantEmbedded int64) metrics.Scores {
		t.Helper()
		run := b.await(id, is(runs.Done))
		task := Task{Data: data, Conditions: run.Conditions, Kind: neural.Kind, Model: models[run.VersionID]}
		task.Own.Corpus, task.Scoring.Device = condition.Corpus{
			Name:      corpus.Hash(),
			Sentences: corpus.Sentences,
		}, scorer.DeviceCPU
		task.FirstStage = &FirstStage{embedder.Label(), models[embedder.ID]}
		direct, stored := must(Evaluate(t.Context(), task))(t), must(b.catalog.Scores(t.Context(), run, data))(t)
		if !reflect.DeepEqual(stored, direct.Scores) || !reflect.DeepEqual(run.Summary.Model, direct.Report.Summary) {
			t.Errorf("%s: the stored scores or figures are not those of eval", run.Label())
		}
		if got := embedded.Swap(0); got != wantEmbedded || must(b.catalog.Vectors(t.Context(), id, 50))(t) != nil {
			t.Errorf("%s embedded %d sentences, want %d, or it left its vectors", run.Label(), got, wantEmbedded)
		}
		return stored
	}

	shards.Store(2)
	first := must(submit(embedder, 5, ""))(t)[0].ID
	b.await(first, hasScored(20))
	b.stop()
	shards.Store(math.MaxInt32)
	b = open()
	searched := finish(first, 50)
	finish(must(submit(embedder, 3, ""))(t)[0].ID, 0)
	if scored.Load() != 0 {
		t.Errorf("%d pairs were scored, though the vectors give every score", scored.Load())
	}
	plain := must(Evaluate(t.Context(), Task{
		Data: data, Kind: neural.Kind, Model: models[embedder.ID], Scoring: scorer.Config{Device: scorer.DeviceCPU},
	}))(t)
	if !slices.Equal(plain.Scores.Pairs, searched.Pairs) {
		t.Error("a search changes the bits of the pairs' scores")
	}

	reranked := finish(must(submit(reranker, 5, embedder.ID))(t)[0].ID, 50)
	compare := func(other metrics.Scores) metrics.Comparison {
		return metrics.In(metrics.SearchTable).Compare(metrics.Side{Scores: searched}, metrics.Side{Scores: other})
	}
	if same := compare(reranked).Differences[metrics.SearchRecall]; same == nil || same.Value != 0 {
		t.Errorf("reranking changes the recall by %+v", same)
	}
	alone := byBagOfWords(data)
	alone.Conditions = condition.Choice{metrics.Search: 5}
	why := compare(must(Evaluate(t.Context(), alone))(t).Scores).Undefined[metrics.SearchTop]
	if !strings.Contains(why, "corpora") {
		t.Errorf("searches of different corpora are compared: %q", why)
	}
	if _, err := submit(reranker, 5, reranker.ID); err == nil ||
		!strings.Contains(err.Error(), "cannot be a first stage") {
		t.Errorf("a cross-encoder as the first stage gives %v", err)
	}
}
