package evaluator

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/dataset/tabular"
	"parascope/internal/scorer"
)

// inputID is made from the text, so that scores for another dataset cannot pass for this one's.
// Its first letter stops a spreadsheet from reading it as a number.
func inputID(data *dataset.Dataset, input scorer.Input) string {
	first, second := sha256.Sum256([]byte(data.Sentences[input.A])), data.Sentences[input.B]
	sum := sha256.Sum256(append(first[:], second...))
	return "p" + hex.EncodeToString(sum[:8])
}

// WriteInputs lists every ordered pair that a model must score, with an empty column for the scores.
func WriteInputs(w io.Writer, format export.Format, data *dataset.Dataset) error {
	return WriteInputsWithStrangers(w, format, data, 0)
}

// WriteInputsWithStrangers also lists so many strangers for each sentence. The number must pass strangers.Check.
func WriteInputsWithStrangers(w io.Writer, format export.Format, data *dataset.Dataset, strangersEach int) error {
	table := export.NewTable(w, format, "id", "sentence1", "sentence2", "score")
	for _, input := range newConditions(data, strangersEach).inputs {
		table.Row(inputID(data, input), data.Sentences[input.A], data.Sentences[input.B], nil)
	}
	return table.Close()
}

// CountFormulaLike counts the sentences that a CSV file has to change, by a leading apostrophe.
func CountFormulaLike(data *dataset.Dataset) (count int) {
	for _, sentence := range data.Sentences {
		if tabular.LooksLikeFormula(sentence) {
			count++
		}
	}
	return count
}
