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
type columnChoice struct{ a, b, label int }

func (t *table) chooseColumns(opts Options) (columnChoice, error) {
	wanted := slices.DeleteFunc(slices.Clone(opts.Columns), func(name string) bool {
		return strings.TrimSpace(name) == ""
	})
	switch column, isList := t.findList(); {
	case len(wanted) == 1 && t.columnCalled(strings.TrimSpace(wanted[0])) != noColumn:
		return t.chooseList(t.columnCalled(strings.TrimSpace(wanted[0])))
	case len(wanted) == 0 && isList:
		return t.chooseList(column)
	case len(t.names) == 1 && opts.Lines:
		return t.chooseList(0)
	case len(t.names) < 2:
		return columnChoice{}, t.oneColumnError()
	case t.HeaderInDoubt:
		return columnChoice{}, t.askHeader()
	case len(opts.Columns) > 0:
		return t.wantedColumns(opts.Columns)
	}
	choice, isNamed, err := t.findSentences()
	if err != nil {
		return columnChoice{}, err
	}
	if choice.label, err = t.findLabel(choice, len(opts.Positive) > 0 || opts.PositiveFrom != nil); err != nil {
		return columnChoice{}, err
	}
	isAside := func(column int) bool { key := nameKey(t.headings[column]); return noteNames[key] || tripletNames[key] }
	switch {
	case isNamed:
	case t.Header == nil && choice.label == noColumn && t.looksLikeProse(choice):
		err = t.askColumns("The file has no header and no labels, and may be running text and not pairs.", choice.a, choice.b)
	case isAside(choice.a) || isAside(choice.b) || (t.Header != nil && choice.label == noColumn && len(t.names) > 2):
		err = t.askColumns(fmt.Sprintf("%q and %q hold text, but are not named as the sentences of a pair.",
			t.names[choice.a], t.names[choice.b]), choice.a, choice.b, choice.label)
	}
	return choice, err
}

func (t *table) wantedColumns(wanted []string) (columnChoice, error) {
	if len(wanted) > 3 {
		return columnChoice{}, t.askColumns(fmt.Sprintf("At most three columns are needed, not %d.", len(wanted)))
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

// findSentences takes the columns that the layout or their names settle, or else the only two that hold text.
func (t *table) findSentences() (choice columnChoice, isNamed bool, err error) {
	switch named := t.namedCouples(); {
	case t.shape.Sentences != nil:
		return columnChoice{a: t.shape.Sentences[0], b: t.shape.Sentences[1]}, true, nil
	case len(named) == 1 && !t.hasThirdSentence(named[0]):
		return named[0], true, nil
	case len(named) > 0:
		return choice, false, t.askColumns("More than one pair of columns could hold the sentences.", named[0].a, named[0].b)
	}
	choice, err = t.onlyTexts()
	return choice, false, err
}

func (t *table) onlyTexts() (columnChoice, error) {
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
	case len(texts) == 1 && len(worded) < 2 && t.Header != nil:
		q := t.askColumns(fmt.Sprintf("Only %q holds text, so this may be a list of sentences and not pairs.",
			t.names[texts[0]]), texts[0])
		q.Suggested, q.Flag = append(q.Suggested, ""), fmt.Sprintf("If so, use --columns %d.", texts[0]+1)
		return columnChoice{}, q
	case len(worded) < 2:
		return columnChoice{}, fmt.Errorf("%s is not a table of sentence pairs: fewer than two of its columns (%s) hold text",
			t.Name(), quoteList(t.names))
	case len(marked) > 0:
		return columnChoice{},
			t.askColumns(fmt.Sprintf("No column of sentences goes with %q by its name.", t.names[marked[0]]))
	case len(texts) == 2:
		return columnChoice{a: texts[0], b: texts[1]}, nil
	case t.Header == nil && len(votes) == 1 && slices.Contains(texts, votes[0]-2) && slices.Contains(texts, votes[0]-1):
		return columnChoice{a: votes[0] - 2, b: votes[0] - 1}, nil // PIT-2015 also has a topic and tagged copies
	case len(texts) > 2:
		return columnChoice{},
			t.askColumns(fmt.Sprintf("%d columns hold text: %s.", len(texts), quoteList(t.namesOf(texts...))), texts[:2]...)
	}
	return columnChoice{}, t.askColumns("Neither the names nor the content show which columns hold the sentences.")
}

// namedCouples returns the pairs of columns that have the usual names for two sentences.
func (t *table) namedCouples() []columnChoice {
	byKey := make(map[string][]int)
	for _, column := range t.where(func(int) bool { return true }) {
		// Two columns of one name are enough to make it ambiguous.
		p, key := t.profiles[column], nameKey(t.headings[column])
		if !p.isNumeric() && !p.isPlainLabel() && len(byKey[key]) < 2 {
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

// findLabel takes a column whose name is no help only if it is the one candidate, and the user has said what its
// values mean, or will be asked, or they say it themselves.
func (t *table) findLabel(sentences columnChoice, valuesNamed bool) (int, error) {
	if len(t.shape.Labels) == 1 {
		return t.shape.Labels[0], nil
	}
	other := func(test func(column int, key string) bool) []int {
		return t.where(func(c int) bool {
			return c != sentences.a && c != sentences.b && (t.shape.Labels == nil || slices.Contains(t.shape.Labels, c)) &&
				test(c, nameKey(t.headings[c]))
		})
	}
	// "paraphrase" and "target" can also name a third text.
	named := other(func(c int, key string) bool {
		return labelNames[key] && (!sentenceNames[key] || !t.profiles[c].isText())
	})
	if len(named) == 0 {
		named = other(func(c int, key string) bool {
			return gradeNames[key] || (asksIfSame(t.headings[c]) && !t.profiles[c].isText())
		})
	}
	possible := other(func(c int, key string) bool {
		return !idNames[key] && !asideNames[key] && !noteNames[key] &&
			t.profiles[c].couldBeLabel(c < min(sentences.a, sentences.b))
	})
	plain := slices.DeleteFunc(slices.Clone(possible), func(c int) bool { return !t.profiles[c].isPlainLabel() })
	isUnnamed := func(c int) bool { return strings.Trim(t.headings[c], "0123456789") == "" }
	ask := func(problem string, columns []int) (int, error) {
		return noColumn, t.askColumns(problem+quoteList(t.namesOf(columns...))+".", sentences.a, sentences.b, columns[0])
	}

	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return ask("More than one column could be the label: ", named)
	case len(possible) == 0:
		return noColumn, nil
	case len(possible) == 1 && (isUnnamed(possible[0]) || valuesNamed || SoundsNegative(t.headings[possible[0]])):
		return possible[0], nil
	case len(plain) == 1 && t.profiles[plain[0]].distinct > 1 && (isUnnamed(plain[0]) || t.profiles[plain[0]].telling > 0):
		return plain[0], nil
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
