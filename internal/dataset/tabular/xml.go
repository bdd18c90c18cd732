package tabular

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
)

// element is an XML element. Its attributes are among its children.
type element struct {
	name     string
	line     int
	text     []byte
	children []*element
}

// openXML makes a row of each element of the kind that holds the most values.
func (r *Reader) openXML(file textFile) error {
	r.Source.Format = XML
	decoder := xml.NewDecoder(file.charset.decode(file.content))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	records, err := xmlRecords(decoder, file.limits)
	if err != nil {
		return err
	}
	columns := map[string]int{}
	for _, record := range records {
		for _, field := range record.children {
			if _, known := columns[field.name]; !known {
				columns[field.name], r.Header = len(r.Header), append(r.Header, field.name)
			}
		}
	}
	if len(r.Header) == 0 || len(r.Header) > maxJSONColumns {
		return errNoTable
	}
	r.next = func() (Row, error) {
		if len(records) == 0 {
			return Row{}, io.EOF
		}
		row := Row{Line: records[0].line, Cells: make([]string, len(r.Header))}
		for _, field := range records[0].children {
			if row.Cells[columns[field.name]] != "" {
				row.Problem = fmt.Sprintf("has <%s> more than once", field.name)
			}
			row.Cells[columns[field.name]] = string(field.text)
		}
		records = records[1:]
		return row, nil
	}
	return nil
}

func xmlRecords(decoder *xml.Decoder, limits Limits) ([]*element, error) {
	open, kinds := []*element{{}}, []string{""}
	byKind, values := map[string][]*element{}, map[string]int{}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return byKind[slices.MaxFunc(kinds, func(a, b string) int { return cmp.Compare(values[a], values[b]) })], nil
		}
		if err != nil {
			return nil, fmt.Errorf("%w; mend it there, or export the file again", err)
		}
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{name: token.Name.Local}
			if child.line, _ = decoder.InputPos(); len(open) > limits.JSONDepth {
				return nil, limits.depthError(child.line)
			}
			for _, attribute := range token.Attr {
				child.children = append(child.children, &element{name: attribute.Name.Local, text: []byte(attribute.Value)})
			}
			open = append(open, child)
		case xml.CharData:
			current.text = append(current.text, token...)
		case xml.EndElement:
			open = open[:len(open)-1]
			parent := open[len(open)-1]
			if len(current.children) == 1 && current.children[0].name == "name" && current.children[0].line == 0 {
				current.name, current.children = string(current.children[0].text), nil // <value name="text_1">
			}
			if len(current.children) == 0 || !isBlank(string(current.text)) {
				if slices.ContainsFunc(current.children, func(child *element) bool { return child.line > 0 }) {
					return nil, fmt.Errorf("line %d has markup within the text of <%s>; %s", current.line, current.name, formatAdvice)
				}
				parent.children = append(parent.children, current)
				continue
			}
			if byKind[current.name] == nil {
				kinds = append(kinds, current.name)
			}
			byKind[current.name] = append(byKind[current.name], current)
			values[current.name] += len(current.children)
		}
	}
}
