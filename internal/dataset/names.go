package dataset

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The usual column names, in the form that nameKey gives.
var (
	// sentenceStems take a mark before or after them, as in "sentence1", "text_a" and "#1 String".
	sentenceStems = []string{
		"sentence", "sent", "sen", "s", "question", "questions", "q", "text", "texts", "sentences", "string", "str", "query",
		"phrase", "utterance", "sequence", "seq", "segment", "tweet", "pair", "set", "satz", "frage", "frase", "oración",
		"pregunta", "texto", "texte", "testo", "tekst", "zin", "zdanie", "cümle", "предложение", "текст", "вопрос", "句子",
		"文本", "问题", "文", "문장", "질문", "جملة", "الجملة", "वाक्य",
	}
	sentenceMarks = [][2]string{{"1", "2"}, {"a", "b"}, {"one", "two"}, {"first", "second"}, {"left", "right"}}
	// sentenceCouples are names that go together without a mark.
	sentenceCouples = [][2]string{
		{"premise", "hypothesis"}, {"source", "target"}, {"src", "tgt"}, {"src", "trg"}, {"original", "paraphrase"},
		{"original", "candidate"}, {"source", "paraphrase"}, {"sentence", "paraphrase"}, {"text", "paraphrase"},
		{"prompt", "paraphrase"}, {"text", "textpair"}, {"query", "candidate"}, {"reference", "candidate"}, {"left", "right"},
		{"first", "second"}, {"a", "b"},
	}

	labelNames = wordSet(
		"label", "labels", "goldlabel", "gold", "noisylabel", "truelabel", "binarylabel", "groundtruth", "quality", "class",
		"target", "y", "isduplicate", "duplicate", "isdup", "isparaphrase", "paraphrase", "issimilar", "similar", "ismatch",
		"match", "issame", "same", "samemeaning", "isequivalent", "equivalent", "judgment", "judgement", "annotation",
		"votes", "etiqueta", "étiquette", "etikett", "etichetta", "etykieta", "etiket", "rótulo", "klasse", "метка", "класс",
		"标签", "標籤", "ラベル", "레이블", "라벨",
	)
	// gradeNames name the label only where no column has one of the labelNames.
	gradeNames = wordSet(
		"score", "similarity", "similarityscore", "sim", "relatedness", "relatednessscore", "goldscore", "rating", "grade",
	)
	idNames = wordSet(
		"id", "idx", "index", "unnamed0", "indexlevel0", "row", "rowid", "rowidx", "pairid", "testid", "qid1", "qid2", "1id",
		"2id", "id1", "id2",
	)
	// asideNames describe a pair without judging it.
	asideNames = wordSet(
		"note", "notes", "remark", "remarks", "comment", "comments", "split", "lang", "language", "source", "dataset",
		"topic", "domain", "genre", "year", "date", "author", "annotator", "worker",
	)

	sentenceCouplesByFirst, sentenceNames, markedNames = indexSentenceNames()
)

func indexSentenceNames() (byFirst map[string][]string, all, marked map[string]bool) {
	byFirst, all, marked = make(map[string][]string), make(map[string]bool), make(map[string]bool)
	couples := slices.Clone(sentenceCouples)
	for _, stem := range sentenceStems {
		for _, marks := range sentenceMarks {
			for _, couple := range [][2]string{{stem + marks[0], stem + marks[1]}, {marks[0] + stem, marks[1] + stem}} {
				couples, marked[couple[0]], marked[couple[1]] = append(couples, couple), true, true
			}
		}
	}
	for _, couple := range couples {
		byFirst[couple[0]] = append(byFirst[couple[0]], couple[1])
		all[couple[0]], all[couple[1]] = true, true
	}
	return byFirst, all, marked
}

// fold keeps the letters and digits of a text, in lower case.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.In(r, unicode.L, unicode.N, unicode.M) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

// nameKey folds a column name, leaving out the path of a nested one: "row.Sentence_1" gives "sentence1".
func nameKey(name string) string {
	parts := strings.Split(name, ".")
	last := fold(parts[len(parts)-1])
	if len(parts) > 1 && len(last) <= 1 {
		return fold(parts[len(parts)-2]) + last
	}
	return last
}

func isHeading(cell string) bool {
	key := nameKey(cell)
	isName := sentenceNames[key] || labelNames[key] || gradeNames[key] || idNames[key]
	// Folding would also make a name of a very short sentence, or of a line split at the wrong separator.
	return isName && !strings.HasSuffix(cell, ".") && !strings.ContainsAny(cell, ",;|\t\n\"!")
}

// soundsNegative reports whether 1 in a column of this name might mean "not a paraphrase".
func soundsNegative(name string) bool {
	return slices.ContainsFunc(nameWords(strings.ToLower(name)), func(word string) bool {
		return word == "no" ||
			slices.ContainsFunc([]string{"not", "non", "neg", "diff", "dis", "contra", "un", "isnot", "isdiff", "mis", "change"},
				func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	})
}
