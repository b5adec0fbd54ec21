package formats

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mcl-lang/mcl/internal/data"
)

// maxCells limits the cells of a sheet, with the empty ones that have a value to their right.
const maxCells = 1 << 25

var errTooManyCells = fmt.Errorf("the sheet passes the limit of %d cells; save the table as CSV or Parquet", maxCells)

// A sheetReader collects the rows of a worksheet. It decodes their XML itself, because excelize's stream of rows
// tells neither a date from a number nor an empty cell from a formula without a value, and stops silently at damage.
type sheetReader struct {
	book        *Workbook
	xml         *xml.Decoder
	rows        []data.SheetRow // those with a value, in order
	row, column int             // of the last cell, counted from 1
	cells       int
}

// readSheet returns the first rows that hold a value.
func (w *Workbook) readSheet(ctx context.Context, target string, most int) ([]data.SheetRow, error) {
	r := &sheetReader{book: w, xml: w.part(target)}
	if _, err := r.xml.Token(); err != nil {
		return nil, damaged(workbookFile, err)
	}
	for len(r.rows) <= most {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch err := r.next(); {
		case err == io.EOF:
			return r.rows, nil
		case errors.Is(err, errTooManyCells):
			return nil, err
		case err != nil:
			return nil, damaged(workbookFile, err)
		}
	}
	return r.rows[:most], nil
}

func (r *sheetReader) next() error {
	token, err := r.xml.Token()
	element, _ := token.(xml.StartElement)
	switch element.Name.Local {
	case "row":
		r.column = 0
		r.row, err = intAttribute(element, "r", r.row+1)
	case "c":
		err = r.readCell(element)
	case "mergeCell":
		err = r.merge(attribute(element, "ref"))
	case "extLst", "AlternateContent", "controls", "oleObjects": // these have rows of another kind
		err = r.xml.Skip()
	}
	return err
}

func (r *sheetReader) readCell(element xml.StartElement) (err error) {
	r.column++
	if name := attribute(element, "r"); name != "" {
		r.column, r.row, err = excelize.CellNameToCoordinates(name)
		if err != nil {
			return err
		}
	}
	stored, err := decodeCell(r.xml, element)
	if err != nil {
		return err
	}
	cell, err := r.book.value(stored)
	if err != nil || cell.Kind == data.Empty {
		return err
	}
	last := len(r.rows) - 1
	switch {
	case last < 0 || r.row > r.rows[last].Number:
		r.rows = append(r.rows, data.SheetRow{Number: r.row})
		if last >= 0 { // rows are mostly alike
			r.rows[last+1].Cells = make([]data.Cell, 0, len(r.rows[last].Cells))
		}
	case r.row < r.rows[last].Number:
		return fmt.Errorf("row %d comes after row %d", r.row, r.rows[last].Number)
	}
	return r.set(&r.rows[len(r.rows)-1], r.column, cell)
}

func (r *sheetReader) set(row *data.SheetRow, column int, cell data.Cell) error {
	added := max(column-len(row.Cells), 0)
	r.cells += max(added, 1)
	if r.cells > maxCells {
		return errTooManyCells
	}
	row.Cells = append(row.Cells, make([]data.Cell, added)...)
	row.Cells[column-1] = cell
	return nil
}

// merge gives the value of a merged range, such as A2:A5, to each of its rows that has other values. It marks the
// cells to the right as covered, since one value cannot stand for several columns.
func (r *sheetReader) merge(cells string) error {
	first, last, isRange := strings.Cut(cells, ":")
	if !isRange {
		return nil
	}
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if err := errors.Join(firstErr, lastErr); err != nil {
		return err
	}
	byNumber := func(row data.SheetRow, number int) int { return row.Number - number }
	i, found := slices.BinarySearchFunc(r.rows, top, byNumber)
	if !found || left > len(r.rows[i].Cells) || r.rows[i].Cells[left-1].Kind == data.Empty {
		return nil
	}
	value := r.rows[i].Cells[left-1]
	for ; i < len(r.rows) && r.rows[i].Number <= bottom; i++ {
		cell := value
		for column := left; column <= right; column++ {
			if err := r.set(&r.rows[i], column, cell); err != nil {
				return err
			}
			cell = data.Cell{Kind: data.Covered}
		}
	}
	return nil
}
