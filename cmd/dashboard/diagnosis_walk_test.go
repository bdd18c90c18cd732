package main

import (
	"strings"
	"testing"

	"parascope/internal/testenv"
)

// goTo clicks a section in the bar at the top, and waits for its page.
func (b *browser) goTo(path string) {
	b.t.Helper()
	b.click(`header nav a[href="` + path + `"]`)
	b.see("h1", strings.ToUpper(path[1:2])+path[2:])
}

// addDataset uploads a file by clicks from any page, and ends on the dataset's own.
func (b *browser) addDataset(file, pairs string) {
	b.t.Helper()
	b.goTo("/datasets")
	b.click(`main a[href="/datasets/new"]`)
	b.see("h1", "Add a dataset")
	b.choose("[name=file]", file)
	b.click("#upload")
	b.see(".stats", pairs)
	b.click("#save")
	b.see(".meta", "Family")
}

// Why a model fails on an upload, by clicks from the home page. PAWS was made to defeat bag of words:
// 191 of its 677 pairs are paraphrases, and nearly all pairs only reorder their words.
func TestBrowserFindsOutWhyAModelFails(t *testing.T) {
	paws := testenv.SharedFile(t, "paws-qqp/dev_and_test.tsv")
	b, s := openBrowser(t), serve(t, t.TempDir())
	b.open(s.url)
	b.addDataset(paws, "677")
	b.click("#run")
	b.click(`[name=model][value="bow"]`)
	b.click("#start")

	b.see("#findings .headline", "accepts nearly everything: 677 of 677")
	b.see("#findings", "does not beat calling no pair a paraphrase, which gets 71.79%.")
	b.see("#diagnosis", "accepts 486 of 486 non-paraphrases. Shared words seem to mislead it")
	b.click("#mistake-false_positive")
	b.see("#found", ": 486")
	b.click(`.tabs [href$="/slices"]`)
	b.see("#findings", "accepts 486 of 486")
}
