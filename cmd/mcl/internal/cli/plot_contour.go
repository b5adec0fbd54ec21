package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

func (p *plotCommand) contour() (*plot.Figure, error) {
	scan, scanErr := readTable(p.File)
	path, pathErr := readTable(p.Path)
	curve, curveErr := readTable(p.Curve)
	if err := cmp.Or(scanErr, pathErr, curveErr); err != nil {
		return nil, err
	}
	return p.options(nil).Contour(scan, plot.Overlay{Path: path, Curve: curve}, p.Names...)
}

// readTable reads what [mcl.Table.WriteCSV] wrote. For an empty name it returns nil.
func readTable(name string) (*mcl.Table, error) {
	if name == "" {
		return nil, nil
	}
	file, err := userFiles{}.Open(name)
	if err != nil {
		return nil, err
	}
	defer closeInput(file)
	records, err := csv.NewReader(io.LimitReader(file, 1<<30)).ReadAll()
	if err != nil || len(records) < 2 {
		return nil, readError(name, cmp.Or(err, errors.New("it has no rows")))
	}
	if slices.Contains(records[0], posterior.FinishedColumn) {
		return nil, fmt.Errorf("%s is a fragment: its run was interrupted before it finished", name)
	}
	t := &mcl.Table{Columns: records[0]}
	for i, record := range records[1:] {
		row := make([]float64, len(record))
		for j, cell := range record {
			row[j], err = strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, fmt.Errorf("%s, row %d: %q is not a number", name, i+1, cell)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, nil
}
