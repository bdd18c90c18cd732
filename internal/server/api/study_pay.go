package api

import (
	"context"
	"mime"
	"path"
	"strings"

	"parascope/internal/crowd/fieldwork"
	"parascope/internal/crowd/studies"
	"parascope/internal/dataset/export"
	"parascope/internal/server/site"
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
	".csv":  export.CSV.MediaType(),
	".txt":  "text/plain; charset=utf-8",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// Pay is for members only, since it cannot do without the workers' real ids.
func (a *Studies) mountPay() {
	register(a.API, get("/studies/{id}/pay", "Get what a study owes its workers").openTo(site.Members),
		onID(a.Crowd.Field.Statement))
	register(a.API, post("/studies/{id}/settle", "Make the bonuses for beating a model final"),
		func(ctx context.Context, in *ByID) (*answer[*fieldwork.Statement], error) {
			if err := a.Crowd.SettleBonuses(ctx, in.ID); err != nil {
				return nil, err
			}
			return respond(a.Crowd.Field.Statement(ctx, in.ID))
		})
	register(a.API, get("/studies/{id}/pay/{file}", "Download a closed study's payment file").openTo(site.Members),
		onRecord(a.Crowd.Studies.Find, a.downloadPay))
}

func (a *Studies) downloadPay(ctx context.Context, study *studies.Study, in *PayFile) (*payDownload, error) {
	statement, err := a.Crowd.Field.Statement(ctx, study.ID)
	if err != nil {
		return nil, err
	}
	content, err := statement.File(in.File)
	if err != nil {
		return nil, err
	}
	extension := path.Ext(in.File)
	name := study.Name + " " + strings.TrimSuffix(in.File, extension)
	if study.Simulated {
		name = "simulated " + name
	}
	disposition := mime.FormatMediaType("attachment",
		map[string]string{"filename": site.DownloadName(name, export.Format(extension[1:]))})
	return &payDownload{payMediaTypes[extension], disposition, content}, nil
}
