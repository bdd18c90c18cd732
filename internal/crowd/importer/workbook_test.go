package importer

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/xuri/excelize/v2"

	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

func conditionAndText(p studydata.Paraphrase) any { return p.Condition + ":" + p.Text }

func TestEachSheetCanBeACondition(t *testing.T) {
	book, saved := excelize.NewFile(), bytes.Buffer{}
	for _, name := range []string{"Plain", "Bonus 0.5"} {
		_, err := book.NewSheet(name)
		if err := errors.Join(err, book.SetSheetRow(name, "A1", &[]string{"prompt", "paraphrase", "worker"}),
			book.SetSheetRow(name, "A2", &[]string{"Who is it?", "Who came?", "ann"}),
			book.SetSheetRow(name, "A3", &[]string{"Why wait?", "", "bo"})); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Check(t, book.Write(&saved))
	files := written(t, "book.xlsx", saved.String(), "more.csv", "prompt,paraphrase\nWhy wait?,Why not go?\n")
	mustAsk(t, files, Options{}, AskSheet, "--sheet '*'")
	files[0].Sheet, files[1].Sheet = AllSheets, AllSheets
	result := mustRead(t, files, Options{})
	equal(t, each(result, conditionAndText), "Plain:Who came?|Bonus 0.5:Who came?|more:Why not go?")
	equal(t, fmt.Sprint(result.Skipped),
		"[{book.xlsx, Plain 3 has no paraphrase} {book.xlsx, Bonus 0.5 3 has no paraphrase}]")
	equal(t, result.Source(), "book.xlsx, more.csv")
	equal(t, result.Files[0].Summary()+result.Files[0].Condition+result.Files[0].Like, "4 rows of paraphrases")
}

func TestEachEntryOfAnArchiveCanBeACondition(t *testing.T) {
	var saved bytes.Buffer
	archive, content := zip.NewWriter(&saved), &fstest.MapFile{Data: []byte("prompt,paraphrase\nWho is it?,Who came?\n")}
	if err := errors.Join(archive.AddFS(fstest.MapFS{"pilot/a.csv": content, "pilot/b.csv": content}),
		archive.Close()); err != nil {
		t.Fatal(err)
	}
	files := written(t, "pilot.zip", saved.String())
	files[0].Sheet = AllSheets
	equal(t, each(mustRead(t, files, Options{}), conditionAndText), "a:Who came?|b:Who came?")
}
