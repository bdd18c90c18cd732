package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

type textPair struct {
	a, b  string
	label Label
}

func textPairs(d *Dataset) (pairs []textPair) {
	for _, pair := range d.Pairs {
		pairs = append(pairs, textPair{d.Sentences[pair.A], d.Sentences[pair.B], pair.Label})
	}
	return pairs
}

// drawDataset joins a few parts whose column "row" numbers all the pairs. Their sentences often meet.
func drawDataset(t *rapid.T) *Dataset {
	var parts []*Dataset
	pool, row := rapid.IntRange(0, rapid.IntRange(0, 30).Draw(t, "pool")), 0
	for p := range rapid.IntRange(1, 3).Draw(t, "parts") {
		part, sentences := &Dataset{Extra: []Column{{Name: "row"}}}, newSentenceSet()
		for range rapid.IntRange(1, 5).Draw(t, "pairs") {
			a, b := sentences.add(strconv.Itoa(pool.Draw(t, "a"))), sentences.add(strconv.Itoa(pool.Draw(t, "b")))
			part.Pairs = append(part.Pairs, Pair{a, b, Label(rapid.IntRange(-1, 1).Draw(t, "label"))})
			part.Extra[0].add(strconv.Itoa(row))
			row++
		}
		part.Sentences, part.Parts = sentences.sentences, []Part{{strconv.Itoa(p), len(part.Pairs)}}
		parts = append(parts, part)
	}
	return Concat(parts...)
}

func checkParts(t *rapid.T, d *Dataset) {
	checkInvariants(t, d)
	pairs := 0
	for _, part := range d.Parts {
		if pairs += part.Pairs; part.Pairs == 0 {
			t.Fatalf("the part %q is empty", part.Name)
		}
	}
	if pairs != len(d.Pairs) {
		t.Fatalf("the parts %v do not add up to %d", d.Parts, len(d.Pairs))
	}
}

func TestAugmentAddsExactlyWhatIsMissing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, recipe := drawDataset(t),
			Recipe{Reversed: rapid.Bool().Draw(t, "reversed"), Identical: rapid.Bool().Draw(t, "identical")}
		before := textPairs(d)
		want := slices.Clone(before)
		has := func(a, b string) bool {
			return slices.ContainsFunc(before, func(p textPair) bool { return p.a == a && p.b == b })
		}
		for _, p := range before {
			if turned := (textPair{p.b, p.a, p.label}); recipe.Reversed && !has(p.b, p.a) && !slices.Contains(want, turned) {
				want = append(want, turned)
			}
		}
		reversed := len(want) - len(before)
		for _, s := range d.Sentences {
			if recipe.Identical && !has(s, s) {
				want = append(want, textPair{s, s, Paraphrase})
			}
		}

		got, err := d.Augment(recipe)
		if err != nil || !slices.Equal(textPairs(got.Training), want) || got.Reversed != reversed ||
			got.Identical != len(want)-len(before)-reversed {
			t.Fatalf("got %v, %+v, %v; want %v", textPairs(got.Training), got, err, want)
		}
		checkParts(t, got.Training)
		if again, _ := got.Training.Augment(recipe); again.Reversed+again.Identical > 0 ||
			!slices.Equal(textPairs(d), before) {
			t.Fatal("a second pass added pairs, or the first changed its input")
		}
	})
}

// cleanSizes tries every subset of the pairs, and returns the sizes of those that share no sentence with the rest.
func cleanSizes(d *Dataset) map[int]bool {
	sizes := map[int]bool{}
	for subset := 1; subset < 1<<len(d.Pairs)-1; subset++ {
		var used [2]uint64
		size := 0
		for i, pair := range d.Pairs {
			used[subset>>i&1] |= 1<<pair.A | 1<<pair.B
			size += subset >> i & 1
		}
		if used[0]&used[1] == 0 {
			sizes[size] = true
		}
	}
	return sizes
}

func TestASplitIsCleanOrSaysWhatItCanGive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDataset(t)
		share, seed := float64(rapid.IntRange(1, 99).Draw(t, "percent"))/100, rapid.Uint64().Draw(t, "seed")
		wanted, possible := heldOutSize(share, len(d.Pairs)), cleanSizes(d)
		training, heldOut, err := d.Split(share, seed)
		if refusal, refused := errors.AsType[*SplitError](err); refused {
			if possible[wanted-1] || possible[wanted] || possible[wanted+1] ||
				(len(possible) > 0) != (len(refusal.Possible) > 0) {
				t.Fatalf("refused with %+v, though %v can be held out", refusal, possible)
			}
			for i, fraction := range refusal.Fractions() {
				offered, _ := strconv.ParseFloat(fraction, 64)
				if _, held, err := d.Split(offered, seed); err != nil || abs(len(held.Pairs)-refusal.Possible[i]) > 1 {
					t.Fatalf("the offer of %s does not hold: %v", fraction, err)
				}
			}
			return
		}
		if err != nil || abs(len(heldOut.Pairs)-wanted) > 1 || len(training.Pairs) == 0 || len(heldOut.Pairs) == 0 {
			t.Fatalf("held out %v for %d: %v", heldOut, wanted, err)
		}

		all, seen := textPairs(d), map[int]bool{}
		for _, side := range []*Dataset{training, heldOut} {
			checkParts(t, side)
			last := -1
			for i, pair := range textPairs(side) {
				row, _ := strconv.Atoi(side.Extra[0].Value(i))
				if all[row] != pair || row <= last || seen[row] {
					t.Fatalf("row %d became %v, after row %d", row, pair, last)
				}
				last, seen[row] = row, true
			}
		}
		grown, err := d.Augment(Recipe{Reversed: true, Identical: true, Split: share, Seed: seed})
		if err != nil || len(seen) != len(all) || grown.HeldOut.Hash() != heldOut.Hash() {
			t.Fatalf("pairs were lost, or the held-out side depends on more than the seed: %v", err)
		}
		for _, sentence := range heldOut.Sentences {
			if slices.Contains(training.Sentences, sentence) || slices.Contains(grown.Training.Sentences, sentence) {
				t.Fatalf("%q is on both sides", sentence)
			}
		}
	})
}

func abs(n int) int { return max(n, -n) }

// A recorded seed must give the same split in every later release.
func TestSeedsGiveDifferentSplitsThatStayTheSame(t *testing.T) {
	var table strings.Builder
	table.WriteString("sentence1,sentence2,row\n")
	for i := range 20 {
		fmt.Fprintf(&table, "left %d,right %d,%d\n", i, i, i)
	}
	d := mustRead(t, table.String(), Options{Columns: []string{"1", "2"}})
	for seed, want := range []string{"5 13 14 18", "2 9 13 15"} {
		_, heldOut, err := d.Split(0.2, uint64(seed))
		testenv.Check(t, err)
		var rows []string
		for i := range heldOut.Pairs {
			rows = append(rows, heldOut.Extra[0].Value(i))
		}
		if got := strings.Join(rows, " "); got != want {
			t.Errorf("seed %d holds out %s, want %s", seed, got, want)
		}
	}
}
