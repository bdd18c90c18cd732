package runs

import (
	"testing"

	"parascope/internal/model"
	"parascope/internal/scorer/neural"
)

func TestARegressionHeadHasNoRuleOfItsOwn(t *testing.T) {
	version := Version{Runner: neural.Kind.Name, Description: model.Description{Kind: model.CrossEncoder}}
	if !version.Traits().OwnRule {
		t.Error("a classifier has no rule of its own")
	}
	if version.Options.ScoreRange = &[2]float64{0, 5}; version.Traits().OwnRule {
		t.Error("0.5 divides a graded score")
	}
}
