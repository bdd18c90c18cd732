package design

import (
	"cmp"
	"reflect"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studydata"
)

// FindVariant returns the place among the Variants of the condition with this name.
func (d *Design) FindVariant(name string) (int, error) {
	at := slices.IndexFunc(d.Variants, func(v Variant) bool { return v.Name == name })
	if at < 0 {
		return 0, fault.NotFound.Errorf("the study has no condition named %q besides its baseline", name)
	}
	return at, nil
}

// SetVariant puts a condition in the place of the one with this name, or adds it if the name is empty.
// Like every edit, it leaves the design to be cleaned.
func (d *Design) SetVariant(name string, variant Variant) error {
	if task := d.Baseline; len(variant.apply(&task)) > 0 && reflect.DeepEqual(task, d.Baseline) {
		return fault.Invalid.Errorf("that is what the baseline has already: choose something else for this condition")
	}
	if name == "" {
		d.Variants = append(d.Variants, variant)
		return nil
	}
	at, err := d.FindVariant(name)
	if err == nil {
		d.Variants[at] = variant
	}
	return err
}

// FindDomain is Domain for a name that a user gave.
func (d *Design) FindDomain(name string) (*Domain, error) {
	if domain := d.Domain(name); domain != nil {
		return domain, nil
	}
	return nil, fault.NotFound.Errorf("the study has no domain named %q", name)
}

// SetDomain puts a domain in the place of the one with this name, whose conditions follow it.
// If there is none, it adds the domain.
func (d *Design) SetDomain(name string, domain Domain) {
	old := d.Domain(name)
	if old == nil {
		d.Domains = append(d.Domains, domain)
		return
	}
	*old = domain
	follow := func(used *string) {
		if *used == name {
			*used = cmp.Or(domain.Name, name)
		}
	}
	follow(&d.Baseline.Domain)
	for i := range d.Variants {
		follow(&d.Variants[i].Domain)
	}
}

// RemoveDomain refuses while a condition takes its prompts from the domain.
func (d *Design) RemoveDomain(name string) error {
	for _, condition := range d.Conditions() {
		if condition.Domain == name {
			return fault.Conflict.Errorf("the condition %q takes its prompts from this domain: change or remove that first",
				condition.Name)
		}
	}
	d.Domains = slices.DeleteFunc(d.Domains, func(other Domain) bool { return other.Name == name })
	return nil
}

// SetPrompts replaces the domain's prompts. One that comes without an answer keeps the answer that it had.
func (d *Domain) SetPrompts(prompts []Prompt, source string) {
	answers := map[string]string{}
	for _, prompt := range d.Prompts {
		answers[studydata.Fold(prompt.Text)] = prompt.Answer
	}
	for i, prompt := range prompts {
		prompts[i].Answer = cmp.Or(prompt.Answer, answers[studydata.Fold(prompt.Text)])
	}
	d.Prompts, d.Source = prompts, source
}

// SetAnswers takes the answers of prompts that are the domain's own, in order.
func (d *Domain) SetAnswers(answered []Prompt) error {
	for i, prompt := range d.Prompts {
		if i >= len(answered) || answered[i].Text != prompt.Text {
			return fault.Conflict.Errorf("the prompts have changed since this page was loaded: load it again")
		}
	}
	copy(d.Prompts, answered)
	return nil
}
