package condition

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// linked has sentences of the form given, with a number in each, and pairs that share many of them.
func linked(pairs int, form string) *dataset.Dataset {
	random, data := rand.New(rand.NewPCG(1, 2)), &dataset.Dataset{}
	for i := range pairs {
		data.Sentences = append(data.Sentences, fmt.Sprintf(form, i+2))
		data.Pairs = append(data.Pairs, dataset.Pair{A: int32(i), B: int32(random.IntN(pairs) / 40)})
	}
	return data
}

const english = "The company does not expect to sell more than %d cars in London before the summer."

func casesAsText(suite Suite) map[string][][2]string {
	sentences, texts := suite.Sentences(), map[string][][2]string{}
	for name, list := range suite.Unscored().Cases {
		for _, c := range list.Cases {
			texts[name] = append(texts[name], [2]string{sentences[c.A], sentences[c.B]})
		}
	}
	return texts
}

func TestTestsAreBoundedAndDependOnTheTextAlone(t *testing.T) {
	data, choice := linked(3000, english), Choice{}.WithDefaults()
	suite := NewSuite(data, choice)
	if added := len(suite.Inputs().List) - len(NewSuite(data, nil).Inputs().List); added < 1000 || added > 4000 {
		t.Errorf("the tests add %d inputs", added)
	}
	through := map[int32]int{}
	for _, chain := range suite.Unscored().Chains() {
		if through[chain[0].B]++; through[chain[0].B] > 10 || chain[0].A == chain[1].B || chain[0].B != chain[1].A {
			t.Fatalf("%v is one of %d chains through its sentence", chain, through[chain[0].B])
		}
	}

	turned, last := &dataset.Dataset{Sentences: slices.Clone(data.Sentences)}, int32(len(data.Sentences)-1)
	slices.Reverse(turned.Sentences)
	for _, pair := range slices.Backward(data.Pairs) {
		turned.Pairs = append(turned.Pairs, dataset.Pair{A: last - pair.B, B: last - pair.A})
	}
	if cases := casesAsText(suite); len(through) == 0 || !reflect.DeepEqual(cases, casesAsText(NewSuite(turned, choice))) {
		t.Error("the cases change with the order of the rows")
	}
}

func TestATestThatNeedsEnglishSaysSo(t *testing.T) {
	scores := NewSuite(linked(100, "Die Firma verkauft im Sommer nicht mehr als %d Autos."),
		Choice{}.WithDefaults()).Unscored()
	summary := metrics.In(metrics.TestsTable).Summarize(metrics.Side{Scores: scores})
	if summary.Undefined["test_negation"] != "this test needs English text" || summary.Metrics["test_punctuation"] == nil {
		t.Errorf("undefined: %v", summary.Undefined)
	}
}

func BenchmarkGenerateTests(b *testing.B) {
	data := linked(400_000, "What is the best way to learn how question %d can be answered well and quickly?")
	for b.Loop() {
		NewSuite(data, Choice{}.WithDefaults())
	}
}
