package dataset

import (
	"fmt"
	"maps"
	"slices"
)

// votesRule reads labels such as (4,6). Whether that is 4 of 6, or 4 against 6, shows in what stays the
// same from row to row.
func (b *builder) votesRule() (labelRule, error) {
	outOfTotal := b.labels.rule("the votes read (yes, total), a majority means a paraphrase, and ties are dropped",
		judgeOutOfTotal)
	yesAndNo := b.labels.rule("the votes read (yes, no), a majority means a paraphrase, and debatable pairs are dropped",
		judgeYesAndNo)

	rows := b.labels.rowsOf(votesLabel)
	overTotal := b.labels.rows(func(v labelValue) bool { return v.votes[0] > v.votes[1] })
	sameTotal := b.labels.mostRowsSharing(func(v [2]int) int { return v[1] })
	sameSum := b.labels.mostRowsSharing(func(v [2]int) int { return v[0] + v[1] })
	switch {
	case 50*overTotal > rows:
		return yesAndNo, nil
	case 5*sameTotal >= 4*rows && sameTotal > sameSum:
		return outOfTotal, nil
	case 5*sameSum >= 4*rows && sameSum > sameTotal:
		return yesAndNo, nil
	case slices.Equal(outOfTotal.verdicts, yesAndNo.verdicts):
		return outOfTotal, nil
	}
	return labelRule{}, b.askPositive(fmt.Sprintf("The votes in %s could be (yes, total) or (yes, no).", b.labelColumn()),
		isUnsettled)
}

func judgeMajority(value labelValue, yes, no int) verdict {
	switch {
	case value.kind != votesLabel || no < 0:
		return unreadable(value)
	case yes == no:
		return debatable(value)
	}
	return paraphraseIf(yes > no)
}

func judgeOutOfTotal(value labelValue) verdict {
	return judgeMajority(value, value.votes[0], value.votes[1]-value.votes[0])
}

func judgeYesAndNo(value labelValue) verdict {
	if value.votes == [2]int{2, 3} { // the rule of PIT-2015, whose form this is
		return debatable(value)
	}
	return judgeMajority(value, value.votes[0], value.votes[1])
}

func debatable(value labelValue) verdict {
	return verdict{skip: "has debatable votes, " + value.text, debatable: true}
}

// mostRowsSharing returns the largest number of rows whose votes have the same measure.
func (s *labelSet) mostRowsSharing(measure func(votes [2]int) int) int {
	rows := make(map[int]int)
	for _, value := range s.values {
		if value.kind == votesLabel {
			rows[measure(value.votes)] += value.rows
		}
	}
	return slices.Max(slices.Collect(maps.Values(rows)))
}
