package explore

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func bracketed(spans []Span) string {
	var text strings.Builder
	for _, span := range spans {
		if span.Differs {
			text.WriteString("[" + span.Text + "]")
		} else {
			text.WriteString(span.Text)
		}
	}
	return text.String()
}

var unbracket = strings.NewReplacer("[", "", "]", "").Replace

func TestMarkWords(t *testing.T) {
	for _, want := range [][2]string{
		{"Is the lab open [now]?", "Is the lab open [today]?"},
		{"Flights from [Oslo] to [Rome]", "Flights from [Rome] to [Oslo]"},
		{"Can a [bad] person become [good]?", "Can a [good] person become [bad]?"},
		{"I [really don't] know", "I  know[!]"},
		{"[The] end", "[the] end"},
		{"我想吃[米饭]。", "我想吃[面]。"},
		{"ฉัน[กิน]", "ฉัน[ดู]"},
		{"Hi [👩‍👩‍👧 cafe\u0301]", "Hi [👩‍👩‍👦 cafe]"},
		{"same words", "same words"},
		{"", "[all new]"},
	} {
		a, b := MarkWords(unbracket(want[0]), unbracket(want[1]))
		if got := [2]string{bracketed(a), bracketed(b)}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSpansJoinBackToTheSentence(t *testing.T) {
	pieces := []string{"a", "b", "word", " ", "\n", "'", "’", "米", "\u0301", "\u200d", "👍", "\xff", "\xe2", "\x00", "."}
	random := rand.New(rand.NewPCG(7, 8))
	for range 3000 {
		var texts [2]string
		for range random.IntN(24) {
			texts[random.IntN(2)] += pieces[random.IntN(len(pieces))]
		}
		a, b := MarkWords(texts[0], texts[1])
		got := [2]string{bracketed(a), bracketed(b)}
		if unbracket(got[0]) != texts[0] || unbracket(got[1]) != texts[1] || strings.Contains(got[0]+" "+got[1], "[]") {
			t.Fatalf("%q gave %q", texts, got)
		}
	}
}

// hugePair swaps two words that lie nearly a megabyte apart.
func hugePair() (a, b string) {
	var middle strings.Builder
	for i := 0; middle.Len() < 1<<20; i++ {
		fmt.Fprintf(&middle, " w%d", i%5000)
	}
	return "From [Oslo]" + middle.String() + " [Rome].", "From [Rome]" + middle.String() + " [Oslo]."
}

func TestAHugeSentenceStillShowsASwap(t *testing.T) {
	wantA, wantB := hugePair()
	if a, b := MarkWords(unbracket(wantA), unbracket(wantB)); bracketed(a) != wantA || bracketed(b) != wantB {
		t.Errorf("got %d and %d spans, want 5 each", len(a), len(b))
	}
}
