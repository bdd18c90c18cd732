package metrics

import (
	"maps"
	"slices"
	"strings"

	"parascope/internal/base/stats"
)

// Tests names the condition of the behavioural tests. Each test has a list of cases of its own, under its key.
const Tests = "tests"

// The keys of the behavioural tests that are no edit. A team's own test has the list TestCustom + ":" + its name.
const (
	TestOrder    Key = "test_order"
	Intransitive Key = "intransitive"
	TestCustom   Key = "test_custom"
	TestPinned   Key = "test_pinned"
)

// TestsTable holds their figures.
var TestsTable = &Table{0, "Behavioural tests"}

// Fails says whether a case of a test gets the wrong verdict.
func (l CaseList) Fails(at int, threshold float64) bool {
	return l.Cases[at].Score > threshold != l.Accept[at]
}

// ListsOf returns the names of the lists that a test's figure counts.
func (s Scores) ListsOf(key Key) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Cases)), func(name string) bool {
		return name != string(key) && !strings.HasPrefix(name, string(key)+":")
	})
}

// ofTests adds what all the tests' measures share: why they have no cases, and that two runs must have had the same.
func ofTests(m Measure, whyNone string, lists func(Scores) []string) Measure {
	whyEmpty := func(s Scores) string {
		if s.Cases[Tests].Amount == 0 {
			return notAsked(Tests)
		}
		names := lists(s)
		if len(names) == 1 && s.Cases[names[0]].WhyNone != "" {
			return s.Cases[names[0]].WhyNone
		}
		if !slices.ContainsFunc(names, func(name string) bool { return len(s.Cases[name].Cases) > 0 }) {
			return whyNone
		}
		return ""
	}
	return Measure{
		Cases: Tests,
		figure: func(r *run) (*Figure, string) {
			if reason := whyEmpty(r.Scores); reason != "" {
				return nil, reason
			}
			return m.figure(r)
		},
		compare: func(p *pairing) (*Difference, string) {
			base, other := &p.base.Scores, &p.other.Scores
			if ours, theirs := whyEmpty(*base), whyEmpty(*other); ours+theirs != "" {
				return nil, blame(max(ours, theirs), ours != "", theirs != "")
			}
			differs := func(name string) bool {
				return !base.sameCases(other, name) || !slices.Equal(base.Cases[name].Accept, other.Cases[name].Accept)
			}
			if names := lists(*base); !slices.Equal(names, lists(*other)) || slices.ContainsFunc(names, differs) {
				return nil, "the runs were given different cases"
			}
			return m.compare(p)
		},
	}
}

func sortFlags(flags []bool) partition {
	return sortInTwo(flags, 0, func(flag *bool, _ float64) bool { return *flag })
}

// ShareFailed is the share of a test's cases that get the wrong verdict, with Wilson's interval and McNemar's test.
func ShareFailed(key Key, whyNone string) Measure {
	lists := func(s Scores) []string { return s.ListsOf(key) }
	return ofTests(plainShare(whyNone, func(r *run) partition {
		var failed []bool
		for _, name := range lists(r.Scores) {
			for at := range r.Scores.Cases[name].Cases {
				failed = append(failed, r.Scores.Cases[name].Fails(at, r.Threshold))
			}
		}
		return sortFlags(failed)
	}).measure(), whyNone, lists)
}

// clustered is a share whose cases depend on each other within a cluster, so that whole clusters are resampled.
// clusters must give as many for two runs with the same cases, and may leave some empty.
func clustered(reason string, clusters func(*run) []stats.Cluster) Measure {
	total := func(all []stats.Cluster) (sum stats.Cluster) {
		for _, cluster := range all {
			sum.Sum, sum.Count = sum.Sum+cluster.Sum, sum.Count+cluster.Count
		}
		return sum
	}
	return Measure{
		figure: func(r *run) (*Figure, string) {
			filled := slices.DeleteFunc(clusters(r), func(c stats.Cluster) bool { return c.Count == 0 })
			if len(filled) == 0 {
				return nil, reason
			}
			share := newShare(int(total(filled).Sum), total(filled).Count)
			interval, _ := stats.BootstrapMean(filled, len(filled))
			if interval.Low == interval.High { // as when there are no faults
				interval = stats.Wilson(share.Value, len(filled))
			}
			return share.within(interval, true), ""
		},
		compare: func(p *pairing) (*Difference, string) {
			before, after := clusters(p.base), clusters(p.other)
			if from, to := total(before).Count, total(after).Count; from == 0 || to == 0 {
				return nil, blame(reason, from == 0, to == 0)
			}
			hit, miss := stats.Cluster{Sum: 1, Count: 1}, stats.Cluster{Count: 1}
			paired := []stats.PairedCluster{{Base: hit, Other: miss}, {Base: miss, Other: hit}} // as tallies are padded
			for i := range before {
				paired = append(paired, stats.PairedCluster{Base: before[i], Other: after[i]})
			}
			test, _ := stats.BootstrapMeansTest(paired, len(paired))
			return newDifference(total(after).Mean()-total(before).Mean(), bootstrapTest, test), ""
		},
	}
}

// HarmlessOverHarmful is how often a harmless edit of a sentence outscores a harmful edit of the same sentence.
func HarmlessOverHarmful(edits []Key) Measure {
	const reason = "no sentence has both a harmless and a harmful edit"
	names := make([]string, len(edits))
	for i, key := range edits {
		names[i] = string(key)
	}
	return ofTests(clustered(reason, func(r *run) (clusters []stats.Cluster) {
		scores := map[bool]map[int32][]float64{false: {}, true: {}}
		for _, name := range names {
			list := r.Scores.Cases[name]
			for at, c := range list.Cases {
				scores[list.Accept[at]][c.A] = append(scores[list.Accept[at]][c.A], c.Score)
			}
		}
		for _, sentence := range slices.Sorted(maps.Keys(scores[false])) {
			var own stats.Cluster
			for _, harmful := range scores[false][sentence] {
				for _, harmless := range scores[true][sentence] {
					own.Sum, own.Count = own.Sum+float64(one(harmless > harmful)), own.Count+1
				}
			}
			clusters = append(clusters, own)
		}
		return clusters
	}), reason, func(Scores) []string { return names })
}

// Chain is the three cases (a, b), (b, c) and (a, c), which lie in this order in the list of Intransitive.
type Chain [3]Case

// Chains returns a run's chains. Those with one b lie together.
func (s Scores) Chains() (chains []Chain) {
	for cases := range slices.Chunk(s.Cases[string(Intransitive)].Cases, len(Chain{})) {
		chains = append(chains, Chain(cases))
	}
	return chains
}

// Linked says whether both links are accepted.
func (c Chain) Linked(threshold float64) bool { return min(c[0].Score, c[1].Score) > threshold }

// BrokenChains is the share, among the chains whose two links are accepted, in which the ends are rejected.
func BrokenChains() Measure {
	return ofTests(clustered("the model accepts both links of no chain", func(r *run) (clusters []stats.Cluster) {
		chains := r.Scores.Chains()
		for i, chain := range chains {
			if i == 0 || chain[0].B != chains[i-1][0].B {
				clusters = append(clusters, stats.Cluster{})
			}
			if own := &clusters[len(clusters)-1]; chain.Linked(r.Threshold) {
				own.Sum, own.Count = own.Sum+float64(one(chain[2].Score <= r.Threshold)), own.Count+1
			}
		}
		return clusters
	}), "no sentence of the dataset has two partners", func(Scores) []string { return []string{string(Intransitive)} })
}
