package server

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"parascope/internal/dataset/export"
	"parascope/internal/runs"
)

const apiRoot = "/api/v1"

func (s *Server) newAPI() huma.API {
	config := huma.DefaultConfig("Parascope", "1")
	config.OpenAPIPath = apiRoot + "/openapi"
	config.DocsPath, config.SchemasPath = "", "" // huma's own page loads scripts from other hosts
	config.CreateHooks = nil                     // which would add a $schema key to every answer
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer", Description: "An API token. A server without accounts needs none"},
	}
	config.Security = []map[string][]string{{"token": {}}, {}}
	if s.Access.PublicURL != nil {
		config.Servers = []*huma.Server{{URL: s.Access.PublicURL.String()}}
	}
	for _, ending := range []string{".json", ".yaml", "-3.0.json", "-3.0.yaml"} {
		s.rules[http.MethodGet+" "+config.OpenAPIPath+ending] = viewers
	}
	return humagin.New(s.router, config)
}

// schemaName adds the package to a type's name, since dataset and model each have their Options.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	// The types of provenance were published as those of model.
	if owner := strings.Replace(path.Base(t.PkgPath()), "provenance", "model", 1); strings.HasPrefix(t.PkgPath(), "parascope/") && owner != "server" {
		return owner + "." + name
	}
	return name
}

// call describes an operation of the API.
type call struct {
	method, path, summary string
	creates               bool
	// who defaults to viewers for a GET, and to members for the rest.
	who audience
	// fields describes the parts of a multipart form other than file.
	fields map[string]string
}

func get(path, summary string) call {
	return call{method: http.MethodGet, path: path, summary: summary}
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// register adds an operation whose errors become problem JSON.
func register[In, Out any](s *Server, api huma.API, c call, handler func(context.Context, *In) (*Out, error)) {
	op := huma.Operation{
		OperationID: strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(c.summary), "-"), "-"),
		Method:      c.method, Path: apiRoot + c.path, Summary: c.summary,
	}
	if c.creates {
		op.DefaultStatus = http.StatusCreated
	}
	who := members
	if c.method == http.MethodGet {
		who = viewers
	}
	route := op.Method + " " + pathParameter.ReplaceAllString(op.Path, ":$1")
	s.rules[route], s.summaries[route] = cmp.Or(c.who, who), c.summary
	op.Description = "Needs no account."
	if role, needed := leastRole[s.rules[route]]; needed {
		op.Description = "Needs the role of " + role.WithArticle() + "."
	}
	huma.Register(api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, s.explain(err)
		}
		if c.creates {
			noteMade(ctx, out)
		}
		return out, nil
	})
	if c.fields != nil {
		// Described only now, since huma would otherwise read the whole body itself.
		form := &huma.Schema{Type: "object", Properties: map[string]*huma.Schema{"file": {Type: "string", Format: "binary"}}}
		for name, description := range c.fields {
			form.Properties[name] = &huma.Schema{Type: "string", Description: description}
		}
		api.OpenAPI().Paths[op.Path].Post.RequestBody = &huma.RequestBody{
			Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: form}},
		}
	}
}

// ByID is the input of an operation on one record.
type ByID struct {
	ID string `path:"id"`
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

func (s *Server) registerDeletion(api huma.API, path, summary string, target func(id string) runs.Target) {
	register(s, api, call{method: http.MethodDelete, path: path, summary: summary}, func(ctx context.Context, in *Deletion) (*answer[*runs.Removal], error) {
		if in.DryRun {
			visitOf(ctx).unchanged = true
			return respond(s.Catalog.PlanRemoval(ctx, target(in.ID)))
		}
		return respond(s.removeTarget(ctx, target(in.ID)))
	})
}

// Streamed is the input of an operation that reads the request itself, as it must to stream files to disk.
type Streamed struct {
	request *gin.Context
}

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

func respond[Body any](body Body, err error) (*answer[Body], error) {
	if err != nil {
		return nil, err
	}
	return &answer[Body]{body}, nil
}

func (s *Server) download(name string, format export.Format, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", format.MediaType())
		ctx.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": downloadName(name, format)}))
		if err := write(ctx.BodyWriter()); err != nil {
			s.Log.Warn("a download broke off", "name", name, "error", err)
		}
	}}
}

var notInFileName = regexp.MustCompile(`[^\pL\pN_]+`)

// downloadName makes a file name that needs no quoting in a header or a shell.
func downloadName(name string, format export.Format) string {
	stem := strings.Trim(notInFileName.ReplaceAllString(name, "-"), "-")
	if stem == "" {
		stem = "download"
	}
	return stem + "." + string(format)
}
