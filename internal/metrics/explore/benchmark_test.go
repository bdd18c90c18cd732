package explore

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"parascope/internal/dataset"
)

// largeDataset has 400,000 pairs of distinct sentences of about eleven words, with three extra columns.
func largeDataset(b *testing.B) *dataset.Dataset {
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("the What is how do I best way to rice")
	for len(words) < 50_000 {
		word := make([]byte, 3+random.IntN(7))
		for i := range word {
			word[i] = "eeettaaooiinnsshrdlcumwfgypb"[random.IntN(28)]
		}
		words = append(words, string(word))
	}
	ranks := rand.NewZipf(random, 1.1, 2, uint64(len(words)-1))
	sentence := func() string {
		picked := make([]string, 4+random.IntN(15))
		for i := range picked {
			picked[i] = words[ranks.Uint64()]
		}
		return strings.Join(picked, " ") + "?"
	}
	rows := make([][]string, 400_000)
	for i := range rows {
		rows[i] = []string{
			sentence(), sentence(), fmt.Sprint(random.IntN(2)), fmt.Sprint(i), words[ranks.Uint64()],
			fmt.Sprint(random.Float32()),
		}
	}
	return readPairs(b, "large.csv", []string{"id", "topic", "similarity"}, rows...)
}

func BenchmarkLargeDataset(b *testing.B) {
	data, random := largeDataset(b), rand.New(rand.NewPCG(2, 2))
	ix, side, other := NewIndex(data), scoreWith(data, 0.5, random.Float64), scoreWith(data, 0.5, random.Float64)
	ix.Warm()
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
	run("first Facets", func() { NewIndex(data).Facets() })
	run("first search", func() { NewIndex(data).text() })
	run("first Profile", func() { ix.buildProfile() })
	run("Slices", func() { ix.Slices(side) })
	for _, query := range []string{
		"outcome=all", "outcome=wrong", "outcome=broken", "outcome=both_orders&sort=-gap", "outcome=both_orders&sort=length",
		"outcome=identical&slice=length=20 to 29 words", "q=rice", "q=absent", "q=what is the best way",
		"outcome=both_orders&q=the e t a o i n s",
	} {
		q := parse(b, query)
		q.Offset = 100_000
		run(query, func() {
			if _, err := ix.Find(side, &other, q); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func BenchmarkMarkWordsOfAMegabyte(b *testing.B) {
	first, second := hugePair()
	first, second = unbracket(first), unbracket(second)
	for b.Loop() {
		MarkWords(first, second)
	}
}
