package server

import (
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
)

// link adds parameters, given as name, value, name, value, to a path and a query. An empty value removes its name.
func link(path string, query url.Values, changes ...string) string {
	changed := url.Values{}
	maps.Copy(changed, query)
	for i := 0; i+1 < len(changes); i += 2 {
		if changed.Set(changes[i], changes[i+1]); changes[i+1] == "" {
			changed.Del(changes[i])
		}
	}
	if len(changed) == 0 {
		return path
	}
	return path + "?" + changed.Encode()
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'g', -1, 64) }

// figureQuery gives the parameters that find the pairs behind a figure: for a measure of success, those that lower it.
func figureQuery(key metrics.Key) []string {
	switch key {
	case metrics.Accuracy, metrics.F1:
		return []string{"outcome", "wrong"}
	case metrics.Precision:
		return []string{"outcome", "false_positive"}
	case metrics.Recall:
		return []string{"outcome", "false_negative"}
	case metrics.AUC:
		return []string{"sort", "-score"}
	case metrics.PairwiseAccuracy, metrics.MRR, metrics.MAP, metrics.NDCG, metrics.PrecisionAt1:
		return []string{"figure", string(key)}
	case metrics.SelfFirst:
		return []string{"show", explore.ShowOutscored}
	}
	return []string{"outcome", strings.TrimSuffix(string(key), "_gap")}
}

// figureTab gives the tab of a run that those parameters are for.
func figureTab(key metrics.Key) string {
	switch {
	case slices.Contains(metrics.StrangerKeys, key):
		return "/strangers"
	case key.OfRanking():
		return "/ranking"
	}
	return "/examples"
}

func examplesPath(runID string) string { return "/runs/" + runID + "/examples" }

// figureLink leads to the pairs behind a figure of a run.
func figureLink(runID string, key metrics.Key, changes ...string) string {
	return link("/runs/"+runID+figureTab(key), nil, append(figureQuery(key), changes...)...)
}

// barLink leads to the pairs of a histogram's bar. The quantity is "score" or "margin".
func barLink(runID string, query url.Values, quantity string) charts.BarLink {
	return func(series metrics.SeriesKey, above, to float64) string {
		changes := []string{"outcome", "both_orders", quantity + "_to", formatNumber(to)}
		if !math.IsInf(above, -1) {
			changes = append(changes, quantity+"_above", formatNumber(above))
		}
		switch series {
		case metrics.AllPairs:
		case metrics.StrangerPairs:
			return link("/runs/"+runID+"/strangers", query, append(changes, "outcome", "")...)
		case metrics.IdenticalPairs:
			changes = append(changes, "outcome", "identical")
		default:
			changes = append(changes, "label", string(series))
		}
		return link(examplesPath(runID), query, changes...)
	}
}

func compareLink(runIDs ...string) string { return link("/compare", url.Values{"run": runIDs}) }
