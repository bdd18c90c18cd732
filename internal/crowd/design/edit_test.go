package design

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/testenv"
)

func TestAVariantMustDifferFromTheBaseline(t *testing.T) {
	d := Blank()
	if err := d.SetVariant("", Variant{Name: "Same", PerPrompt: 2}); fault.KindOf(err) != fault.Invalid {
		t.Errorf("the baseline's own value gives %v", err)
	}
	if err := d.SetVariant("Absent", Variant{Name: "One", PerPrompt: 1}); fault.KindOf(err) != fault.NotFound {
		t.Errorf("an unknown name gives %v", err)
	}
	for _, name := range []string{"", "One"} { // added, and then replaced
		testenv.Check(t, d.SetVariant(name, Variant{Name: "One" + name, PerPrompt: 1}))
	}
	if all := d.Conditions(); len(all) != 2 || all[1].Name != "OneOne" || all[1].Change != "per_prompt" {
		t.Errorf("the conditions are %+v", all)
	}
}

func TestConditionsFollowTheirDomain(t *testing.T) {
	d := Blank()
	d.SetDomain("", Domain{Name: "chat"})
	d.SetDomain("", Domain{Name: "spare"})
	d.Variants = []Variant{{Name: "Chat", Domain: "chat"}}
	d.SetDomain("chat", Domain{Name: "talk"})
	d.SetDomain("general", Domain{Name: "news"})
	if err := d.Clean(); err != nil || d.Baseline.Domain != "news" || d.Variants[0].Domain != "talk" {
		t.Fatalf("the design is %+v (%v)", d, err)
	}
	if err := d.RemoveDomain("talk"); fault.KindOf(err) != fault.Conflict {
		t.Errorf("removing a domain in use gives %v", err)
	}
	if err := d.RemoveDomain("spare"); err != nil || len(d.Domains) != 2 || d.Domain("spare") != nil {
		t.Errorf("the domains are %+v (%v)", d.Domains, err)
	}
}

func TestPromptsKeepTheirAnswers(t *testing.T) {
	domain := Domain{Prompts: []Prompt{{"Who?", "Ann"}, {"When?", "Now"}}}
	domain.SetPrompts([]Prompt{{"WHO?", ""}, {"When?", "Later"}, {"Why?", ""}}, "a list")
	want := []Prompt{{"WHO?", "Ann"}, {"When?", "Later"}, {"Why?", ""}}
	for _, stale := range [][]Prompt{want[:2], {{"WHO?", "x"}, {"Why?", "x"}, {"When?", "x"}}} {
		if err := domain.SetAnswers(stale); fault.KindOf(err) != fault.Conflict || !slices.Equal(domain.Prompts, want) {
			t.Errorf("answers to %v give %v, and leave %v", stale, err, domain.Prompts)
		}
	}
	want[2].Answer = "Because"
	if err := domain.SetAnswers(want); err != nil || !slices.Equal(domain.Prompts, want) {
		t.Errorf("the prompts are %v (%v)", domain.Prompts, err)
	}
}

func TestDrawSaysWhatItDid(t *testing.T) {
	corpus := []Prompt{{Text: "one"}, {Text: "two words"}, {Text: "ONE"}, {Text: "here are three"}}
	const leftOut = " Left out, as repeats or over 1,000 characters: 1."
	for size, want := range map[int]string{
		0: "3 All of a.txt.", 3: "3 All of a.txt.",
		2: "2 Drawn with the seed 7 from the 3 sentences of a.txt, which have 2.0 words on average.",
	} {
		if prompts, account, err := Draw(corpus, "a.txt", size, 7); fmt.Sprint(len(prompts), " ", account) != want+leftOut {
			t.Errorf("size %d gives %v, %q and %v", size, prompts, account, err)
		}
	}
	large := make([]Prompt, MaxPrompts+1)
	if _, _, err := Draw(large, "a.txt", 0, 0); err == nil || !strings.Contains(err.Error(), "holds no sentence") {
		t.Errorf("empty sentences give %v", err)
	}
	for i := range large {
		large[i].Text = fmt.Sprint(i)
	}
	if _, _, err := Draw(large, "a.txt", 0, 0); err == nil || !strings.Contains(err.Error(), "up to 2,000") {
		t.Errorf("too many sentences give %v", err)
	}
}
