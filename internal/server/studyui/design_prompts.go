package studyui

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowd/studydata"
)

func promptFields(d *design.Design, name string) (url.Values, error) {
	domain, err := findDomain(d, name)
	if err != nil {
		return nil, err
	}
	fields := fieldsOf("seed", 1)
	for _, prompt := range domain.Prompts {
		addFields(fields, "prompt", prompt.Text, "answer", prompt.Answer)
	}
	fields.Set("text", strings.Join(fields["prompt"], "\n"))
	return fields, nil
}

// savePrompts takes the page's two forms: the one that replaces the prompts, and the one that gives their answers.
func (ui *Pages) savePrompts(c *gin.Context, f designFrame) (fields url.Values, next string, err error) {
	next = f.Link("/design/prompts", "name", f.Query.Get("name"), "saved", "yes")
	var sentences []design.Prompt
	source := "the pasted text"
	switch fields = c.Request.PostForm; {
	case f.Query.Get("from") == "file":
		fields, sentences, source, err = ui.uploadedPrompts(c)
	case fields.Has("answer"):
		return fields, next, ui.revise(c.Request.Context(), f, fields, editAnswers)
	case fields.Has("dataset"):
		sentences, source, err = ui.Crowd.DatasetPrompts(c.Request.Context(), fields.Get("dataset"))
	default:
		sentences, err = importer.ParseLines(fields.Get("text"))
	}
	if err != nil {
		return fields, "", err
	}
	// Drawn before the transaction, which would make workers of other studies wait.
	form := &formValues{Values: fields}
	prompts, source := form.drawPrompts(sentences, source)
	if form.err != nil {
		return fields, "", form.err
	}
	return fields, next, ui.revise(c.Request.Context(), f, fields, func(d *design.Design, name string, form *formValues) {
		var domain *design.Domain
		if domain, form.err = findDomain(d, name); form.err == nil {
			keepAnswers(prompts, domain.Prompts)
			domain.Prompts, domain.Source = prompts, source
		}
	})
}

func (ui *Pages) uploadedPrompts(c *gin.Context) (url.Values, []design.Prompt, string, error) {
	form, err := ui.Importer.Receive(c)
	defer form.Remove()
	if err == nil && len(form.Files) != 1 {
		err = fault.Invalid.Errorf("choose one file of sentences")
	}
	if err != nil {
		return form.Fields, nil, "", err
	}
	name, get := form.Files[0], func(field string) string { return strings.TrimSpace(form.Fields.Get(field)) }
	if info, err := os.Stat(form.Path(name)); err == nil && info.Size() > importer.MaxCorpusBytes {
		return form.Fields, nil, "", fault.TooLarge.Errorf("%s is over the limit of %s for a corpus: upload a part of it",
			name, humanize.IBytes(importer.MaxCorpusBytes))
	}
	sentences, err := importer.ReadCorpus(form.Path(name),
		importer.CorpusOptions{Name: name, Column: get("column"), Sheet: get("sheet"), Encoding: get("encoding")})
	return form.Fields, sentences, name, err
}

// drawPrompts takes all of a corpus, or the sample that the form asks for, and says what it did.
func (f *formValues) drawPrompts(sentences []design.Prompt, source string) ([]design.Prompt, string) {
	usable := design.Usable(sentences)
	if len(usable) == 0 {
		f.fail(fault.Invalid.Errorf("%s holds no sentence of up to %d characters: give one a line",
			source, design.MaxSentence))
		return nil, ""
	}
	prompts, account := usable, "All of "+source+"."
	if strings.TrimSpace(f.Get("size")) != "" {
		size, seed := f.whole("size", "the size of the sample", 1), f.whole("seed", "the seed", 0)
		if f.err == nil && size < len(usable) {
			prompts = design.Sample(usable, size, uint64(seed))
			account = fmt.Sprintf("Drawn with the seed %d from the %s of %s, which have %.1f words on average.",
				seed, prose.Plural(len(usable), "sentence"), source, design.Domain{Prompts: usable}.MeanWords())
		}
	}
	if len(prompts) > design.MaxPrompts {
		f.fail(fault.Invalid.Errorf("%s holds %s: give the size of a sample, up to %s",
			source, prose.Plural(len(usable), "sentence"), prose.Count(design.MaxPrompts)))
	}
	if dropped := len(sentences) - len(usable); dropped > 0 {
		account += fmt.Sprintf(" Left out, as repeats or over %s characters: %s.",
			prose.Count(design.MaxSentence), prose.Count(dropped))
	}
	return prompts, account
}

// keepAnswers gives prompts without an answer the one that they had before.
func keepAnswers(prompts, before []design.Prompt) {
	answers := map[string]string{}
	for _, prompt := range before {
		answers[studydata.Fold(prompt.Text)] = prompt.Answer
	}
	for i := range prompts {
		prompts[i].Answer = cmp.Or(prompts[i].Answer, answers[studydata.Fold(prompts[i].Text)])
	}
}

func editAnswers(d *design.Design, name string, form *formValues) {
	var domain *design.Domain
	if domain, form.err = findDomain(d, name); form.err != nil {
		return
	}
	for i, prompt := range domain.Prompts {
		if form.at("prompt", i) != prompt.Text {
			form.fail(fault.Conflict.Errorf("the prompts have changed since this page was loaded: load it again"))
		}
		domain.Prompts[i].Answer = form.at("answer", i)
	}
}
