package api

import (
	"context"
	"net/http"
	"reflect"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

// operation describes a route of the API. For a change, the summary is also its entry in the log of changes.
type operation struct {
	method, path, summary string
	who                   site.Audience
	creates               bool
	// fields describes the parts of a multipart form other than file.
	fields map[string]string
}

// get is for viewers, and the other methods are for members, unless openTo says otherwise.
func get(path, summary string) operation {
	return operation{method: http.MethodGet, path: path, summary: summary, who: site.Viewers}
}

func write(method string) func(path, summary string) operation {
	return func(path, summary string) operation {
		return operation{method: method, path: path, summary: summary, who: site.Members}
	}
}

var post, put, patch, remove = write(http.MethodPost), write(http.MethodPut), write(http.MethodPatch),
	write(http.MethodDelete)

// create is a POST that answers 201 with a new record.
func create(path, summary string) operation {
	op := post(path, summary)
	op.creates = true
	return op
}

func (op operation) openTo(who site.Audience) operation {
	op.who = who
	return op
}

func (op operation) withForm(fields map[string]string) operation {
	op.fields = fields
	return op
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// register adds an operation whose errors become problem JSON.
func register[In, Out any](a *API, op operation, serve func(context.Context, *In) (*Out, error)) {
	described := huma.Operation{
		OperationID: site.Slug(strings.ToLower(op.summary)), Method: op.method, Path: site.APIRoot + op.path,
		Summary: op.summary, Description: "Needs no account.",
	}
	if op.creates {
		described.DefaultStatus = http.StatusCreated
	}
	if role, needed := site.LeastRole[op.who]; needed {
		described.Description = "Needs the role of " + role.WithArticle() + "."
	}
	rule := site.Rule{Who: op.who}
	if op.method != http.MethodGet && op.who >= site.Members {
		rule.Action = op.summary
	}
	a.Rules[op.method+" "+pathParameter.ReplaceAllString(described.Path, ":$1")] = rule
	huma.Register(a.huma, described, func(ctx context.Context, in *In) (*Out, error) {
		out, err := serve(ctx, in)
		if err != nil {
			return nil, a.Explain(err)
		}
		if op.creates {
			noteMade(ctx, out)
		}
		if changed, ok := any(out).(interface{ body() any }); ok && out != nil && rule.Action != "" {
			err = team.Note(ctx, changed.body(), nil)
		}
		return out, err
	})
	if op.fields != nil {
		// Described only now, since huma would otherwise read the whole body itself.
		form := &huma.Schema{Type: "object", Properties: map[string]*huma.Schema{"file": {Type: "string", Format: "binary"}}}
		for name, description := range op.fields {
			form.Properties[name] = &huma.Schema{Type: "string", Description: description}
		}
		a.huma.OpenAPI().Paths[described.Path].Post.RequestBody = &huma.RequestBody{
			Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: form}},
		}
	}
}

// noteMade takes the id of a new record from the answer of an API operation.
func noteMade(ctx context.Context, out any) {
	value := reflect.ValueOf(out)
	for _, name := range []string{"Body", "ID"} {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return
		}
		field, ok := value.Type().FieldByName(name)
		if !ok {
			return
		}
		value, _ = value.FieldByIndexErr(field.Index)
	}
	if value.Kind() == reflect.String {
		site.VisitOf(ctx).Made = value.String()
	}
}

// partOf returns the rows that an operation of the API is asked for.
func partOf[Row any](rows []Row, part Paged) []Row {
	return rows[min(part.Offset, len(rows)):min(part.Offset+part.Limit, len(rows))]
}
