package data

import (
	"math"
	"strconv"
)

// A Cell is a value from a file that records the kind of each, as a workbook or a Parquet file does.
type Cell struct {
	Kind   CellKind
	Number float64
	Text   []byte
}

// A CellKind says which fields of a [Cell] count.
type CellKind uint8

// The kinds of cell.
const (
	Empty   CellKind = iota
	Text             // Text is read as a table's cell is; dates and times are in the form of ISO 8601
	Float64          // Number
	Float32          // Number, which as a label has only the digits of a float32
	Decimal          // Number is the nearest to the digits in Text, which a label keeps
	Covered          // it is merged with the cell to its left
	Faulty           // Text says why it has no value
)

// AppendText appends the cell's value in full, or nothing if it has none.
func (c *Cell) AppendText(text []byte) []byte {
	switch c.Kind {
	case Text, Decimal:
		return append(text, c.Text...)
	case Float64:
		return strconv.AppendFloat(text, c.Number, 'f', -1, 64)
	case Float32:
		return strconv.AppendFloat(text, c.Number, 'f', -1, 32)
	}
	return text
}

// IsNumber reports whether the file stores the cell as a number.
func (c *Cell) IsNumber() bool { return c.Kind == Float64 || c.Kind == Float32 || c.Kind == Decimal }

// addCell adds an element. A stored number is never taken through text, so no decimal mark can change it.
func (c *column) addCell(cell *Cell) {
	var room [32]byte
	switch {
	case cell.IsNumber() && math.IsNaN(cell.Number):
		c.addText(nil)
	case cell.IsNumber() && c.labels == nil:
		c.add(cell.Number)
	case cell.Kind == Text:
		c.addText(cell.Text)
	case cell.Kind == Covered:
		c.fail(c.len(), "the cell is merged with the one to its left; give each column its own value")
	case cell.Kind == Faulty:
		c.fail(c.len(), "%s", cell.Text)
	default:
		c.addText(cell.AppendText(room[:0]))
	}
}
