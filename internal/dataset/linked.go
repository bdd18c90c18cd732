package dataset

// FirstLinked returns, for each sentence, the first one that a chain of the chosen pairs links it
// to. That may be itself.
func (d *Dataset) FirstLinked(links func(Pair) bool) []int32 {
	parent := make([]int32, len(d.Sentences))
	for s := range parent {
		parent[s] = int32(s)
	}
	root := func(s int32) int32 {
		for parent[s] != s {
			parent[s] = parent[parent[s]]
			s = parent[s]
		}
		return s
	}
	for _, pair := range d.Pairs {
		if links(pair) {
			a, b := root(pair.A), root(pair.B)
			parent[max(a, b)] = min(a, b)
		}
	}
	for s := range parent {
		parent[s] = root(int32(s))
	}
	return parent
}
