package explore

// maxAlignedCells bounds the table of an exact alignment: about 1,000 words against 1,000.
const maxAlignedCells = 1 << 20

// Span is a stretch of a sentence.
type Span struct {
	Text    string `json:"text"`
	Differs bool   `json:"differs"`
}

// MarkWords cuts two sentences into spans, marking the words and symbols that the other lacks or has elsewhere.
// Each sentence's spans join back to exactly that sentence.
func MarkWords(a, b string) (inA, inB []Span) {
	ids := map[string]int{}
	first, second := splitTokens(a, ids), splitTokens(b, ids)
	restA, restB := first, second
	for len(restA) > 0 && len(restB) > 0 && restA[0].id == restB[0].id {
		restA, restB = restA[1:], restB[1:]
	}
	for len(restA) > 0 && len(restB) > 0 && restA[len(restA)-1].id == restB[len(restB)-1].id {
		restA, restB = restA[:len(restA)-1], restB[:len(restB)-1]
	}
	for _, rest := range [][]token{restA, restB} {
		for i := range rest {
			rest[i].differs = true
		}
	}
	if len(restA)*len(restB) <= maxAlignedCells {
		unmarkAligned(restA, restB)
	} else {
		unmarkSharedBigrams(restA, restB)
		unmarkSharedBigrams(restB, restA)
	}
	return joinTokens(a, first), joinTokens(b, second)
}

// token is a word or a symbol. Equal ones share an id.
type token struct {
	id, start, end int
	differs        bool
}

func splitTokens(sentence string, ids map[string]int) []token {
	var tokens []token
	for text, at := []byte(sentence), 0; at < len(text); {
		size, kind := firstToken(text[at:])
		if kind != spaceToken {
			id, known := ids[sentence[at:at+size]]
			if !known {
				id = len(ids)
				ids[sentence[at:at+size]] = id
			}
			tokens = append(tokens, token{id: id, start: at, end: at + size})
		}
		at += size
	}
	return tokens
}

// unmarkAligned clears a longest common subsequence. Among those it takes the one that sets most other words
// opposite each other, so that "from A to B" against "from B to A" marks A and B. go-diff would mark "A to".
func unmarkAligned(a, b []token) {
	match, width := int32(min(len(a), len(b))+1), len(b)+1
	gain := func(i, j int) int32 {
		if a[i].id == b[j].id {
			return match
		}
		return 1
	}
	best := make([]int32, (len(a)+1)*width) // at i*width+j, for a[i:] and b[j:]
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			at := i*width + j
			best[at] = max(best[at+width+1]+gain(i, j), best[at+width], best[at+1])
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; best[at] {
		case best[at+width+1] + gain(i, j):
			a[i].differs = a[i].id != b[j].id
			b[j].differs = a[i].differs
			i, j = i+1, j+1
		case best[at+width]:
			i++
		default:
			j++
		}
	}
}

// unmarkSharedBigrams clears the words that keep a neighbour in the other text. It takes linear time,
// and still shows a word that has moved.
func unmarkSharedBigrams(own, other []token) {
	unused := map[[2]int]int{}
	for i := 1; i < len(other); i++ {
		unused[[2]int{other[i-1].id, other[i].id}]++
	}
	for i := 1; i < len(own); i++ {
		if bigram := [2]int{own[i-1].id, own[i].id}; unused[bigram] > 0 {
			unused[bigram]--
			own[i-1].differs, own[i].differs = false, false
		}
	}
}

// joinTokens marks a space only between two marked tokens.
func joinTokens(sentence string, tokens []token) []Span {
	spans, done := []Span{}, 0
	cut := func(end int, differs bool) {
		if end > done {
			spans, done = append(spans, Span{sentence[done:end], differs}), end
		}
	}
	for i, t := range tokens {
		if t.differs && (i == 0 || !tokens[i-1].differs) {
			cut(t.start, false)
		}
		if t.differs && (i == len(tokens)-1 || !tokens[i+1].differs) {
			cut(t.end, true)
		}
	}
	cut(len(sentence), false)
	return spans
}
