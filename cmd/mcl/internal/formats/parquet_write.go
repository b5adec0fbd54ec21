package formats

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// ColumnKinds gives the kind of some columns of a table, by their names.
type ColumnKinds map[string]ColumnKind

// A ColumnKind is the type of a column in a Parquet file.
type ColumnKind int

// The kinds of column.
const (
	Number ColumnKind = iota
	Integer
	Boolean
	Text
	TextOrNA // in which NA is a missing value
)

// placeKinds are those of the columns that say where a row of draws belongs.
var placeKinds = ColumnKinds{
	posterior.GroupColumn: Text, posterior.VariableColumn: Text,
	".chain": Integer, ".iteration": Integer, ".draw": Integer,
}

// maxParquetColumns is the most that parquet-go can number.
const maxParquetColumns = parquet.MaxColumnIndex

// ErrTooWide is the error for a table with more columns than a Parquet file can have.
var ErrTooWide = fmt.Errorf("a Parquet file has a limit of %d columns", maxParquetColumns)

// writeParquet converts a CSV table. An empty cell becomes a null.
func writeParquet(w io.Writer, text io.Reader, stated ColumnKinds) error {
	records := csv.NewReader(bufio.NewReaderSize(text, 1<<16))
	records.ReuseRecord = true
	header, err := records.Read()
	if err != nil {
		return err
	}
	if len(header) > maxParquetColumns {
		return ErrTooWide
	}
	kinds, schema := make([]ColumnKind, len(header)), orderedGroup{Group: parquet.Group{}}
	for j, cell := range header {
		name := table.Unguard(cell)
		kinds[j] = max(stated[name], placeKinds[name])
		schema.add(name, kinds[j].node())
	}
	// Each column has buffers of its own, so those of a wide table must be small.
	const cellsInGroup = 1 << 24
	pageSize := min(max((16<<20)/len(header), 2<<10), 256<<10)
	out := parquet.NewWriter(w, parquet.NewSchema("mcl", schema),
		parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1),
		parquet.MaxRowsPerRowGroup(int64(max(cellsInGroup/len(header), 1024))),
		parquet.PageBufferSize(pageSize), parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(pageSize)))
	rows := make([]parquet.Row, min(max((1<<16)/len(header), 8), 256))
	for {
		n, err := readRows(rows, records, kinds)
		if err != nil {
			return err
		}
		if _, err := out.WriteRows(rows[:n]); err != nil {
			return err
		}
		if n < len(rows) {
			return out.Close()
		}
	}
}

// readRows fills rows, unless the table ends first.
func readRows(rows []parquet.Row, records *csv.Reader, kinds []ColumnKind) (int, error) {
	for i := range rows {
		record, err := records.Read()
		if err == io.EOF {
			return i, nil
		}
		if err != nil {
			return i, err
		}
		rows[i] = rows[i][:0]
		for j, cell := range record {
			if cell == "" || cell == "NA" && kinds[j] != Text {
				rows[i] = append(rows[i], parquet.NullValue().Level(0, 0, j))
				continue
			}
			value, err := kinds[j].parse(cell)
			if err != nil {
				return i, err
			}
			rows[i] = append(rows[i], value.Level(0, 1, j))
		}
	}
	return len(rows), nil
}

func (k ColumnKind) node() parquet.Node {
	switch k {
	case Number:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType))
	case Integer:
		return parquet.Optional(parquet.Int(64))
	case Boolean:
		return parquet.Optional(parquet.Leaf(parquet.BooleanType))
	}
	return parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
}

func (k ColumnKind) parse(cell string) (parquet.Value, error) {
	switch k {
	case Number:
		x, err := strconv.ParseFloat(cell, 64)
		return parquet.DoubleValue(x), err
	case Integer:
		n, err := strconv.ParseInt(cell, 10, 64)
		return parquet.Int64Value(n), err
	case Boolean:
		truth, err := strconv.ParseBool(cell)
		return parquet.BooleanValue(truth), err
	}
	return parquet.ByteArrayValue([]byte(table.Unguard(cell))), nil
}

// An orderedGroup keeps its columns in their order, where a [parquet.Group] sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// GoType is not that of a struct, whose fields could not have such names as b[1].
func (orderedGroup) GoType() reflect.Type { return reflect.TypeFor[map[string]any]() }
