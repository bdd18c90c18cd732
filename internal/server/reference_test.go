package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/testenv"
)

const apiPreface = `# API

Every path is under ` + "`/api/v1`" + `. A server shows this reference at ` + "`/api`" + `, with the fields of every answer, and serves its OpenAPI
file at ` + "`/api/v1/openapi.json`" + `. Figures are fractions, and an undefined one is null. Errors are RFC 9457 problem JSON.

The role counts on a server with accounts, which takes a [token](access.md#api-tokens).
`

func TestAPIReferenceIsCurrent(t *testing.T) {
	spec := newSite(t).api.OpenAPI()
	var page strings.Builder
	page.WriteString(apiPreface)
	subject := ""
	for _, route := range slices.Sorted(maps.Keys(spec.Paths)) {
		path := strings.TrimPrefix(route, apiRoot)
		if first := strings.Split(path, "/")[1]; first != subject {
			subject = first
			fmt.Fprintf(&page, "\n## /%s\n\n| Operation | Does | Role | Takes |\n|---|---|---|---|\n", subject)
		}
		item := spec.Paths[route]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil {
				entry := describeOperation(op, spec.Components.Schemas)
				page.WriteString(testenv.TableRow("`"+op.Method+" "+path+"`", op.Summary, roleIn(op.Description), listInputs(entry.Fields)))
			}
		}
	}
	testenv.GeneratedPage(t, "api.md", page.String())
}

func roleIn(description string) string {
	for _, role := range leastRole {
		if strings.Contains(description, "role of "+role.WithArticle()) {
			return string(role)
		}
	}
	return "none"
}

func listInputs(fields []referenceField) string {
	var lines []string
	for _, field := range fields {
		if field.Place == "path" {
			continue
		}
		line := fmt.Sprintf("`%s` (%s, %s)", field.Name, field.Place, field.Type.Words+field.Type.Schema)
		lines = append(lines, strings.TrimSuffix(line+": "+field.Description, ": "))
	}
	return strings.Join(lines, "\n")
}
