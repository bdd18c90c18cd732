package server

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/pay"
	"parascope/internal/crowd/payroll"
	"parascope/internal/dataset/export"
)

// PayFile is the input of the operation that sends a payment file.
type PayFile struct {
	ByID
	File string `path:"file" doc:"workers.csv, workers.xlsx, or the name of one of the statement's files"`
}

type payDownload struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

var payMediaTypes = map[string]string{
	".csv":   export.CSV.MediaType(),
	".jsonl": export.JSONLines.MediaType(),
	".txt":   "text/plain; charset=utf-8",
	".xlsx":  "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// Pay is for members only, since it cannot do without the workers' real ids.
func (s *Server) routePayAPI(api huma.API) {
	register(s, api, call{method: http.MethodGet, path: "/studies/{id}/pay", summary: "Get what a study owes its workers", who: members},
		func(ctx context.Context, in *ByID) (*answer[*payroll.Statement], error) {
			return respond(payroll.Find(ctx, s.studies, in.ID))
		})
	register(s, api, call{method: http.MethodGet, path: "/studies/{id}/pay/{file}", summary: "Download a closed study's payment file", who: members}, s.downloadPay)
}

func (s *Server) downloadPay(ctx context.Context, in *PayFile) (*payDownload, error) {
	study, err := s.studies.Find(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	statement, err := payroll.Find(ctx, s.studies, in.ID)
	if err != nil {
		return nil, err
	}
	content, err := payContent(statement, in.File)
	if err != nil {
		return nil, err
	}
	extension := path.Ext(in.File)
	name := study.Name + " " + strings.TrimSuffix(in.File, extension)
	if study.Simulated {
		name = "simulated " + name
	}
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": downloadName(name, export.Format(extension[1:]))})
	return &payDownload{payMediaTypes[extension], disposition, content}, nil
}

func payContent(statement *payroll.Statement, name string) (_ []byte, err error) {
	var sheet bytes.Buffer
	switch i := slices.IndexFunc(statement.Files, func(file pay.File) bool { return file.Name == name }); {
	case !statement.Final:
		err = fault.Conflict.Errorf("the study is not closed, so its bonuses can still change: close it before you pay")
	case i >= 0:
		return statement.Files[i].Content, nil
	case name == "workers.csv":
		err = pay.WriteCSV(&sheet, statement.Workers)
	case name == "workers.xlsx":
		err = pay.WriteWorkbook(&sheet, statement.Workers)
	default:
		names := []string{"workers.csv", "workers.xlsx"}
		for _, file := range statement.Files {
			names = append(names, file.Name)
		}
		err = fault.NotFound.Errorf("this study has no payment file named %q; it has %s", name, strings.Join(names, ", "))
	}
	return sheet.Bytes(), err
}
