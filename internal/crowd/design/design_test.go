package design

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/pay"
	"parascope/internal/testenv"
)

func TestTheTemplateIsThePapersExperiment(t *testing.T) {
	d := Paper()
	if gaps := d.Gaps(); len(gaps) > 0 {
		t.Fatal(gaps)
	}
	var got []string
	for _, c := range d.Conditions() {
		got = append(got,
			fmt.Sprintf("%s: %s %s %d %v %v %s", c.Name, c.Examples, c.Bonus, c.PerPrompt, c.Chain, c.Answers, c.Domain))
		if len(c.Material.Prompts) != 20 || c.Paraphrases() != 200 || c.Material.Instructions == "" {
			t.Errorf("%s has %d prompts and %d paraphrases", c.Name, len(c.Material.Prompts), c.Paraphrases())
		}
	}
	want := []string{
		"Baseline: both match 2 false false courses", "Lexical Examples: lexical match 2 false false courses",
		"Mixed Examples: mixed match 2 false false courses", "No Examples: none match 2 false false courses",
		"Novelty Bonus: both novelty 2 false false courses", "No Bonus: both none 2 false false courses",
		"One Paraphrase: both match 1 false false courses", "Chain: both match 2 true false courses",
		"Answers: both match 2 false true courses",
		"advising: both match 2 false false advising", "geoquery: both match 2 false false geoquery",
		"wsj: both match 2 false false wsj", "ubuntu: both match 2 false false ubuntu",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}

	var stored Design
	text, err := json.Marshal(d)
	if err != nil || json.Unmarshal(text, &stored) != nil || stored.Clean() != nil || !reflect.DeepEqual(&stored, d) {
		t.Errorf("storing and cleaning changes the design: %v", err)
	}
}

func TestCleanNamesTheCauseAndThePlace(t *testing.T) {
	for want, spoil := range map[string]func(*Design){
		"has no domain":              func(d *Design) { d.Domains = nil },
		`prompt 3 of "wsj" is empty`: func(d *Design) { d.Domain("wsj").Prompts[2].Text = " \u200b" },
		`prompt 2 of "wsj" has 1001 characters`: func(d *Design) {
			d.Domain("wsj").Prompts[1].Text = strings.Repeat("é", 1001)
		},
		`prompt 5 of "wsj" repeats prompt 4`: func(d *Design) {
			d.Domain("wsj").Prompts[4].Text = "bond  prices barely moved."
		},
		`examples of "wsj" number 1`: func(d *Design) {
			d.Domain("wsj").Demonstrations = EverydayDemonstrations()[:1]
		},
		`"Chain" changes 2 things`:             func(d *Design) { d.Variants[6].PerWorker = 3 },
		`"Chain" changes 0 things`:             func(d *Design) { d.Variants[6].Chain = nil },
		`condition 3, "baseline", is taken`:    func(d *Design) { d.Variants[1].Name = "baseline" },
		`from "law", which is not among`:       func(d *Design) { d.Variants[8].Domain = "law" },
		`the bonus of "Baseline" is "double"`:  func(d *Design) { d.Baseline.Bonus = "double" },
		"shows its own examples, but has none": func(d *Design) { d.Variants[0].Examples = OwnExamples },
		`per prompt of "One Paraphrase" is -1`: func(d *Design) { d.Variants[5].PerPrompt = -1 },
		"of each prompt is 1001":               func(d *Design) { d.Quota = 1001 },
		"the bonus, in cents, is -5":           func(d *Design) { d.Pay.BonusCents = -5 },
		`the currency is "$"`:                  func(d *Design) { d.Pay.Currency = "$" },
		"give an origin on this machine": func(d *Design) {
			d.Recruiting.StandIn = "http://localhost:1; script-src *"
		},
		`check 1, "green", is not among its choic`: func(d *Design) {
			d.Checks = []Check{{"Pick.", []string{"red", "blue"}, "green"}}
		},
	} {
		d := Paper()
		spoil(d)
		if err := d.Clean(); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestADraftMayHaveGaps(t *testing.T) {
	for want, spoil := range map[string]func(*Design){
		`"wsj" has no prompts`:                      func(d *Design) { d.Domain("wsj").Prompts = nil },
		"collect 12, or another multiple of 6":      func(d *Design) { d.Variants[5].PerPrompt = 3 },
		`prompt 2 of "courses" has none`:            func(d *Design) { d.Domains[0].Prompts[1].Answer = "" },
		"its amount is 0":                           func(d *Design) { d.Pay.BonusCents = 0 },
		`"No Bonus" is the same task as "Baseline"`: func(d *Design) { d.Baseline.Bonus = pay.NoBonus },
		`"Chain" is the same task as "Baseline"`: func(d *Design) {
			d.Baseline.PerWorker, d.Variants[6] = 20, Variant{Name: "Chain", PerWorker: 30}
		},
		"need a completion code": func(d *Design) { d.Recruiting.Platform = Prolific },
		"which has closed":       func(d *Design) { d.Recruiting.Platform = Turk },
		"only in pounds or US dollars": func(d *Design) {
			d.Recruiting, d.Pay.Currency = Recruiting{Platform: Prolific, CompletionCode: "C"}, "eur"
		},
	} {
		d := Paper()
		spoil(d)
		testenv.Check(t, d.Clean())
		if gaps := d.Gaps(); len(gaps) != 1 || !strings.Contains(gaps[0], want) {
			t.Errorf("got %q, want %q", gaps, want)
		}
	}
}

func TestEstimate(t *testing.T) {
	d := Paper()
	// 2,600 at 5 cents, and a bonus of 5 in all conditions but one. Twelve need 20 workers each, and One Paraphrase 40.
	if e := d.Estimate(); e.Size != (Size{2600, 280, 13000, 12000}) || e.LeastCents != 13000 || e.MostCents != 25000 {
		t.Errorf("%+v", e)
	}

	// 33 workers write six for 30 cents, and one writes two, for the reward of 25. A third on top is 1,349.95.
	d.Variants, d.Baseline.PerWorker, d.Pay.RewardCents, d.Pay.FeePercent = nil, 3, 25, 33
	if e := d.Estimate(); e.Workers != 34 || e.PayCents != 1015 || e.LeastCents != 1350 || e.Detectable.Rise != nil {
		t.Errorf("%+v", e)
	}
	if e := Blank().Estimate(); e != (Estimate{}) {
		t.Errorf("%+v", e)
	}
}

func TestTheSmallestConditionSetsWhatIsDetectable(t *testing.T) {
	d := Paper()
	whole := d.Estimate().Detectable
	d.Domain("wsj").Prompts = d.Domain("wsj").Prompts[:10]
	if halved := d.Estimate().Detectable; *halved.Rise <= *whole.Rise || *halved.Fall <= *whole.Fall {
		t.Errorf("halving a condition turned %v and %v into %v and %v", *whole.Rise, *whole.Fall, *halved.Rise, *halved.Fall)
	}
	d.Domain("wsj").Prompts = d.Domain("wsj").Prompts[:1]
	if tiny := d.Estimate().Detectable; tiny.Rise != nil {
		t.Errorf("ten paraphrases can show a rise of %v", *tiny.Rise)
	}
}
