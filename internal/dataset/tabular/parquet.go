package tabular

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// parquetColumn says how to write a column's values as text.
type parquetColumn struct {
	isList     bool
	logical    format.LogicalTypeValue
	classNames []string
}

type parquetRows struct {
	columns []parquetColumn
	groups  []parquet.RowGroup
	current parquet.Rows
	buffer  []parquet.Row
	pending []parquet.Row
	number  int64
	total   int64
}

func (r *Reader) openParquet(content *io.SectionReader) (err error) {
	defer recoverDamage("Parquet", &err)
	r.Source.Format = Parquet
	if err := checkParquetFooter(content); err != nil {
		return err
	}
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damagedError("Parquet", err)
	}
	room := r.opts.Limits.UnpackedBytes
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if room -= max(chunk.MetaData.TotalUncompressedSize, 0); room < 0 {
				return r.opts.Limits.unpackedError()
			}
		}
	}

	rows := &parquetRows{groups: file.RowGroups(), total: file.NumRows(), buffer: make([]parquet.Row, 256)}
	r.cleanups = append(r.cleanups, rows.closeGroup)
	classes := classNames(file)
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		column := parquetColumn{isList: leaf.MaxRepetitionLevel > 0}
		if column.isList {
			path = slices.DeleteFunc(slices.Clone(path), func(part string) bool {
				return part == "list" || part == "element" || part == "item"
			})
		}
		name := strings.Join(path, ".")
		if logical := leaf.Node.Type().LogicalType(); logical != nil {
			column.logical = logical.Value
		}
		column.classNames = classes[name]
		r.Header, rows.columns = append(r.Header, name), append(rows.columns, column)
	}
	r.next = rows.next
	return nil
}

// checkParquetFooter refuses a footer longer than the file, for which the library would allocate before it looks.
func checkParquetFooter(content *io.SectionReader) error {
	var tail [8]byte
	if _, err := content.ReadAt(tail[:], content.Size()-8); err != nil || string(tail[4:]) != "PAR1" ||
		int64(binary.LittleEndian.Uint32(tail[:])) > content.Size() {
		return damagedError("Parquet", "its footer is missing")
	}
	return nil
}

// classNames returns what each number means in the label columns of a Hugging Face export. 0 is not always "no".
func classNames(file *parquet.File) map[string][]string {
	var metadata struct {
		Info struct{ Features map[string]json.RawMessage }
	}
	text, _ := file.Lookup("huggingface")
	if json.Unmarshal([]byte(text), &metadata) != nil {
		return nil
	}
	names := make(map[string][]string)
	for column, description := range metadata.Info.Features {
		var feature struct{ Names []string }
		if json.Unmarshal(description, &feature) == nil {
			names[column] = feature.Names
		}
	}
	return names
}

func (p *parquetRows) next() (_ Row, err error) {
	defer recoverDamage("Parquet", &err)
	for len(p.pending) == 0 {
		if err := p.fill(); err != nil {
			return Row{}, err
		}
	}
	p.number++
	row := Row{Line: int(p.number), Cells: make([]string, len(p.columns))}
	p.pending[0].Range(func(column int, values []parquet.Value) bool {
		row.Cells[column], row.Nested = p.columns[column].cell(values), row.Nested || p.columns[column].isList
		return true
	})
	p.pending = p.pending[1:]
	return row, nil
}

func (p *parquetRows) fill() error {
	if p.current == nil {
		if len(p.groups) == 0 {
			if p.number != p.total {
				return damagedError("Parquet", "rows are missing")
			}
			return io.EOF
		}
		p.current, p.groups = p.groups[0].Rows(), p.groups[1:]
	}
	count, err := p.current.ReadRows(p.buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		return damagedError("Parquet", err)
	}
	p.pending = p.buffer[:count]
	if count == 0 { // not sooner: the values point into the reader's pages
		return p.closeGroup()
	}
	return nil
}

func (p *parquetRows) closeGroup() error {
	current := p.current
	if p.current = nil; current == nil {
		return nil
	}
	return current.Close()
}

func (c parquetColumn) cell(values []parquet.Value) string {
	if !c.isList {
		return c.text(values[0])
	}
	if len(values) == 1 && values[0].IsNull() {
		return ""
	}
	items := make([]string, len(values)) // nulls too, since lists side by side are matched by place
	for i, value := range values {
		switch items[i] = c.text(value); {
		case value.IsNull() || (items[i] == "" && value.Kind() != parquet.ByteArray):
			items[i] = "null"
		case value.Kind() == parquet.ByteArray || !json.Valid([]byte(items[i])):
			quoted, _ := json.Marshal(items[i])
			items[i] = string(quoted)
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (c parquetColumn) text(value parquet.Value) string {
	if value.IsNull() {
		return ""
	}
	switch logical := c.logical.(type) {
	case *format.DecimalType:
		return decimalText(value, int(logical.Scale))
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return timeText(value.Int64()/perSecond, value.Int64()%perSecond*int64(logical.Unit.Value.Duration()))
	case *format.DateType:
		return time.Unix(integerOf(value)*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case *format.Float16Type:
		return floatText(float64(float16.Frombits(binary.LittleEndian.Uint16(value.ByteArray())).Float32()), 32)
	}
	switch value.Kind() {
	case parquet.Int32, parquet.Int64:
		number := integerOf(value)
		if number >= 0 && number < int64(len(c.classNames)) {
			return c.classNames[number]
		}
		return strconv.FormatInt(number, 10)
	case parquet.Int96: // the time of Spark and Impala: nanoseconds, then a Julian day
		const julian1970 = 2_440_588
		words := value.Int96()
		return timeText((int64(words[2])-julian1970)*secondsPerDay, int64(words[1])<<32|int64(words[0]))
	case parquet.Float:
		return floatText(float64(value.Float()), 32)
	case parquet.Double:
		return floatText(value.Double(), 64)
	case parquet.ByteArray, parquet.FixedLenByteArray:
		if _, isText := c.logical.(*format.StringType); !isText && !utf8.Valid(value.ByteArray()) {
			return hex.EncodeToString(value.ByteArray()) // such as a UUID
		}
		return string(value.ByteArray())
	}
	return value.String()
}

const secondsPerDay = 24 * 60 * 60

func timeText(seconds, nanoseconds int64) string {
	return time.Unix(seconds, nanoseconds).UTC().Format(time.RFC3339Nano)
}

func integerOf(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

func floatText(value float64, bits int) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

func decimalText(value parquet.Value, scale int) string {
	digits := new(big.Int)
	if value.Kind() == parquet.Int32 || value.Kind() == parquet.Int64 {
		digits.SetInt64(integerOf(value))
	} else if raw := value.ByteArray(); len(raw) > 0 {
		if digits.SetBytes(raw); raw[0] >= 0x80 { // two's complement
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
	}
	number, _ := strconv.ParseFloat(digits.String()+"e"+strconv.Itoa(-scale), 64)
	return floatText(number, 64)
}
