package api

import (
	"context"
	"io"
	"mime"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"parascope/internal/dataset/export"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

// ByID is the input of an operation on one record.
type ByID struct {
	ID string `path:"id"`
}

func (in ByID) recordID() string { return in.ID }

type pagedByID struct {
	ByID
	Paged
}

type uploadByID struct {
	ByID
	Streamed
}

type withBody[Body any] struct {
	ByID
	Body Body
}

// Paged is the input of an operation that lists.
type Paged struct {
	Offset int `query:"offset" minimum:"0" maximum:"1000000000"`
	Limit  int `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// Named is the input of an operation that lists records with names.
type Named struct {
	Paged
	Name string `query:"name" doc:"Only those of exactly this name"`
	OfProject
}

// OfProject describes the parameter that the server reads for every route.
type OfProject struct {
	Project string `query:"project" doc:"Only those of the project with this name or id"`
}

// pageNamed returns the page of the records that have the name, and how many do.
func pageNamed[Record any](records []Record, in *Named, name func(Record) string) ([]Record, int) {
	records = slices.DeleteFunc(records, func(record Record) bool { return in.Name != "" && name(record) != in.Name })
	return partOf(records, in.Paged), len(records)
}

// Deletion is the input of an operation that deletes.
type Deletion struct {
	ByID
	DryRun bool `query:"dry_run" doc:"Only say what would go"`
}

// Streamed is the input of an operation that reads the request itself, as it must to stream files to disk.
type Streamed struct {
	request *gin.Context
}

func (in Streamed) stream() *gin.Context { return in.request }

// Resolve is huma's hook for an input.
func (in *Streamed) Resolve(ctx huma.Context) []error {
	in.request = humagin.Unwrap(ctx)
	return nil
}

// Download is the input of an operation that sends a file.
type Download struct {
	ByID
	Format export.Format `query:"format" enum:"csv,jsonl,parquet" default:"csv" doc:"CSV puts an apostrophe before text that a spreadsheet would take for a formula"`
}

type answer[Body any] struct {
	Body Body
}

func (a answer[Body]) body() any { return a.Body }

func respond[Body any](body Body, err error) (*answer[Body], error) {
	if err != nil {
		return nil, err
	}
	return &answer[Body]{body}, nil
}

func (a *API) download(name string, format export.Format, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", format.MediaType())
		ctx.SetHeader("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": site.DownloadName(name, format)}))
		if err := write(ctx.BodyWriter()); err != nil {
			a.Log.Warn("a download broke off", "name", name, "error", err)
		}
	}}
}

// onID makes an operation of what is done to one record.
func onID[Body any](
	do func(context.Context, string) (Body, error),
) func(context.Context, *ByID) (*answer[Body], error) {
	return func(ctx context.Context, in *ByID) (*answer[Body], error) { return respond(do(ctx, in.ID)) }
}

// onBody makes an operation of what is done with a request's body.
func onBody[In, Out any](
	do func(context.Context, In) (Out, error),
) func(context.Context, *struct{ Body In }) (*answer[Out], error) {
	return func(ctx context.Context, in *struct{ Body In }) (*answer[Out], error) {
		return respond(do(ctx, in.Body))
	}
}

// onEdit makes an operation of what a request's body does to one record.
func onEdit[In, Out any](
	do func(context.Context, string, In) (Out, error),
) func(context.Context, *withBody[In]) (*answer[Out], error) {
	return func(ctx context.Context, in *withBody[In]) (*answer[Out], error) {
		return respond(do(ctx, in.ID, in.Body))
	}
}

// ofRecord makes an operation of what is worked out from one record, or done to it.
func ofRecord[Record, Body any](
	find func(context.Context, string) (Record, error), do func(context.Context, Record) (Body, error),
) func(context.Context, *ByID) (*answer[Body], error) {
	return onRecord(find, func(ctx context.Context, record Record, _ *ByID) (*answer[Body], error) {
		return respond(do(ctx, record))
	})
}

// onRecord adapts an operation that begins with the record which its path names.
func onRecord[In interface{ recordID() string }, Record, Out any](
	find func(context.Context, string) (Record, error), work func(context.Context, Record, *In) (*Out, error),
) func(context.Context, *In) (*Out, error) {
	return func(ctx context.Context, in *In) (*Out, error) {
		record, err := find(ctx, (*in).recordID())
		if err != nil {
			return nil, err
		}
		return work(ctx, record, in)
	}
}

// onUpload adapts an operation on a form with files, which are removed when it ends.
func onUpload[In interface{ stream() *gin.Context }, Out any](
	importer *uploads.Importer, work func(context.Context, *uploads.Form, *In) (*Out, error),
) func(context.Context, *In) (*Out, error) {
	return func(ctx context.Context, in *In) (*Out, error) {
		form, err := importer.Receive((*in).stream())
		defer form.Remove()
		if err != nil {
			return nil, err
		}
		return work(ctx, form, in)
	}
}
