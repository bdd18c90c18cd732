package threshold

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mathext"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/base/stats"
	"parascope/internal/metrics"
)

// precisionTries is the number of thresholds that are tried for a precision, which is not monotone.
const precisionTries = 20

// Target is a promise about new pairs, such as "precision >= 95%". It is empty for the best accuracy.
type Target string

var targetPattern = regexp.MustCompile(
	`^(?:(precision|recall) ?(?:>=|≥)|(false[_ -]accept[_ -]rate) ?(?:<=|≤)) ?(\d+\.?\d*|\.\d+) ?(%?)$`)

// ParseTarget reads a target as a user types it.
func ParseTarget(text string) (Target, error) {
	if text = strings.ToLower(prose.Tidy(text)); text == "" {
		return "", nil
	}
	parts := targetPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", fault.Invalid.Errorf("%.60q is no target: write one such as 'precision >= 95%%', 'recall >= 90%%' "+
			"or 'false_accept_rate <= 1%%'", text)
	}
	if parts[4] == "" {
		parts[3] += "e2"
	}
	percent, _ := strconv.ParseFloat(parts[3], 64)
	if percent <= 0 || percent >= 100 {
		return "", fault.Invalid.Errorf("the target %.60q cannot be promised from any number of pairs: "+
			"give a share above 0%% and below 100%%, with its percent sign", text)
	}
	amount := strconv.FormatFloat(percent, 'f', -1, 64) + "%"
	if parts[1] == "" {
		return Target("false_accept_rate <= " + amount), nil
	}
	return Target(parts[1] + " >= " + amount), nil
}

func (t Target) key() metrics.Key {
	key, _, _ := strings.Cut(string(t), " ")
	return metrics.Key(key)
}

func (t Target) limit() float64 {
	text := string(t)
	limit, _ := strconv.ParseFloat(text[strings.LastIndex(text, " ")+1:len(text)-1]+"e-2", 64)
	return limit
}

// clears says whether the one-sided Clopper–Pearson bound of a share is at least the floor.
func clears(count, total, floor, alpha float64) bool {
	return count > 0 && mathext.RegIncBeta(count, total-count+1, floor) <= alpha
}

func lowerBound(count, total, alpha float64) float64 {
	if count == 0 {
		return 0
	}
	return mathext.InvRegIncBeta(count, total-count+1, alpha)
}

// promise finds the threshold that keeps a target with 95% confidence. Each kind of target is a floor under a share.
func (all cuts) promise(target Target, name string) (float64, error) {
	whole, floor, alpha := all.whole(), target.limit(), stats.Alpha
	tried, safest := slices.Clone(all.midpoints()), math.Inf(1) // the most wanted first
	var share func(cut) (count, total int)
	switch target.key() {
	case metrics.Recall:
		share, safest = func(c cut) (int, int) { return c.hits, whole.hits }, math.Inf(-1)
	case metrics.FalseAcceptRate:
		share, floor = func(c cut) (int, int) { return whole.alarms - c.alarms, whole.alarms }, 1-floor
		slices.Reverse(tried)
	default:
		share, alpha = func(c cut) (int, int) { return c.hits, c.hits + c.alarms }, alpha/precisionTries
		tried = all.twentieths()
	}

	best, growth := 0.0, math.Inf(1)
	holds := func(c cut, times float64) bool {
		count, total := share(c)
		return clears(times*float64(count), times*float64(total), floor, alpha)
	}
	if target.key() != metrics.Precision { // the bound only rises along these, so one is worth a look
		tried = tried[min(sort.Search(len(tried), func(i int) bool { return holds(tried[i], 1) }), len(tried)-1):][:1]
	}
	for _, c := range tried {
		if holds(c, 1) {
			return c.at, nil
		}
		count, total := share(c)
		best = max(best, lowerBound(float64(count), float64(total), alpha))
		for times := 1.0; times < min(growth, 1e5) && float64(count) > floor*float64(total); times *= 1.02 {
			if holds(c, times) {
				growth = times
			}
		}
	}
	return safest, refusal(target, name, best, growth, whole.hits+whole.alarms)
}

// twentieths returns the thresholds that accept 100%, 95%, … 5% of the pairs, or where scores tie, the next lower.
func (all cuts) twentieths() (tried cuts) {
	pairs := all.whole().hits + all.whole().alarms
	for step := precisionTries; step > 0; step-- {
		at := sort.Search(len(all), func(i int) bool { return precisionTries*(all[i].hits+all[i].alarms) >= step*pairs })
		tried = append(tried, all[at])
	}
	return tried
}

// refusal takes the best floor that holds, and how many times as many pairs of the same kind would keep the target.
func refusal(target Target, name string, best, growth float64, pairs int) error {
	best = math.Floor(1000*best) / 10
	offer := fmt.Sprintf("%s >= %.1f%%", target.key(), best)
	if target.key() == metrics.FalseAcceptRate {
		offer = fmt.Sprintf("%s <= %.1f%%", target.key(), 100-best)
	}
	need := "More pairs of this kind would not help, since no threshold that is tried reaches it on these: " +
		"it needs a better model, or a lower target"
	if !math.IsInf(growth, 1) {
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", growth*float64(pairs)), 64)
		need = fmt.Sprintf("The target needs about %s labelled pairs of this kind", prose.Count(max(int(rounded), pairs+1)))
	}
	return fault.Invalid.Errorf("%s cannot be promised with 95%% confidence from the %s of %s. "+
		"The best that can be promised is %s. %s", target, prose.Plural(pairs, "labelled pair"),
		strings.Replace(name, "these pairs", "this run", 1), offer, need)
}
