package fieldwork

import (
	"bytes"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/pay"
)

// File returns one of the platform's payment files, or workers.csv or workers.xlsx. The study must be closed.
func (s *Statement) File(name string) (_ []byte, err error) {
	var sheet bytes.Buffer
	switch i := slices.IndexFunc(s.Files, func(file pay.File) bool { return file.Name == name }); {
	case !s.Final:
		err = fault.Conflict.Errorf("the study is not closed, so its bonuses can still change: close it before you pay")
	case i >= 0:
		return s.Files[i].Content, nil
	case name == "workers.csv":
		err = pay.WriteCSV(&sheet, s.Workers)
	case name == "workers.xlsx":
		err = pay.WriteWorkbook(&sheet, s.Workers)
	default:
		names := []string{"workers.csv", "workers.xlsx"}
		for _, file := range s.Files {
			names = append(names, file.Name)
		}
		err = fault.NotFound.Errorf("this study has no payment file named %q; it has %s", name, strings.Join(names, ", "))
	}
	return sheet.Bytes(), err
}
