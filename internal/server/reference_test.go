package server

import (
	"fmt"
	"strings"
	"testing"

	"parascope/internal/server/api"
	"parascope/internal/server/site"
	"parascope/internal/testenv"
)

const apiPreface = `# API

Every path is under ` + "`/api/v1`" + `. A server shows this reference at ` + "`/api`" +
	`, with the fields of every answer, and serves its OpenAPI
file at ` + "`/api/v1/openapi.json`" +
	`. Figures are fractions, and an undefined one is null. Errors are RFC 9457 problem JSON.
Two have a type: urn:parascope:needs-key when a server without accounts was not given its key, and
urn:parascope:no-route for a path that is no route.

The role counts on a server with accounts, which takes a [token](operating.md#api-tokens).
`

func TestAPIReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(apiPreface)
	subject := ""
	for _, op := range newSite(t).api.Reference().Operations {
		path := strings.TrimPrefix(op.Path, site.APIRoot)
		if first := strings.Split(path, "/")[1]; first != subject {
			subject = first
			fmt.Fprintf(&page, "\n## /%s\n\n| Operation | Does | Role | Takes |\n|---|---|---|---|\n", subject)
		}
		page.WriteString(testenv.TableRow("`"+op.Method+" "+path+"`", op.Summary, roleIn(op.Needs), listInputs(op.Fields)))
	}
	testenv.GeneratedPage(t, "api.md", page.String())
}

func roleIn(description string) string {
	for _, role := range site.LeastRole {
		if strings.Contains(description, "role of "+role.WithArticle()) {
			return string(role)
		}
	}
	return "none"
}

func listInputs(fields []api.ReferenceField) string {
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
