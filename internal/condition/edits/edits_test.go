package edits

import (
	"slices"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

// Each sentence has the text that it must become, or "" if it must be skipped.
var expected = map[string][][2]string{
	"test_case": {
		{"Where is Paris?", "where is paris?"}, {"где вокзал?", "Где вокзал?"},
		{"Can the US help?", ""}, {"It gives 5 MW.", ""}, {"车站在哪里？", ""},
	},
	"test_punctuation": {
		{"The shop is open.", "The shop is open"}, {"Why is it open ?", "Why is it open"},
		{"You sold it?", "You sold it ?"}, {"Está abierto ?", "Está abierto?"}, {"店は開いている。", "店は開いている"},
		{"how do I pay", "how do I pay?"}, {"And then...", ""},
	},
	"test_typo": {{"How do you spell government?", ""}, {"La question est dans le message.", ""}},
	"test_contraction": {
		{"They do not like it.", "They don't like it."}, {"I do n't have it .", "I do not have it ."},
		{"We won’t go there.", "We will not go there."}, {"I ca n't see it", "I cannot see it"},
		{"What is the time?", "What's the time?"}, {"I 'm at home .", "I am at home ."},
		{"Why don't they go?", ""}, {"It's been sold.", ""}, {"That was who I am.", ""},
	},
	"test_number_form": {
		{"It took 3 days.", "It took three days."}, {"She has three cats.", "She has 3 cats."},
		{"The Xbox 2 games are old.", ""}, {"It took twenty two days.", ""}, {"It took 2.5 days.", ""},
	},
	"test_negation": {
		{"The shop was closed.", "The shop was not closed."}, {"He ca n't swim .", "He can swim ."},
		{"Why do people lie?", "Why do people not lie?"}, {"Why isn't it open?", "Why is it open?"},
		{"Isn't it open?", ""}, {"Is it closed?", ""}, {"It is open, isn't it?", ""}, {"He may not come.", ""},
		{"He asked whether it was closed.", ""}, {"It is not only big.", ""},
	},
	"test_number": {
		{"It costs $25.", "It costs $55."}, {"It rose 1.5 %.", "It rose 4.5 %."},
		{"What is the best phone in 2016?", ""}, {"The two sides met.", ""}, {"It is Black Friday.", ""},
		{"I have 2 kids. How do I pay?", ""},
	},
	"test_name": {
		{"He read the New York Times.", ""}, {"Is a city like Paris safe?", ""},
		{"Is Donald trump intelligent?", ""},
	},
	"test_swap": {
		{"How do I fly from New York to Rome?", "How do I fly from Rome to New York?"},
		{"Why is Go faster than Python ?", "Why is Python faster than Go ?"},
		{"Oracle bought Sun in 2010.", "Sun bought Oracle in 2010."},
		{"How far is the drive from Rome to Paris?", ""}, {"It is for Ann and Bob.", ""},
		{"Is Go faster than Python?", ""}, {"They change from time to time.", ""},
		{"It raised money from 1987 to 1995.", ""}, {"What can move faster than light?", ""},
	},
	"test_antonym": {
		{"Take it before you eat.", "Take it after you eat."}, {"It is a cheap car.", "It is an expensive car."},
		{"Is it legal to park?", ""}, {"It is more or less done.", ""}, {"They look after him.", ""},
	},
}

func TestEdits(t *testing.T) {
	for _, edit := range All {
		for _, want := range expected[edit.Key] {
			if got, ok := edit.Apply(want[0]); got != want[1] || ok != (got != "") {
				t.Errorf("%s of %q = %q, %v, want %q", edit.Key, want[0], got, ok, want[1])
			}
		}
	}
}

func TestNamesAreExchangedWhole(t *testing.T) {
	for text, kept := range map[string]string{
		"He lives in Los Angeles": "He lives in ", "It was said by John Smith": "It was said by ",
		"It was said by Mr. Jones": "It was said by Mr. ",
	} {
		got, _ := inEnglish(changeName)(text)
		others := slices.Concat(otherMen, surnames, namesByFirstWord["paris"][0].group)
		if !slices.ContainsFunc(others, func(name string) bool { return got == kept+name }) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func init() { testenv.SeedProperties() }

func TestEditsSurviveAnyText(t *testing.T) {
	pieces := []string{
		" ", " ", " ", "the ", "is ", "not ", "n't ", "'s ", "from ", "to ", "move ", "Paris", "New ", "Mr", ".", "?",
		"3", "two ", "days ", "$", "’", "İ", "é", "more ", "than ", "Why ", "because ", "I ", "am ", "bought ",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14).Draw(t, "pieces") {
			text += piece
		}
		for _, edit := range All {
			got, ok := edit.Apply(text)
			if again, _ := edit.Apply(text); again != got || ok && got == text || !utf8.ValidString(got) {
				t.Fatalf("%s of %q gave %q, then %q", edit.Key, text, got, again)
			}
		}
		if differences := Compare(text, text); differences != (Differences{}) {
			t.Fatalf("%q differs from itself: %+v", text, differences)
		}
	})
}

func TestIsEnglish(t *testing.T) {
	if !IsEnglish([]string{"Where is my order?", "Cancel my plan", "Hola"}) || IsEnglish(nil) {
		t.Error("English was missed, or found in nothing")
	}
	for _, text := range []string{
		"Was ist das für ein Problem?", "Het is niet of dat kan.", "¿Has visto a Juan en la casa?", "Где the вокзал?",
		"Il a dit que le train est parti.", "To nie jest to samo.", "车站在哪里？",
	} {
		if IsEnglish([]string{text}) {
			t.Errorf("%q was taken for English", text)
		}
	}
}

func TestCompare(t *testing.T) {
	for texts, want := range map[[2]string]Differences{
		{"I do n't like it", "I like it"}:                     {Negation: true},
		{"I don't like it", "I never liked it"}:               {},
		{"It took 3 days", "Three days passed"}:               {},
		{"It costs 1,000", "It costs 1000"}:                   {},
		{"It took 3 days", "It took 4 days"}:                  {Number: true},
		{"We met on Monday", "We met on Friday"}:              {Number: true},
		{"We met in Oslo", "We met in Bergen"}:                {Name: true},
		{"Tell me of Oslo's port", "Describe the oslo docks"}: {},
	} {
		if got := Compare(texts[0], texts[1]); got != want {
			t.Errorf("Compare(%q) = %+v, want %+v", texts, got, want)
		}
	}
}
