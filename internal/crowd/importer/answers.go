package importer

import (
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
)

// Answers are the answers to questions as flags and the API's fields give them.
type Answers struct {
	Paraphrases, Judgments []string // the names of files of each kind
	Conditions             []string // in the order of the files
	Columns                []string // ROLE=NAME

	Correct, Incorrect, Grammatical, Ungrammatical, Unjudged []string

	Dates, Decimal, Sheet, Encoding, Header string
	KeepRejected, SkipBadRows               bool
}

// Apply puts the answers into the files, and returns the options that go with them.
func (a Answers) Apply(files []File, limits tabular.Limits) (opts Options, err error) {
	if len(a.Conditions) > len(files) {
		return opts, fault.Invalid.Errorf("there are more names of conditions than files: give one for each file")
	}
	for i := range files {
		if files[i].Sheet, files[i].Encoding, files[i].Header = a.Sheet, a.Encoding, a.Header; i < len(a.Conditions) {
			files[i].Condition = a.Conditions[i]
		}
	}
	for place, name := range slices.Concat(a.Paraphrases, a.Judgments) {
		at := slices.IndexFunc(files, func(file File) bool { return file.Name == name })
		if at < 0 {
			return opts, fault.Invalid.Errorf("%q is not the name of one of the files", name)
		}
		if files[at].Kind = Paraphrases; place >= len(a.Paraphrases) {
			files[at].Kind = Judgments
		}
	}
	opts = Options{
		Dates: a.Dates, Decimal: a.Decimal, KeepRejected: a.KeepRejected, SkipBadRows: a.SkipBadRows, Limits: limits,
		Words: map[Role]map[string]Meaning{},
	}
	if opts.Columns, err = parseMapping(a.Columns); err != nil {
		return opts, blame(err)
	}
	if opts.Words[Correct], err = meanings(Correct, a.Correct, a.Incorrect, a.Unjudged); err != nil {
		return opts, err
	}
	opts.Words[Grammatical], err = meanings(Grammatical, a.Grammatical, a.Ungrammatical, a.Unjudged)
	return opts, err
}

// meanings lets yes and no outrank none, which is given for both roles at once.
func meanings(role Role, yes, no, none []string) (map[string]Meaning, error) {
	words := map[string]Meaning{}
	for _, value := range none {
		words[wordOf(value)] = None
	}
	for _, value := range yes {
		words[wordOf(value)] = Yes
	}
	for _, value := range no {
		if words[wordOf(value)] == Yes {
			return nil, fault.Invalid.Errorf("%q cannot mean both %s and not %[2]s", value, role)
		}
		words[wordOf(value)] = No
	}
	return words, nil
}
