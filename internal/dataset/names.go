package dataset

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"parascope/internal/base/prose"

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
		{"first", "second"}, {"a", "b"}, {"original", "rewrite"}, {"sentence", "rewrite"},
	}

	labelNames = wordSet(
		"label",
		"labels",
		"goldlabel",
		"gold",
		"noisylabel",
		"truelabel",
		"binarylabel",
		"groundtruth",
		"quality",
		"class",
		"target",
		"y",
		"isduplicate",
		"duplicate",
		"isdup",
		"isparaphrase",
		"paraphrase",
		"issimilar",
		"similar",
		"ismatch",
		"match",
		"issame",
		"same",
		"samemeaning",
		"isequivalent",
		"equivalent",
		"judgment",
		"judgement",
		"annotation",
		"votes",
		"verdict",
		"urteil",
		"etiqueta",
		"étiquette",
		"etikett",
		"etichetta",
		"etykieta",
		"etiket",
		"rótulo",
		"klasse",
		"метка",
		"класс",
		"标签",
		"標籤",
		"ラベル",
		"레이블",
		"라벨",
	)
	// gradeNames name the label only where no column has one of the labelNames.
	gradeNames = wordSet(
		"score", "similarity", "similarityscore", "sim", "relatedness", "relatednessscore", "goldscore", "rating", "grade",
	)
	tripletNames = wordSet("anchor", "positive", "negative", "pos", "neg")
	idNames      = wordSet(
		"id", "idx", "index", "unnamed0", "indexlevel0", "row", "rowid", "rowidx", "pairid", "testid", "qid1", "qid2", "1id",
		"2id", "id1", "id2",
	)
	// noteNames and asideNames describe a pair without judging it.
	noteNames  = wordSet("note", "notes", "remark", "remarks", "comment", "comments", "reason", "explanation", "rationale")
	asideNames = wordSet(
		"split", "lang", "language", "source", "dataset",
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
	return prose.Only(norm.NFKC.String(text), unicode.L, unicode.N, unicode.M)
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
	isName := asksIfSame(cell) || sentenceNames[key] || labelNames[key] || gradeNames[key] || idNames[key] ||
		tripletNames[key]
	// Folding would also make a name of a very short sentence, or of a line split at the wrong separator.
	return isName && !strings.HasSuffix(cell, ".") && !strings.ContainsAny(cell, ",;|\t\n\"!")
}

var (
	// A heading made of these words alone asks whether a pair is a paraphrase.
	verdictWords = wordSet(
		"label", "correct", "valid", "judgment", "judgement", "verdict", "kept", "preserved", "是否相同", "是否相似",
		"gleich", "gleiche", "duplikat", "même", "mismo", "zelfde",
	)
	fillerWords = wordSet(
		"is", "are", "do", "does", "it", "they", "these", "this", "a", "the", "pair", "mean", "means", "meaning", "thing",
		"intent", "question", "sentence", "semantically", "human", "final", "gold", "bedeutung",
		"sens", "significado", "betekenis",
	)
	negativeWord = regexp.MustCompile(
		`^(?:is|has)?(?:no|not|non|neg|negative|diff|differ(?:s|ent|ence)?|distinct|bad|wrong|` +
			`false|fake|errors?|mistakes?|fail(?:s|ed)?|reject(?:ed)?|flag(?:ged)?|changed?s?|contradict\w*|correct(?:ed|ions?)|` +
			`(?:not|non|un|in|dis|mis)(?:correct|valid|equal|equiv|similar|relat|match|gramma|para|dup|same|faithful|accept)\w*)$`,
	)
	innerCapital = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// answerHint is how a heading lists its answers.
	answerHint = regexp.MustCompile(`(?i)\b(?:y(?:es)?|1|true) ?(?:/|or) ?(?:no?|0|false)\b`)
)

func headingWords(name string) []string {
	return nameWords(strings.ToLower(innerCapital.ReplaceAllString(answerHint.ReplaceAllString(name, ""), "$1 $2")))
}

// asksIfSame reports whether a column's name is one like "Do they mean the same?" or "human_label".
func asksIfSame(name string) bool {
	rest := slices.DeleteFunc(headingWords(name), func(word string) bool { return fillerWords[word] })
	return len(rest) == 1 && (sameWords[rest[0]] || verdictWords[rest[0]])
}

// SoundsNegative reports whether 1 or yes in a column of this name might be the unfavourable answer.
func SoundsNegative(name string) bool {
	return slices.ContainsFunc(headingWords(name), negativeWord.MatchString)
}
