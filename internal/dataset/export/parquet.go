package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const (
	// batchRows are written at once. The first batch gives the columns their types.
	batchRows = 1024
	// groupRows bounds what the writer holds in memory.
	groupRows = 128 * batchRows
)

// parquetTable makes every column optional: a string, an int64, or a double, which is also the type of a
// column of mixed numbers and of one that has only nil cells.
type parquetTable struct {
	w       io.Writer
	columns []string
	kinds   []parquet.Kind
	pending [][]any
	out     *parquet.GenericWriter[any]
	err     error
}

func (t *parquetTable) Row(cells ...any) {
	if t.err != nil {
		return
	}
	if len(cells) != len(t.columns) {
		t.err = fmt.Errorf("a row has %d cells for %d columns", len(cells), len(t.columns))
		return
	}
	if t.pending = append(t.pending, slices.Clone(cells)); len(t.pending) == batchRows {
		t.err = t.writePending()
	}
}

func (t *parquetTable) Close() error {
	if t.err == nil {
		t.err = t.writePending()
	}
	if t.err != nil {
		return t.err
	}
	return t.out.Close()
}

func (t *parquetTable) writePending() error {
	if t.out == nil {
		if err := t.start(); err != nil {
			return err
		}
	}
	rows := make([]parquet.Row, len(t.pending))
	for r, cells := range t.pending {
		rows[r] = make(parquet.Row, len(cells))
		for c, cell := range cells {
			value, fits := parquetValue(plain(cell), t.kinds[c])
			if !fits {
				return fmt.Errorf("column %q is of type %s, and cannot take a cell of type %T", t.columns[c], t.kinds[c], cell)
			}
			defined := 1
			if value.IsNull() {
				defined = 0
			}
			rows[r][c] = value.Level(0, defined, c)
		}
	}
	t.pending = t.pending[:0]
	_, err := t.out.WriteRows(rows)
	return err
}

func (t *parquetTable) start() error {
	group := parquet.Group{}
	for c, name := range t.columns {
		if group[name] != nil {
			return fmt.Errorf("two columns are named %q, which Parquet does not allow", name)
		}
		node := t.nodeFor(c)
		group[name] = parquet.Optional(node)
		t.kinds = append(t.kinds, node.Type().Kind())
	}
	schema := parquet.NewSchema("table", orderedGroup{group, t.columns})
	t.out = parquet.NewGenericWriter[any](t.w, schema, parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(groupRows))
	return nil
}

func (t *parquetTable) nodeFor(column int) parquet.Node {
	whole, fractional := false, false
	for _, cells := range t.pending {
		switch cells[column].(type) {
		case string:
			return parquet.Encoded(parquet.String(), &parquet.Plain) // every reader knows this encoding
		case int, *int:
			whole = true
		case float64, *float64:
			fractional = true
		}
	}
	if whole && !fractional {
		return parquet.Int(64)
	}
	return parquet.Leaf(parquet.DoubleType)
}

func parquetValue(cell any, kind parquet.Kind) (value parquet.Value, fits bool) {
	switch cell := cell.(type) {
	case string:
		return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(cell, "\uFFFD"))), kind == parquet.ByteArray
	case float64:
		return parquet.DoubleValue(cell), kind == parquet.Double
	case int:
		if kind == parquet.Double {
			return parquet.DoubleValue(float64(cell)), true
		}
		return parquet.Int64Value(int64(cell)), kind == parquet.Int64
	}
	return parquet.NullValue(), true
}

// orderedGroup keeps the columns in the order given, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	order []string
}

func (g orderedGroup) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int {
		return slices.Index(g.order, a.Name()) - slices.Index(g.order, b.Name())
	})
	return fields
}
