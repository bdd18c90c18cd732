package runs

import (
	"context"
	"encoding/binary"
	"fmt"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/scorer"
)

// Lookup is what a run's search takes beyond its number of matches.
type Lookup struct {
	Corpus     string `json:"corpus,omitempty" doc:"For a search: the id of a dataset whose sentences can be found too"`
	FirstStage string `json:"first_stage,omitempty" doc:"For a search by a model that reranks: the id of a bi-encoder's version. Default: bow"`
}

// lookupFor checks the settings of a search. A version that searches by itself has no use for a first stage.
func (tx Tx) lookupFor(version *Version, data *Dataset, settings Settings) (Lookup, error) {
	lookup := settings.Lookup
	if lookup.FirstStage == BagOfWordsID || version.Traits().SelfHighest {
		lookup.FirstStage = ""
	}
	if lookup != (Lookup{}) && version.Scorer().ScoredElsewhere {
		return lookup, fault.Invalid.Errorf("uploaded scores take no corpus and no first stage but bag of words")
	}
	corpus := &Dataset{}
	if lookup.Corpus != "" {
		var err error
		if corpus, err = tx.findDataset(lookup.Corpus); err != nil {
			return lookup, err
		}
	}
	if lookup.FirstStage != "" {
		stage, err := tx.FindVersion(lookup.FirstStage)
		if err == nil {
			err = CheckFirstStage(settings.Conditions, stage.Scorer(), stage.Traits().SelfHighest, stage.Label())
		}
		if err != nil {
			return lookup, err
		}
	}
	return lookup, settings.Conditions.CheckSearch(data.Sentences, corpus.Sentences)
}

// CheckFirstStage refuses a model that cannot search here by itself, and any for a run without a search.
func CheckFirstStage(choice condition.Choice, kind *scorer.Kind, cosine bool, name string) error {
	switch {
	case choice[metrics.Search] == 0:
		return fault.Invalid.Errorf("a first stage is only for a search: give the number of matches too, such as 10")
	case !kind.IsLocal() || !cosine:
		return fault.Invalid.Errorf("%s cannot be a first stage: choose bag of words, or a bi-encoder that runs here", name)
	}
	return nil
}

// CanBeFirstStage says whether the version can find the matches that another reranks.
func (v Version) CanBeFirstStage() bool { return v.Scorer().IsLocal() && v.Traits().SelfHighest }

// OwnFor returns what a new run of a version adds to the built-in conditions.
func (c *Catalog) OwnFor(ctx context.Context, version *Version, lookup Lookup) (condition.Own, error) {
	own, err := c.OwnTests(ctx, version.ModelID)
	if err != nil || lookup.Corpus == "" {
		return own, err
	}
	record, corpus, err := c.readDataset(ctx, lookup.Corpus)
	if err != nil {
		return own, fmt.Errorf("the corpus of the search: %w", err)
	}
	own.Corpus = condition.Corpus{Name: record.Label(), Sentences: corpus.Sentences}
	return own, nil
}

// StoreMatches replaces a run's generated cases with the same and the matches that its search has now found.
func (tx Tx) StoreMatches(run *Run, suite condition.Suite) error {
	return tx.upsert(&generatedCases{run.ID, suite.Generated})
}

// StoreVectors keeps those of a shard's sentences, until the run's search replaces its shards.
func (tx Tx) StoreVectors(run *Run, number int, vectors [][]float32) error {
	packed := make([]byte, 0, 4*len(vectors)*len(vectors[0]))
	for _, vector := range vectors {
		packed, _ = binary.Append(packed, binary.LittleEndian, vector) // which fails only for other types
	}
	return tx.Exec("UPDATE shards SET vectors = ? WHERE run_id = ? AND number = ?", packed, run.ID, number)
}

// Vectors reads back those of so many sentences. It returns nil if the run's shards hold none.
func (c *Catalog) Vectors(ctx context.Context, runID string, sentences int) (vectors [][]float32, err error) {
	rows, err := c.read(ctx).Model(&storedShard{}).Select("inputs", "vectors").
		Where("run_id = ? AND vectors IS NOT NULL", runID).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var inputs, packed []byte
		if err := rows.Scan(&inputs, &packed); err != nil {
			return nil, err
		}
		if vectors == nil {
			vectors = make([][]float32, sentences)
		}
		values, width := make([]float32, len(packed)/4), len(packed)/4/(len(inputs)/packedSize)
		_, _ = binary.Decode(packed, binary.LittleEndian, values) // which cannot run short
		for i, input := range unpackInputs(inputs) {
			vectors[input.A] = values[i*width:][:width]
		}
	}
	return vectors, rows.Err()
}
