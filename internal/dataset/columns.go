package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/dataset/tabular"
)

const noColumn = -1

// columnChoice is the columns of the two sentences and of the label, which may be noColumn.
type columnChoice struct {
	a, b, label int
	warning     string
}

func (t *table) chooseColumns(wanted []string) (columnChoice, error) {
	if len(t.names) < 2 {
		return columnChoice{}, fmt.Errorf("%s is not a table of sentence pairs: it has only one column. "+
			"Each row needs two sentences, separated by a tab, comma or semicolon", t.Name())
	}
	if len(wanted) > 0 {
		return t.wantedColumns(wanted)
	}
	choice, err := t.findSentences()
	if err != nil {
		return columnChoice{}, err
	}
	if choice.label, err = t.findLabel(choice); err != nil {
		return columnChoice{}, err
	}
	if t.Header == nil && choice.label == noColumn && t.looksLikeProse(choice) {
		return columnChoice{},
			t.askColumns("The file has no header and no labels, and may be running text and not pairs.", choice.a, choice.b)
	}
	if choice.warning != "" && choice.label != noColumn && !t.hasLabelName(choice.label) {
		choice.warning += fmt.Sprintf(" So was %q, as the label.", t.names[choice.label])
	}
	return choice, nil
}

func (t *table) wantedColumns(wanted []string) (columnChoice, error) {
	if len(wanted) < 2 || len(wanted) > 3 {
		return columnChoice{}, t.askColumns(fmt.Sprintf("Two or three columns are needed, not %d.", len(wanted)))
	}
	found := []int{noColumn, noColumn, noColumn}
	for i, name := range wanted {
		if i == 2 && strings.TrimSpace(name) == "" {
			break
		}
		column := t.columnCalled(strings.TrimSpace(name))
		if column == noColumn {
			return columnChoice{}, t.askColumns(fmt.Sprintf("There is no column %q.", name))
		}
		if slices.Contains(found, column) {
			return columnChoice{}, t.askColumns(fmt.Sprintf("%q is chosen twice.", t.names[column]))
		}
		found[i] = column
	}
	return columnChoice{a: found[0], b: found[1], label: found[2]}, nil
}

