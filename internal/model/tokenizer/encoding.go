package tokenizer

// Encoding is one model input. It is never padded.
type Encoding struct {
	IDs, TypeIDs []int32
	Truncated    bool
}

// Pair joins two results of Tokens with the special tokens, and cuts the longer sentence first
// until the whole fits in maxLength. A maxLength of 0 or less sets no limit. Special tokens are never cut.
func (t *Tokenizer) Pair(a, b []int32, maxLength int) Encoding {
	keepA, keepB := longestFirst(len(a), len(b), t.pair.room(maxLength))
	encoding := t.pair.fill(t.cut(a, keepA), t.cut(b, keepB))
	encoding.Truncated = keepA < len(a) || keepB < len(b)
	return encoding
}

// Single is Pair for one sentence.
func (t *Tokenizer) Single(a []int32, maxLength int) Encoding {
	keep := min(len(a), t.single.room(maxLength))
	encoding := t.single.fill(t.cut(a, keep), nil)
	encoding.Truncated = keep < len(a)
	return encoding
}

// SingleLength returns the length of what Single gives for a sentence of a tokens.
func (t *Tokenizer) SingleLength(a, maxLength int) (length int, truncated bool) {
	keep := min(a, t.single.room(maxLength))
	return keep + t.single.specials, keep < a
}

// SpecialTokens returns how many ids Pair, or else Single, adds to the sentences.
func (t *Tokenizer) SpecialTokens(pair bool) int {
	if pair {
		return t.pair.specials
	}
	return t.single.specials
}

func (t *Tokenizer) cut(ids []int32, keep int) []int32 {
	if t.truncateLeft {
		return ids[len(ids)-keep:]
	}
	return ids[:keep]
}

// longestFirst shares room between two sentences. When both must be cut, an odd place goes to
// the one that was longer, and to the second if they were equal.
func longestFirst(a, b, room int) (keepA, keepB int) {
	switch {
	case a+b <= room:
		return a, b
	case a > b:
		keepB = min(b, room/2)
		return room - keepB, keepB
	default:
		keepA = min(a, room/2)
		return keepA, room - keepA
	}
}
