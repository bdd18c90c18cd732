package intake

import (
	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/model/provenance"
)

// Examples turns a dataset into what a judge is shown.
func Examples(data *dataset.Dataset) (examples []provenance.Example, err error) {
	for _, pair := range data.Pairs {
		if pair.Label == dataset.Unlabelled {
			return nil, fault.Invalid.Errorf("each of a judge's examples needs a label")
		}
		examples = append(examples, provenance.Example{
			Sentence1: data.Sentences[pair.A], Sentence2: data.Sentences[pair.B], Paraphrase: pair.Label == dataset.Paraphrase,
		})
	}
	return examples, nil
}
