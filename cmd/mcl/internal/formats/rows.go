package formats

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/table"
)

// Rows reads a table that is stored by columns one row after another, starting with the header.
// It leaves out columns that have no name. It is a [posterior.Rows].
type Rows struct {
	table   data.Columns
	columns []rowsColumn
	line    int // the header is 1
	at      int // the current row in the batches
}

type rowsColumn struct {
	name   string
	index  int
	reader data.CellReader
	batch  []data.Cell
	// Constant columns are often read as text, so the text of the last number is kept.
	number float64
	text   string
}

// NewRows returns the rows of a table. It decodes nothing until the row after the header is asked for.
func NewRows(columns data.Columns) *Rows {
	r := &Rows{table: columns}
	for i, name := range columns.Names() {
		if name != "" {
			r.columns = append(r.columns, rowsColumn{name: name, index: i})
		}
	}
	return r
}

// Next moves to the next row and counts its cells, or returns io.EOF.
func (r *Rows) Next() (cells int, err error) {
	const batchRows = 32
	row := r.line - 1
	if row == r.table.Len() || r.columns == nil {
		return 0, io.EOF
	}
	r.line, r.at = r.line+1, row%batchRows
	for j := 0; j < len(r.columns) && r.at == 0; j++ {
		if err := r.columns[j].readBatch(r.table, min(batchRows, r.table.Len()-row)); err != nil {
			return 0, fmt.Errorf("column %q: %w", r.columns[j].name, err)
		}
	}
	return len(r.columns), nil
}

func (c *rowsColumn) readBatch(from data.Columns, rows int) (err error) {
	if c.reader == nil {
		c.batch = make([]data.Cell, rows)
		c.reader, err = from.Column(c.index)
		if err != nil {
			return err
		}
	}
	return c.reader.ReadCells(c.batch[:rows])
}

// Number returns a cell if it is stored as a number.
func (r *Rows) Number(cell int) (x float64, stored bool) {
	if r.line == 1 {
		return 0, false
	}
	value := &r.columns[cell].batch[r.at]
	return value.Number, value.IsNumber()
}

// Text returns a cell as mcl would write it in a CSV file, with a number exact.
func (r *Rows) Text(cell int) string {
	c := &r.columns[cell]
	if r.line == 1 {
		return c.name
	}
	value := &c.batch[r.at]
	if value.Kind != data.Float64 && value.Kind != data.Float32 {
		return table.Guard(string(value.AppendText(nil)))
	}
	if value.Number != c.number || value.Number == 0 {
		c.number, c.text = value.Number, strconv.FormatFloat(value.Number, 'f', -1, 64)
	}
	return c.text
}

// Place gives a cell's row, with the header as the first, and its column.
func (r *Rows) Place(cell int) (line, column int) { return r.line, cell + 1 }

// AsCSV streams a table as text.
func AsCSV(columns data.Columns) io.Reader {
	t := &csvText{rows: NewRows(columns)}
	t.csv = csv.NewWriter(&t.ready)
	return t
}

type csvText struct {
	rows  *Rows
	csv   *csv.Writer // fills ready
	ready bytes.Buffer
	err   error // to return once ready is empty
}

func (t *csvText) Read(p []byte) (int, error) {
	if t.ready.Len() == 0 && t.err == nil {
		t.err = t.writeRow()
	}
	if t.ready.Len() == 0 {
		return 0, t.err
	}
	return t.ready.Read(p)
}

func (t *csvText) writeRow() error {
	cells, err := t.rows.Next()
	if err != nil {
		return err
	}
	record := make([]string, cells)
	for j := range record {
		record[j] = t.rows.Text(j)
	}
	return t.csv.WriteAll([][]string{record})
}
