package studyui

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/importer"
)

// replacePrompts gives a domain all the sentences of a file, a dataset or pasted text, or a sample of them.
func (ui *Pages) replacePrompts(c *gin.Context, f designFrame, posted *form) (err error) {
	var corpus []design.Prompt
	ctx, source := c.Request.Context(), "the pasted text"
	switch {
	case f.Query.Get("from") == "file":
		posted.Values, corpus, source, err = ui.uploadedPrompts(c)
	case posted.Has("dataset"):
		corpus, source, err = ui.Crowd.DatasetPrompts(ctx, posted.Get("dataset"))
	default:
		corpus, err = importer.ParseLines(posted.Get("text"))
	}
	var size, seed int
	if strings.TrimSpace(posted.Get("size")) != "" {
		posted.whole("size", "the size of the sample", 1, &size)
		posted.whole("seed", "the seed", 0, &seed)
	}
	if err = cmp.Or(err, posted.err); err != nil {
		return err
	}
	return ui.Crowd.Field.DrawPrompts(ctx, f.Study.ID, f.Query.Get("name"), corpus, source, size, uint64(seed))
}

func (ui *Pages) uploadedPrompts(c *gin.Context) (url.Values, []design.Prompt, string, error) {
	upload, err := ui.Importer.Receive(c)
	defer upload.Remove()
	if err == nil && len(upload.Files) != 1 {
		err = fault.Invalid.Errorf("choose one file of sentences")
	}
	if err != nil {
		return upload.Fields, nil, "", err
	}
	name, get := upload.Files[0], func(field string) string { return strings.TrimSpace(upload.Fields.Get(field)) }
	corpus, err := importer.ReadCorpus(upload.Path(name),
		importer.CorpusOptions{Name: name, Column: get("column"), Sheet: get("sheet"), Encoding: get("encoding")})
	return upload.Fields, corpus, name, err
}
