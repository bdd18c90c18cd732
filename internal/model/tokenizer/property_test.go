package tokenizer

import (
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func TestMain(m *testing.M) {
	// A default that -rapid.seed overrides.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func loadTiny(t testing.TB, name string) *Tokenizer {
	return findCase(t, "tiny", name).gather(t).load(t)
}

// oneOfEachKind names tiny WordPiece, BPE and Unigram tokenizers.
var oneOfEachKind = []string{"added token options", "like ModernBERT", "like DeBERTa-v3"}

func TestPairCutsTheLongerSentenceFirst(t *testing.T) {
	for name, left := range map[string]bool{"vocab.txt": false, "saved padding and left truncation": true} {
		tok := loadTiny(t, name)
		rapid.Check(t, func(t *rapid.T) {
			sentence := rapid.SliceOfN(rapid.Int32Range(10, 99), 0, 30)
			a, b, limit := sentence.Draw(t, "a"), sentence.Draw(t, "b"), rapid.IntRange(-1, 50).Draw(t, "limit")
			drop := func(ids []int32) []int32 {
				if left {
					return ids[1:]
				}
				return ids[:len(ids)-1]
			}
			keptA, keptB := a, b
			for limit > 0 && len(keptA)+len(keptB) > max(limit-3, 0) {
				if len(keptA) > len(keptB) || (len(keptA) == len(keptB) && len(a) <= len(b)) {
					keptA = drop(keptA)
				} else {
					keptB = drop(keptB)
				}
			}
			want := slices.Concat([]int32{2}, keptA, []int32{3}, keptB, []int32{3})
			wantTypes := slices.Concat(make([]int32, len(keptA)+2), slices.Repeat([]int32{1}, len(keptB)+1))
			got := tok.Pair(a, b, limit)
			if !slices.Equal(got.IDs, want) || !slices.Equal(got.TypeIDs, wantTypes) ||
				got.Truncated != (len(want) < len(a)+len(b)+3) {
				t.Fatalf("got %v, want %v and %v", got, want, wantTypes)
			}
			single := tok.Single(a, limit)
			if length, truncated := tok.SingleLength(len(a), limit); length != len(single.IDs) || truncated != single.Truncated {
				t.Fatalf("SingleLength = %d, %v for %v", length, truncated, single)
			}
		})
	}
}

func TestLengthsDoNotAllocate(t *testing.T) {
	tok := loadTiny(t, "vocab.txt")
	if n := testing.AllocsPerRun(10, func() { tok.SingleLength(600, 512) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestByteLevelLosesNothing(t *testing.T) {
	c := findCase(t, "tiny", "vocab.json")
	var vocab vocabSpec
	testenv.Check(t, vocab.UnmarshalJSON(c.Files[vocabJSONFile]))
	spelling := map[int32][]byte{}
	for _, e := range vocab.entries {
		for _, r := range e.token {
			spelling[e.id] = append(spelling[e.id], byte(slices.Index(byteCharacters[:], r)))
		}
	}
	tok, texts := c.gather(t).load(t), seededTexts(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(texts).Draw(t, "seeded") + rapid.String().Draw(t, "any")
		var spelled []byte
		for _, id := range tok.Tokens(text) {
			spelled = append(spelled, spelling[id]...)
		}
		if string(spelled) != text {
			t.Fatalf("the tokens spell %q", spelled)
		}
	})
}

func TestUnigramFindsTheBestSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.MapOf(rapid.StringMatching("[ab]{2,4}"), rapid.IntRange(-20, -1)).Draw(t, "scores")
		scores["a"], scores["b"] = -5, -7
		spec, tokens := modelSpec{UnkID: new(int32(0))}, []string{"?"}
		for token := range scores {
			tokens = append(tokens, token)
		}
		slices.Sort(tokens)
		for id, token := range tokens {
			spec.Vocab.entries = append(spec.Vocab.entries, entry{token, int32(id)})
			spec.Vocab.scores = append(spec.Vocab.scores, float64(scores[token]))
		}
		m, err := newUnigram(&spec, newTrie(spec.Vocab.entries))
		testenv.Check(t, err)
		word := rapid.StringMatching("[ab]{1,10}").Draw(t, "word")
		spelled, total := "", 0
		for _, id := range m.appendIDs(nil, word, new(scratch)) {
			spelled, total = spelled+tokens[id], total+scores[tokens[id]]
		}
		if best := bestOfAllSplits(word, scores); spelled != word || total != best {
			t.Fatalf("%q scores %d, but the best split scores %d", spelled, total, best)
		}
	})
}

func bestOfAllSplits(word string, scores map[string]int) int {
	if word == "" {
		return 0
	}
	var totals []int
	for token, score := range scores {
		if rest, ok := strings.CutPrefix(word, token); ok {
			totals = append(totals, score+bestOfAllSplits(rest, scores))
		}
	}
	return slices.Max(totals)
}

// On short text in characters that every Unicode version has, the normal forms are the standard ones.
func TestNormalFormsMatchTheStandard(t *testing.T) {
	loadUnicode()
	old := &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 'a', Hi: 'e', Stride: 1}, {Lo: 0xC0, Hi: 0xFF, Stride: 1}, {Lo: 0x300, Hi: 0x345, Stride: 1},
		{Lo: 0x1100, Hi: 0x1102, Stride: 1}, {Lo: 0x1161, Hi: 0x1163, Stride: 1}, {Lo: 0x11A8, Hi: 0x11AA, Stride: 1},
		{Lo: 0x1EA0, Hi: 0x1EC7, Stride: 1}, {Lo: 0xFB00, Hi: 0xFB04, Stride: 1},
	}}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom(nil, old), 0, 12, -1).Draw(t, "text")
		for form, ours := range map[norm.Form]normalizer{norm.NFC: nfc, norm.NFD: nfd, norm.NFKC: nfkc, norm.NFKD: nfkd} {
			if got, want := ours(text), form.String(text); got != want {
				t.Fatalf("form %d: got %+q, want %+q", form, got, want)
			}
		}
	})
}

func TestTokensIsSafeForConcurrentUse(t *testing.T) {
	texts := seededTexts(t)
	var group sync.WaitGroup
	for _, name := range oneOfEachKind {
		tok, want := loadTiny(t, name), strings.Fields(findCase(t, "tiny", name).Digests["seeded"])
		for range 4 {
			group.Go(func() {
				checkDigests(t, name, want, texts, seededChunk, func(text string) []byte { return packIDs(tok.Tokens(text)) })
			})
		}
	}
	group.Wait()
}

// Quadratic work on these texts would outlast the test run.
func TestMegabyteWords(t *testing.T) {
	const repeats = 1 << 19
	tests := []struct {
		tokenizer, unit string
		tokens          int
	}{
		{"vocab.txt", "ab", 1},
		{"vocab.txt", "\u0301\u0323", 0},
		{"vocab.txt", "[SEP]", repeats},
		{"vocab.json", "ab", repeats},
		{"vocab.json", "  ", repeats},
		{"like ModernBERT", "\u0301\u0323", 4 * repeats},
		{"like DeBERTa-v3", "😀", 2},
		{"Unigram with byte fallback", "\x01\x02", 2*repeats + 1},
	}
	for _, test := range tests {
		if got := loadTiny(t, test.tokenizer).Tokens(strings.Repeat(test.unit, repeats)); len(got) != test.tokens {
			t.Errorf("%s on %+q: %d tokens, want %d", test.tokenizer, test.unit, len(got), test.tokens)
		}
	}
}
