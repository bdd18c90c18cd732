package studyui

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/design"
)

func taskFields(task design.Task) url.Values {
	fields := fieldsOf("examples", task.Examples, "bonus", task.Bonus, "per_prompt", task.PerPrompt, "per_worker",
		task.PerWorker,
		"chain", task.Chain, "answers", task.Answers, "domain", task.Domain)
	for _, example := range task.OwnExamples {
		addFields(fields, "example_original", example.Original, "example_paraphrase", example.Paraphrase, "example_counter",
			example.Counter, "example_note", example.Note)
	}
	return fields
}

func (f *formValues) examples() (kind design.Examples, own []design.Example) {
	if kind = design.Examples(f.Get("examples")); kind != design.OwnExamples {
		return kind, nil
	}
	for row, original := range f.Values["example_original"] {
		example := design.Example{
			Original: original, Paraphrase: f.at("example_paraphrase", row), Counter: f.at("example_counter", row) == "true",
			Note: f.at("example_note", row),
		}
		if strings.TrimSpace(example.Original+example.Paraphrase+example.Note) != "" {
			own = append(own, example)
		}
	}
	return kind, own
}

func (f *formValues) perPrompt() int {
	return f.whole("per_prompt", "the number of paraphrases per prompt", 1)
}

func (f *formValues) perWorker() int {
	return f.whole("per_worker", "the number of prompts per worker", 1)
}

func baselineFields(d *design.Design, _ string) (url.Values, error) {
	return taskFields(d.Baseline), nil
}

func editBaseline(d *design.Design, _ string, form *formValues) {
	d.Baseline = design.Task{
		Bonus: design.Bonus(form.Get("bonus")), PerPrompt: form.perPrompt(), PerWorker: form.perWorker(),
		Chain: form.Get("chain") == "true", Answers: form.Get("answers") == "true", Domain: form.Get("domain"),
	}
	d.Baseline.Examples, d.Baseline.OwnExamples = form.examples()
}

func placeOfVariant(d *design.Design, name string) (int, error) {
	at := slices.IndexFunc(d.Variants, func(v design.Variant) bool { return v.Name == name })
	if at < 0 {
		return 0, fault.NotFound.Errorf("the study has no condition named %q besides its baseline", name)
	}
	return at, nil
}

func conditionFields(d *design.Design, name string) (url.Values, error) {
	if name == "" {
		return taskFields(d.Baseline), nil
	}
	at, err := placeOfVariant(d, name)
	if err != nil {
		return nil, err
	}
	variant, fields := d.Variants[at], taskFields(d.Conditions()[at+1].Task)
	for field, changed := range map[string]bool{
		"examples": variant.Examples != "", "bonus": variant.Bonus != "", "per_prompt": variant.PerPrompt != 0,
		"per_worker": variant.PerWorker != 0,
		"chain":      variant.Chain != nil, "answers": variant.Answers != nil, "domain": variant.Domain != "",
	} {
		if changed {
			addFields(fields, "name", name, "change", field)
		}
	}
	return fields, nil
}

func editCondition(d *design.Design, name string, form *formValues) {
	at := len(d.Variants)
	if name == "" {
		d.Variants = append(d.Variants, design.Variant{})
	} else if at, form.err = placeOfVariant(d, name); form.err != nil {
		return
	}
	if form.Has("remove") {
		d.Variants = slices.Delete(d.Variants, at, at+1)
		return
	}
	variant := design.Variant{Name: form.Get("name")}
	switch form.Get("change") {
	case "examples":
		variant.Examples, variant.OwnExamples = form.examples()
	case "bonus":
		variant.Bonus = design.Bonus(form.Get("bonus"))
	case "per_prompt":
		variant.PerPrompt = form.perPrompt()
	case "per_worker":
		variant.PerWorker = form.perWorker()
	case "chain":
		variant.Chain = new(form.Get("chain") == "true")
	case "answers":
		variant.Answers = new(form.Get("answers") == "true")
	case "domain":
		variant.Domain = form.Get("domain")
	}
	d.Variants[at] = variant
	if conditions := d.Conditions(); reflect.DeepEqual(conditions[at+1].Task, conditions[0].Task) {
		form.fail(fault.Invalid.Errorf("that is what the baseline has already: choose something else for this condition"))
	}
}

func findDomain(d *design.Design, name string) (*design.Domain, error) {
	if domain := d.Domain(name); domain != nil {
		return domain, nil
	}
	return nil, fault.NotFound.Errorf("the study has no domain named %q", name)
}

func domainFields(d *design.Design, name string) (_ url.Values, err error) {
	domain := &design.Domain{Demonstrations: design.EverydayDemonstrations()}
	if name != "" {
		if domain, err = findDomain(d, name); err != nil {
			return nil, err
		}
	}
	fields := fieldsOf("name", domain.Name, "instructions", domain.Instructions)
	for _, shown := range domain.Demonstrations {
		addFields(fields, "original", shown.Original, "lexical", shown.Lexical, "syntactic", shown.Syntactic, "both",
			shown.Both)
	}
	return fields, nil
}

func editDomain(d *design.Design, name string, form *formValues) {
	if name == "" {
		d.Domains = append(d.Domains, design.Domain{})
	}
	var domain *design.Domain
	if domain, form.err = findDomain(d, name); form.err != nil {
		return
	}
	if form.Has("remove") {
		for _, condition := range d.Conditions() {
			if condition.Domain == name {
				form.fail(fault.Conflict.Errorf("the condition %q takes its prompts from this domain: change or remove that first",
					condition.Name))
			}
		}
		d.Domains = slices.DeleteFunc(d.Domains, func(other design.Domain) bool { return other.Name == name })
		return
	}
	domain.Name, domain.Instructions, domain.Demonstrations = form.Get("name"), form.Get("instructions"), nil
	for row, original := range form.Values["original"] {
		domain.Demonstrations = append(domain.Demonstrations, design.Demonstration{
			Original: original, Lexical: form.at("lexical", row), Syntactic: form.at("syntactic", row),
			Both: form.at("both", row),
		})
	}
	// The conditions follow a new name.
	follow := func(used *string) {
		if name != "" && *used == name {
			*used = cmp.Or(domain.Name, name)
		}
	}
	follow(&d.Baseline.Domain)
	for i := range d.Variants {
		follow(&d.Variants[i].Domain)
	}
}
