package api

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// ReferenceEntry is an operation or a schema, as the reference page shows it.
type ReferenceEntry struct {
	ID, Method, Path, Summary, Needs string
	Fields                           []ReferenceField
	Answer                           ReferenceType
}

// ReferenceField is a parameter, or a field of a body or a schema.
type ReferenceField struct {
	Name, Place, Description string
	Type                     ReferenceType
}

// ReferenceType is a type in words, ending in the name of a schema if it has one.
type ReferenceType struct {
	Words, Schema string
}

func describeOperation(op *huma.Operation, schemas huma.Registry) ReferenceEntry {
	entry := ReferenceEntry{
		ID: op.OperationID, Method: op.Method, Path: op.Path, Summary: op.Summary, Needs: op.Description,
		Answer: ReferenceType{Words: "a file"},
	}
	for _, parameter := range op.Parameters {
		entry.Fields = append(entry.Fields,
			ReferenceField{parameter.Name, parameter.In, parameter.Description, describeType(parameter.Schema)})
	}
	if op.RequestBody != nil {
		for mediaType, content := range op.RequestBody.Content {
			body := content.Schema
			if body.Ref != "" {
				body = schemas.SchemaFromRef(body.Ref)
			}
			entry.Fields = append(entry.Fields, describeFields(body, path.Base(mediaType))...)
		}
	}
	for status, response := range op.Responses {
		if content := response.Content["application/json"]; strings.HasPrefix(status, "2") && content != nil {
			entry.Answer = describeType(content.Schema)
		}
	}
	return entry
}

func describeFields(schema *huma.Schema, place string) (fields []ReferenceField) {
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[name]
		fields = append(fields, ReferenceField{name, place, property.Description, describeType(property)})
	}
	return fields
}

func describeType(schema *huma.Schema) ReferenceType {
	within := func(words string, inner *huma.Schema) ReferenceType {
		described := describeType(inner)
		return ReferenceType{words + described.Words, described.Schema}
	}
	values, isMap := schema.AdditionalProperties.(*huma.Schema)
	switch {
	case schema.Ref != "":
		return ReferenceType{Schema: path.Base(schema.Ref)}
	case schema.Items != nil:
		return within("list of ", schema.Items)
	case isMap:
		return within("map of ", values)
	case len(schema.Enum) > 0:
		return ReferenceType{Words: strings.ReplaceAll(strings.Trim(fmt.Sprint(schema.Enum), "[]"), " ", " | ")}
	}
	return ReferenceType{Words: schema.Type}
}

// Reference is the OpenAPI description as the reference page shows it, so that the two cannot differ.
type Reference struct{ Operations, Schemas []ReferenceEntry }

// Reference lists the operations by path, and the schemas by name.
func (a *API) Reference() (page Reference) {
	spec := a.huma.OpenAPI()
	for _, route := range slices.Sorted(maps.Keys(spec.Paths)) {
		item := spec.Paths[route]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil {
				page.Operations = append(page.Operations, describeOperation(op, spec.Components.Schemas))
			}
		}
	}
	schemas := spec.Components.Schemas.Map()
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		page.Schemas = append(page.Schemas, ReferenceEntry{ID: name, Fields: describeFields(schemas[name], "")})
	}
	return page
}
