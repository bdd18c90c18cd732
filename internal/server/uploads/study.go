package uploads

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowd/studies"
	"parascope/internal/dataset/tabular"
	"parascope/internal/server/site"
)

// NoColumn is the preview's choice for a role that has no column.
const NoColumn = "(none)"

// ReadStudy reads an upload's files as the fields say: as a new study, or as judgments for the one with studyID.
func (im *Importer) ReadStudy(
	ctx context.Context, form *Form, fields url.Values, studyID string,
) (*importer.Result, error) {
	if len(form.Files) == 0 {
		return &importer.Result{}, fault.Invalid.Errorf("choose a file to upload")
	}
	files := make([]importer.File, len(form.Files))
	for i, name := range form.Files {
		files[i] = importer.File{Path: form.Path(name), Name: name}
	}
	opts, err := flagAnswers(fields).Apply(files, im.Intake.Limits)
	if err != nil {
		return &importer.Result{}, err
	}
	addPreviewAnswers(fields, files, &opts)
	if studyID == "" {
		return importer.Read(files, opts)
	}
	rows, err := im.Studies.Load(ctx, studyID)
	if err != nil {
		return &importer.Result{}, err
	}
	return importer.ReadJudgments(rows, files, opts)
}

// flagAnswers reads the fields that are named as the flags of 'crowd analyze' are.
func flagAnswers(fields url.Values) importer.Answers {
	list := func(name string) []string { return splitList(site.NonEmpty(fields[name])) }
	return importer.Answers{
		Paraphrases: site.NonEmpty(fields["paraphrases"]), Judgments: site.NonEmpty(fields["judgments"]),
		Conditions: list("conditions"), Columns: site.NonEmpty(fields["column"]),
		Correct: list("correct"), Incorrect: list("incorrect"), Grammatical: list("grammatical"),
		Ungrammatical: list("ungrammatical"), Unjudged: list("unjudged"),
		Dates: fields.Get("dates"), Decimal: fields.Get("decimal"), Sheet: fields.Get("sheet"),
		Encoding: fields.Get("encoding"), Header: fields.Get("header"),
		KeepRejected: site.IsTicked(fields.Get("keep_rejected")), SkipBadRows: site.IsTicked(fields.Get("skip_bad_rows")),
	}
}

// FileField names the preview's field about one file, such as "2.prompt".
func FileField(place int, name string) string { return strconv.Itoa(place+1) + "." + name }

// WordField names the preview's field about one value of a column of verdicts.
func WordField(role importer.Role, value string) string {
	return "means." + string(role) + "." + value
}

func addPreviewAnswers(fields url.Values, files []importer.File, opts *importer.Options) {
	for i := range files {
		file, own := &files[i], func(name string) string { return fields.Get(FileField(i, name)) }
		file.Kind, file.Condition = cmp.Or(importer.Kind(own("kind")), file.Kind), cmp.Or(own("name"), file.Condition)
		file.Sheet, file.Encoding = cmp.Or(own("sheet"), file.Sheet), cmp.Or(own("encoding"), file.Encoding)
		file.Header = cmp.Or(own("header"), file.Header)
		for _, role := range importer.Roles {
			if names := site.NonEmpty(fields[FileField(i, string(role))]); len(names) > 0 {
				if file.Columns == nil {
					file.Columns = importer.Mapping{}
				}
				file.Columns[role] = slices.DeleteFunc(names, func(name string) bool { return name == NoColumn })
			}
		}
	}
	for role, words := range opts.Words {
		for name := range fields {
			if value, found := strings.CutPrefix(name, WordField(role, "")); found && fields.Get(name) != "" {
				words[value] = importer.Meaning(fields.Get(name))
			}
		}
	}
}

// StudyDetails fills in the name where the form leaves it empty.
func StudyDetails(fields url.Values, read *importer.Result) studies.Study {
	files := slices.DeleteFunc(slices.Clone(read.Files), func(file importer.Reading) bool {
		return file.Kind != importer.Paraphrases
	})
	if len(files) == 0 {
		files = read.Files
	}
	name := tabular.Stem(files[0].Name)
	if more := len(files) - 1; more > 0 {
		name += " and " + strconv.Itoa(more) + " more"
	}
	return studies.Study{
		Name: cmp.Or(strings.TrimSpace(fields.Get("name")), name), Notes: fields.Get("notes"),
		Baseline: fields.Get("baseline"), Simulated: site.IsTicked(fields.Get("simulated")),
	}
}
