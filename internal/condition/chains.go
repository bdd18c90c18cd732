package condition

import (
	"slices"
)

// drawChains takes chains a–b–c in which the dataset pairs b with both others, whatever the labels. The sentences, and
// each one's partners, are taken in the order given.
func drawChains(text *Text, order []int32, most int) (list List) {
	place, degree := make([]int32, len(order)), make([]int32, len(order))
	for i, sentence := range order {
		place[sentence] = int32(i)
	}
	for _, pair := range text.Pairs {
		degree[pair.A]++
		degree[pair.B]++
	}
	partners := map[int32][]int32{} // by their places
	for _, pair := range text.Pairs {
		for _, link := range [2][2]int32{{pair.A, pair.B}, {pair.B, pair.A}} {
			if degree[link[0]] > 1 && pair.A != pair.B {
				partners[link[0]] = append(partners[link[0]], place[link[1]])
			}
		}
	}
	const inputsPerChain = 3
	for _, b := range order {
		own, drawn := partners[b], 0
		slices.Sort(own)
		own = slices.Compact(own)
		// Neighbours in the order come first, so that a sentence's few chains use as many of its partners as they can.
		for apart := 1; apart < len(own) && drawn < chainsPerSentence; apart++ {
			for i := 0; i+apart < len(own) && drawn < chainsPerSentence; i++ {
				if len(list.Inputs) == inputsPerChain*most {
					return list
				}
				a, c := order[own[i]], order[own[i+apart]]
				list.add(a, b, true)
				list.add(b, c, true)
				list.add(a, c, true)
				drawn++
			}
		}
	}
	return list
}