// columnCalled finds a column by its name, by its number, or by a name that differs only in case or punctuation.
func (t *table) columnCalled(name string) int {
	if column := slices.Index(t.names, name); column >= 0 {
		return column
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(t.names) {
		return number - 1
	}
	if alike := t.where(func(c int) bool { return fold(t.names[c]) == fold(name) }); len(alike) == 1 {
		return alike[0]
	}
	return noColumn
}

func (t *table) findSentences() (columnChoice, error) {
	named := t.namedCouples()
	if len(named) == 1 && !t.hasThirdSentence(named[0]) {
		return named[0], nil
	}
	if len(named) > 0 {
		return columnChoice{}, t.askColumns("More than one pair of columns could hold the sentences.")
	}
	if len(t.sample) == 0 {
		return columnChoice{}, t.noRowsError()
	}

	texts := t.where(func(c int) bool { return t.profiles[c].isText() })
	marked := t.where(func(c int) bool { return markedNames[nameKey(t.headings[c])] })
	votes := t.where(func(c int) bool { return 2*t.profiles[c].votes > t.profiles[c].filled })
	worded := t.where(func(c int) bool { return t.profiles[c].words > 0 })
	switch {
	case t.Source.Format == tabular.JSON && len(t.Sample) == 1 && len(texts) < 2:
		return columnChoice{}, fmt.Errorf("%s holds one JSON object and no sentences, like a settings file; "+
			"a dataset is a list of records with two sentences each", t.Name())
	case len(marked) == 1 && len(worded) < 2:
		return columnChoice{}, fmt.Errorf("%s has sentences in %q but no column of sentences to pair them with; "+
			"its columns are %s", t.Name(), t.names[marked[0]], quoteList(t.names))
	case len(worded) < 2:
		return columnChoice{}, fmt.Errorf("%s is not a table of sentence pairs: fewer than two of its columns (%s) hold text",
			t.Name(), quoteList(t.names))
	case len(marked) > 0:
		return columnChoice{},
			t.askColumns(fmt.Sprintf("No column of sentences goes with %q by its name.", t.names[marked[0]]))
	case len(texts) == 2 && t.Header != nil:
		warning := fmt.Sprintf("%q and %q were taken for the sentences by their content, "+
			"since their names are not usual ones.", t.names[texts[0]], t.names[texts[1]])
		return columnChoice{a: texts[0], b: texts[1], warning: warning}, nil
	case len(texts) == 2:
		return columnChoice{a: texts[0], b: texts[1]}, nil
	case t.Header == nil && len(votes) == 1 && slices.Contains(texts, votes[0]-2) && slices.Contains(texts, votes[0]-1):
		return columnChoice{a: votes[0] - 2, b: votes[0] - 1}, nil // PIT-2015 also has a topic and tagged copies
	case len(texts) > 2:
		return columnChoice{},
			t.askColumns(fmt.Sprintf("%d columns hold text: %s.", len(texts), quoteList(t.namesOf(texts...))))
	}
	return columnChoice{}, t.askColumns("Neither the names nor the content show which columns hold the sentences.")
}

// namedCouples returns the pairs of columns that have the usual names for two sentences.
func (t *table) namedCouples() []columnChoice {
	byKey := make(map[string][]int)
	for column, heading := range t.headings {
		// Two columns of one name are enough to make it ambiguous.
		if p, key := t.profiles[column], nameKey(heading); !p.isNumeric() && !p.isPlainLabel() && len(byKey[key]) < 2 {
			byKey[key] = append(byKey[key], column)
		}
	}
	var marked, others []columnChoice
	for a, heading := range t.headings {
		key := nameKey(heading)
		if !slices.Contains(byKey[key], a) {
			continue
		}
		for _, partner := range sentenceCouplesByFirst[key] {
			for _, b := range byKey[partner] {
				if markedNames[key] {
					marked = append(marked, columnChoice{a: a, b: b})
				} else if t.holdsSentences(a, b) {
					others = append(others, columnChoice{a: a, b: b})
				}
			}
		}
	}
	if marked != nil {
		return marked
	}
	return others
}

// hasThirdSentence reports whether "sentence1" and "sentence2" are only the start of a series.
func (t *table) hasThirdSentence(couple columnChoice) bool {
	stem, numbered := strings.CutSuffix(nameKey(t.headings[couple.b]), "2")
	return numbered && slices.ContainsFunc(t.headings, func(heading string) bool { return nameKey(heading) == stem+"3" })
}

// holdsSentences tells a "source" and "target" of sentences from those of corpus names or languages.
func (t *table) holdsSentences(a, b int) bool {
	otherText := t.where(func(c int) bool { return c != a && c != b && t.profiles[c].isText() })
	return len(otherText) == 0 || (t.profiles[a].isText() && t.profiles[b].isText())
}

func (t *table) noRowsError() error {
	if len(t.Sample) > 0 {
		return fmt.Errorf("%s has no usable row: line %d, for one, %s", t.Name(), t.Sample[0].Line, t.Sample[0].Problem)
	}
	return fmt.Errorf("%s has a header but no rows; check the export that made it", t.Name())
}

func (t *table) hasLabelName(column int) bool {
	key := nameKey(t.headings[column])
	return labelNames[key] || gradeNames[key]
}

func (t *table) findLabel(sentences columnChoice) (int, error) {
	other := func(test func(column int, key string) bool) []int {
		return t.where(func(c int) bool { return c != sentences.a && c != sentences.b && test(c, nameKey(t.headings[c])) })
	}
	// "paraphrase" and "target" can also name a third text.
	named := other(func(c int, key string) bool {
		return labelNames[key] && (!sentenceNames[key] || !t.profiles[c].isText())
	})
	if len(named) == 0 {
		named = other(func(_ int, key string) bool { return gradeNames[key] })
	}
	possible := other(func(c int, key string) bool {
		return !idNames[key] && !asideNames[key] && t.profiles[c].couldBeLabel(c < min(sentences.a, sentences.b))
	})
	plain := slices.DeleteFunc(slices.Clone(possible), func(c int) bool { return !t.profiles[c].isPlainLabel() })
	ask := func(problem string, columns []int) (int, error) {
		suggested := []int{sentences.a, sentences.b}
		if len(columns) == 1 {
			suggested = append(suggested, columns[0])
		}
		return noColumn, t.askColumns(problem+quoteList(t.namesOf(columns...))+".", suggested...)
	}

	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return ask("More than one column could be the label: ", named)
	case len(possible) == 0:
		return noColumn, nil
	case t.Header == nil && len(possible) == 1:
		return possible[0], nil
	case t.Header == nil && len(plain) == 1 && t.profiles[plain[0]].distinct > 1:
		return plain[0], nil
	case sentences.warning != "" && len(possible) == 1 && len(plain) == 1 && !soundsNegative(t.headings[plain[0]]):
		return plain[0], nil // a header in another language tells as little as none
	}
	return ask("No column is named as the label, but it could be: ", possible)
}

// looksLikeProse reports whether the two columns may be the halves of lines that happen to have a comma.
func (t *table) looksLikeProse(choice columnChoice) bool {
	if t.Source.Format != tabular.Delimited || (t.Source.Separator != "," && t.Source.Separator != ";") {
		return false
	}
	second := t.profiles[choice.b]
	return 2*second.spaceFirst > second.filled || 10*second.filled < 9*len(t.Sample)
}
