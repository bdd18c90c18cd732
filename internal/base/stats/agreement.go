package stats

// CohenKappa is the agreement of two judges beyond chance, from their yes-or-no verdicts counted as
// table[first's][second's]. It is undefined when both always gave one and the same verdict.
func CohenKappa(table [2][2]int) (kappa float64, ok bool) {
	a, b, c, d := float64(table[0][0]), float64(table[0][1]), float64(table[1][0]), float64(table[1][1])
	chance := (a+b)*(b+d) + (a+c)*(c+d)
	if chance == 0 {
		return 0, false
	}
	return 2 * (a*d - b*c) / chance, true
}

// FleissKappa is the agreement beyond chance on items with an equal number of yes-or-no ratings each, at least two.
// It is undefined when all the ratings are the same.
func FleissKappa(items []Share) (kappa float64, ok bool) {
	disagreement, all := disagreements(items)
	if all.Hits == 0 || all.Hits == all.Cases {
		return 0, false
	}
	return 1 - disagreement*float64(all.Cases)/(float64(all.Hits)*float64(all.Cases-all.Hits)), true
}

// KrippendorffAlpha is the nominal α of items with any number of yes-or-no ratings. Items rated once are left out.
func KrippendorffAlpha(items []Share) (alpha float64, ok bool) {
	disagreement, all := disagreements(items)
	if all.Hits == 0 || all.Hits == all.Cases {
		return 0, false
	}
	return 1 - disagreement*float64(all.Cases-1)/(float64(all.Hits)*float64(all.Cases-all.Hits)), true
}

// ObservedAgreement is the chance that a rating agrees with another of the same item.
func ObservedAgreement(items []Share) (share float64, ok bool) {
	disagreement, all := disagreements(items)
	if all.Cases == 0 {
		return 0, false
	}
	return 1 - 2*disagreement/float64(all.Cases), true
}

// disagreements counts the yes-no pairs within items, weighted so that every rating counts once.
func disagreements(items []Share) (weighted float64, all Share) {
	var pairs []int // by the number of ratings: whole numbers add up alike in any order
	for _, item := range items {
		if item.Cases < 2 {
			continue
		}
		for len(pairs) <= item.Cases {
			pairs = append(pairs, 0)
		}
		pairs[item.Cases] += item.Hits * (item.Cases - item.Hits)
		all.Hits += item.Hits
		all.Cases += item.Cases
	}
	for ratings := 2; ratings < len(pairs); ratings++ {
		weighted += float64(pairs[ratings]) / float64(ratings-1)
	}
	return weighted, all
}
