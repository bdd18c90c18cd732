package importer

import (
	"maps"
	"slices"
	"strings"

	"parascope/internal/dataset/tabular"
)

// maxNesting is how many lists deep the paraphrases may lie.
const maxNesting = 4

// unnest gives each paraphrase in a list a row of its own. Its keys become columns such as "paraphrases.text".
func (s *sheet) unnest() error {
	for range maxNesting {
		at := slices.IndexFunc(s.fields, s.holdsParaphrases)
		if at < 0 {
			break
		}
		if err := s.explode(s.fields[at].columns[0]); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheet) holdsParaphrases(f *field) bool {
	if len(f.columns) > 1 {
		return false
	}
	lists := s.share(f, func(cell string) bool { return s.listIn(cell) != nil })
	if lists < 0.5 && !s.isFrom(appenAggregated) {
		return false
	}
	for _, chosen := range slices.Concat(s.file.Columns[Paraphrase], s.opts.Columns[Paraphrase]) {
		if strings.EqualFold(chosen, f.name) || strings.HasPrefix(strings.ToLower(chosen), strings.ToLower(f.name)+".") {
			return lists > 0
		}
	}
	return s.share(f, func(cell string) bool {
		list := s.listIn(cell)
		return list != nil && (Paraphrase.rank(f.key) > 0 || f.key == "taskanswers" || namesParaphrase(list))
	}) > 0
}

func namesParaphrase(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, namesParaphrase)
	case map[string]any:
		for key, inner := range value {
			if Paraphrase.rank(keyOf(key)) > 0 || namesParaphrase(inner) {
				return true
			}
		}
	}
	return false
}

func (s *sheet) explode(at int) error {
	var header []string
	for _, c := range s.columns {
		header = append(header, c.name)
	}
	name, places := header[at], map[string]int{header[at]: at}
	var rows []row
	for record, parent := range s.rows {
		list := s.listIn(parent.Cell(at))
		if len(list) == 0 { // one paraphrase, or none
			list = []any{optional(parent.Cell(at))}
		}
		for _, item := range list {
			child := row{parent.Row, record}
			child.Cells = make([]string, len(header))
			copy(child.Cells, parent.Cells)
			child.Cells[at] = ""
			flatten(name, item, func(key, cell string) {
				if _, known := places[key]; !known {
					places[key], header, child.Cells = len(header), append(header, key), append(child.Cells, "")
				}
				child.Cells[places[key]] = cell
			})
			rows = append(rows, child)
			if err := s.checkSize(len(rows), len(header)); err != nil {
				return err
			}
		}
	}
	if !slices.ContainsFunc(rows, func(r row) bool { return r.Cell(at) != "" }) && len(places) > 1 {
		header = slices.Delete(header, at, at+1)
		for i := range rows {
			rows[i].Cells = slices.Delete(rows[i].Cells, at, at+1)
		}
	}
	s.rows, s.nested = rows, true
	s.setHeader(header)
	return nil
}

func flatten(name string, value any, put func(name, cell string)) {
	object, isObject := value.(map[string]any)
	if !isObject {
		put(name, tabular.CellOf(value))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		flatten(name+"."+key, object[key], put)
	}
}

// listIn also reads the answers that Appen's aggregated report puts on a line each.
func (s *sheet) listIn(cell string) (list []any) {
	if !s.isFrom(appenAggregated) || !strings.Contains(trim(cell), "\n") {
		return tabular.ParseList(trim(cell))
	}
	for line := range strings.Lines(trim(cell)) {
		list = append(list, line)
	}
	return list
}
