package server

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/crowdfile"
	"parascope/internal/crowd/studies"
	"parascope/internal/dataset/tabular"
)

// noColumn is the preview's choice for a role that has no column.
const noColumn = "(none)"

// readStudy reads an upload's files as the fields say: as a new study, or as judgments for the one with studyID.
func (s *Server) readStudy(ctx context.Context, form *upload, fields url.Values, studyID string) (*crowdfile.Result, error) {
	if len(form.files) == 0 {
		return &crowdfile.Result{}, fault.Invalid.Errorf("choose a file to upload")
	}
	files := make([]crowdfile.File, len(form.files))
	for i, name := range form.files {
		files[i] = crowdfile.File{Path: form.path(name), Name: name}
	}
	opts, err := flagAnswers(fields).Apply(files, s.Intake.Limits)
	if err != nil {
		return &crowdfile.Result{}, err
	}
	addPreviewAnswers(fields, files, &opts)
	if studyID == "" {
		return crowdfile.Read(files, opts)
	}
	rows, err := s.studies.Load(ctx, studyID)
	if err != nil {
		return &crowdfile.Result{}, err
	}
	return crowdfile.ReadJudgments(rows, files, opts)
}

// flagAnswers reads the fields that are named as the flags of 'crowd analyze' are.
func flagAnswers(fields url.Values) crowdfile.Answers {
	list := func(name string) []string { return splitList(nonEmpty(fields[name])) }
	return crowdfile.Answers{
		Paraphrases: nonEmpty(fields["paraphrases"]), Judgments: nonEmpty(fields["judgments"]), Conditions: list("conditions"), Columns: nonEmpty(fields["column"]),
		Correct: list("correct"), Incorrect: list("incorrect"), Grammatical: list("grammatical"), Ungrammatical: list("ungrammatical"), Unjudged: list("unjudged"),
		Dates: fields.Get("dates"), Decimal: fields.Get("decimal"), Sheet: fields.Get("sheet"), Encoding: fields.Get("encoding"),
		KeepRejected: isTicked(fields.Get("keep_rejected")),
	}
}

func isTicked(value string) bool {
	ticked, _ := strconv.ParseBool(value)
	return ticked
}

// fileField names the preview's field about one file, such as "2.prompt".
func fileField(place int, name string) string { return strconv.Itoa(place+1) + "." + name }

// wordField names the preview's field about one value of a column of verdicts.
func wordField(role crowdfile.Role, value string) string {
	return "means." + string(role) + "." + value
}

func addPreviewAnswers(fields url.Values, files []crowdfile.File, opts *crowdfile.Options) {
	for i := range files {
		file, own := &files[i], func(name string) string { return fields.Get(fileField(i, name)) }
		file.Kind, file.Condition = cmp.Or(crowdfile.Kind(own("kind")), file.Kind), cmp.Or(own("name"), file.Condition)
		file.Sheet, file.Encoding = cmp.Or(own("sheet"), file.Sheet), cmp.Or(own("encoding"), file.Encoding)
		for _, role := range crowdfile.Roles {
			if names := nonEmpty(fields[fileField(i, string(role))]); len(names) > 0 {
				if file.Columns == nil {
					file.Columns = crowdfile.Mapping{}
				}
				file.Columns[role] = slices.DeleteFunc(names, func(name string) bool { return name == noColumn })
			}
		}
	}
	for role, words := range opts.Words {
		for name := range fields {
			if value, found := strings.CutPrefix(name, wordField(role, "")); found && fields.Get(name) != "" {
				words[value] = crowdfile.Meaning(fields.Get(name))
			}
		}
	}
}

// studyDetails fills in the name where the form leaves it empty.
func studyDetails(fields url.Values, read *crowdfile.Result) studies.Study {
	files := slices.DeleteFunc(slices.Clone(read.Files), func(file crowdfile.Reading) bool { return file.Kind != crowdfile.Paraphrases })
	if len(files) == 0 {
		files = read.Files
	}
	name := tabular.Stem(files[0].Name)
	if more := len(files) - 1; more > 0 {
		name += " and " + strconv.Itoa(more) + " more"
	}
	return studies.Study{
		Name: cmp.Or(strings.TrimSpace(fields.Get("name")), name), Notes: fields.Get("notes"),
		Baseline: fields.Get("baseline"), Simulated: isTicked(fields.Get("simulated")),
	}
}
