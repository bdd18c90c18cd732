package dataset

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

var (
	familyWords = map[string]string{
		"mrpc": "MRPC", "msrp": "MRPC", "msrpc": "MRPC", "qqp": "QQP", "quora": "QQP", "paws": "PAWS", "pawsx": "PAWS",
	}
	splitWords = wordSet("train", "training", "dev", "development", "val", "valid", "validation", "eval", "test",
		"testing", "split")
	extensions = wordSet(".csv", ".tsv", ".tab", ".txt", ".data", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx",
		".xlsm", ".xml", ".gz", ".bz2", ".zip")
)

// SuggestFamily names the corpus that a file seems to belong to, so that its training and test
// parts share a name. The file name may include its folders. d may be nil.
func SuggestFamily(fileName string, d *Dataset) string {
	folder, base := path.Split(strings.ReplaceAll(fileName, `\`, "/"))
	folder = path.Base(folder)
	if family := familyInName(base); family != "" {
		return family
	}
	if d != nil && d.familyByShape() != "" {
		return d.familyByShape()
	}
	if family := familyInName(folder); family != "" {
		return family
	}
	for extensions[strings.ToLower(path.Ext(base))] && base != path.Ext(base) {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	for _, name := range []string{base, folder} {
		if stem := withoutSplitWords(name); stem != "" {
			return stem
		}
	}
	return base
}

func nameWords(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

func familyInName(name string) string {
	words := nameWords(strings.ToLower(name))
	for i, word := range words { // as in qqp400 and paws10k
		if at := strings.IndexFunc(word, unicode.IsDigit); at > 0 {
			words[i] = word[:at]
		}
	}
	phrase := strings.Join(words, " ")
	switch {
	case slices.Contains(words, "paws"): // also in paws-qqp
		return "PAWS"
	case strings.Contains(phrase, "msr paraphrase"):
		return "MRPC"
	case strings.Contains(phrase, "twitter url"):
		return "Twitter URL"
	}
	for _, word := range words {
		if family := familyWords[word]; family != "" {
			return family
		}
	}
	return ""
}

func (d *Dataset) familyByShape() string {
	l := d.Layout
	header := strings.ToLower(strings.Join(l.Columns, ","))
	switch {
	case strings.Contains(header, "#1 string,#2 string"):
		return "MRPC"
	case strings.HasSuffix(header, "qid1,qid2,question1,question2,is_duplicate"),
		header == "test_id,question1,question2", header == "question1,question2,label,idx":
		return "QQP"
	case header == "id,sentence1,sentence2,label" && l.BytesLiterals, header == "id,sentence1,sentence2,noisy_label":
		return "PAWS"
	case l.Header || len(d.Pairs) == 0:
		return ""
	case len(l.Columns) == 6 && l.Sentence1 == l.Columns[3] && l.Label == l.Columns[5] && d.mostlyQuestions():
		return "QQP"
	case len(d.Extra) > 0 && strings.Contains(l.LabelRule, "votes") &&
		strings.HasPrefix(d.Extra[len(d.Extra)-1].Value(0), "http"):
		return "Twitter URL"
	}
	return ""
}

func (d *Dataset) mostlyQuestions() bool {
	questions := 0
	for _, sentence := range d.Sentences {
		if strings.HasSuffix(sentence, "?") {
			questions++
		}
	}
	return 2*questions > len(d.Sentences)
}

// withoutSplitWords drops the words that name a part of a corpus, as in "faq_dev_and_test" and "train-00000-of-00002".
func withoutSplitWords(name string) string {
	var kept []string
	afterSplit := false
	for _, word := range nameWords(name) {
		lower := strings.ToLower(word)
		isShard := len(word) == 5 && word[0] == '0'
		afterSplit = splitWords[lower] || isShard || (afterSplit && (lower == "and" || lower == "of" || lower == "set"))
		if !afterSplit {
			kept = append(kept, word)
		}
	}
	joiner := "_"
	if at := strings.IndexAny(name, "_- "); at >= 0 {
		joiner = name[at : at+1]
	}
	return strings.Join(kept, joiner)
}
